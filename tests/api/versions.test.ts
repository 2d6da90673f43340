// Which of a domain's versions a bundle holds, and what an erasure adds to it.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { readBundle } from "../harness/bundle.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { NOTES } from "../operations/heavy.ts";

const line = (id: string, intent: string, params: object) => ({ id, at: "2026-01-05T09:00:00Z", user: "ann", role: "user", intent, params });

let site: Site, server: Server, ann: string, staff: string;
before(async () => {
  site = new Site();
  const add = (...titles: string[]) => titles.forEach((title) => site.addDomain(`${NOTES}\ntitle: ${title}`));
  // Entries 2 and 5 are the decisions, and all others up to 7 are versions.
  add("A", "B");
  site.importLines("notes", [line("opened", "open", { name: "f" })]);
  add("C", "D");
  site.importLines("notes", [line("visited", "visit", { folder: "f" })]);
  add("E", "F");
  [ann, staff] = [site.token("notes", "user", "ann"), site.token("notes", "staff", "sam")];
  server = await site.serve();
});

async function sent(query: string, token = ann): Promise<number[]> {
  const { status, bytes, text } = await server.get(`/api/sealed/notes?${query}`, token);
  assert.equal(status, 200, text);
  return readBundle(bytes).runs.map((run) => run.start).toSorted((a, b) => a - b);
}

test("a reader who does not ask is sent every version", async () => {
  assert.deepEqual(await sent("effectId=opened"), [0, 1, 2, 3, 4, 6, 7]);
  assert.deepEqual(await sent("effectId=opened&rules=4"), [2, 6, 7]);
});

test("a reader who asks is sent the newest, and those of the records", async () => {
  assert.deepEqual(await sent("effectId=opened&versions=needed"), [1, 2, 7]);
  assert.deepEqual(await sent("entity=Folder&id=f&versions=needed"), [1, 2, 4, 5, 7]);
  assert.deepEqual(await sent("effectId=opened&versions=needed&rules=7"), [1, 2]);
  assert.deepEqual(await sent("effectId=opened&versions=needed", staff), [0, 1, 2, 3, 4, 6, 7]);
  assert.equal((await server.get("/api/sealed/notes?versions=some", ann)).status, 400);
});

test("an erasure adds under 100 bytes to a page for each record that it changed, with its row", async () => {
  const NOTES_WRITTEN = 200;
  site.importLines("notes", Array.from({ length: NOTES_WRITTEN }, (_, at) => line(`note-${at}`, "note", { folder: "f", text: "private" })));
  const bytes = async () => (await server.get("/api/sealed/notes?effectId=note-0&versions=needed", ann)).bytes.length;
  const whole = await bytes();
  assert.equal((await server.post("/api/agent/notes/erase", staff, { user: "ann", reason: "Case 1" })).status, 200);
  const added = ((await bytes()) - whole) / NOTES_WRITTEN;
  assert.ok(added > 0 && added < 100, `${added} bytes`);
});
