// Records of megabytes: every page, file and import ends or streams at a number of bytes, under a cap on memory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { before, test } from "node:test";
import { readBundle } from "../harness/bundle.ts";
import { BINARY, type Json, type Server, Site } from "../harness/lineage.ts";
import { memory } from "../harness/memory.ts";
import { inFolder, largeEdit, NEIGHBOUR, NOTES } from "./heavy.ts";

const [MiB, EDITS, N] = [1 << 20, 36, "/api/agent/notes"];
/** Less than twice what the records take in the store, which is 3 MB each. */
const CAP = 200 * MiB;
const ROW = "entity=Folder&id=f";

let site: Site, server: Server, staff: string;
before(async () => {
  site = new Site().addDomain(NOTES).addDomain(NEIGHBOUR);
  const file = inFolder(site, EDITS, largeEdit);
  execFileSync("prlimit", [`--data=${CAP / 2}`, BINARY, "import", "proposals", file, "--domain", "notes"], { env: site.env });
  site.importLines("neighbour", [{ id: "t", at: "2026-01-06T09:00:00Z", user: "nina", role: "user", intent: "tick", params: { text: "" } }]);
  staff = site.token("notes", "staff", "sam", "--domain", "neighbour");
  server = await site.serve();
});

const ALL = Array.from({ length: EDITS + 1 }, (_, at) => `d${at}`);

test("a link's pages end early, and `next` leads through all of them", async () => {
  const link = await server.post(`${N}/links`, site.token("notes", "user", "ann"), { role: "user", user: "ann", entity: "Folder", id: "f" });
  const entries: number[] = [];
  for (let after = ""; ; ) {
    const { bytes } = await server.get(`/api/sealed/notes?${ROW}${after}`, link.json.token);
    assert.ok(bytes.length < 4 * MiB, `a page of ${bytes.length} bytes`);
    const { items, next } = readBundle(bytes).cover;
    entries.push(...items);
    if (next === null) break;
    after = `&after=${next}`;
  }
  assert.deepEqual(entries, ALL.map((_, at) => entries[0] + at));
  const { json } = await server.get(`${N}/decisions?${ROW}&after=${entries[5]}`, link.json.token);
  assert.deepEqual([json.lineage.map((item: Json) => item.effectId), json.next], [["d6"], entries[6]]);
});

test("a page of all domains skips nothing where one domain's page ends early", async () => {
  const { json } = await server.get("/api/document/global/decisions", staff);
  assert.deepEqual(json.lineage.map((item: Json) => item.effectId), ALL.slice(0, json.lineage.length));
  assert.equal(json.next, json.lineage.at(-1).entryIndex);
  const newest = (await server.get("/api/document/global/decisions?order=newest", staff)).json;
  assert.deepEqual(newest.lineage.map((item: Json) => item.effectId), [...ALL, "t"].slice(-newest.lineage.length));
});

test("an audit, an evidence file, CSV and HTML hold a few records at a time", async () => {
  const csv = await server.get(`${N}/decisions?${ROW}&format=csv&size=6`, staff);
  assert.deepEqual(csv.text.match(/(?<=^\d+,decision,)d\d+/gm), ALL.slice(0, 4));
  const html = await server.get(`${N}/decisions?${ROW}&format=html&size=14`, staff);
  assert.deepEqual(html.text.match(/d\d+(?=, log entry)/g), ALL.slice(0, 12));
  site.ok("verify", server.url, "--key", site.key(), "--token", staff);
  const evidence = await server.get(`${N}/decisions?format=evidence`, staff);
  assert.ok(evidence.bytes.length > 100e6);
  site.ok("verify", site.write("notes.evidence", evidence.bytes), "--key", site.key());
  assert.ok(memory(server.child.pid, "VmHWM") * 1e6 < CAP, `${memory(server.child.pid, "VmHWM")} MB`);
});

test("a page of the state ends early too", async () => {
  const ann = site.token("notes", "user", "ann");
  for (let count = 0; count < 6; count++) await server.post(`${N}/exec/note`, ann, { params: largeEdit(count)[1] });
  const first = await server.get(`${N}/world?entity=Note`, ann);
  const second = await server.get(`${N}/world?${first.headers.get("lineage-next")}`, ann);
  assert.deepEqual([first, second].map(({ json }) => Object.keys(json.Note).length), [5, 1]);
});

test("what must hold every record at once is refused, with its limit", async () => {
  execFileSync("prlimit", [`--pid=${server.child.pid}`, `--data=${1024 * MiB}`]);
  for (const query of [`${ROW}&format=evidence`, `${ROW}&withoutEffect=d1`, `${ROW}&withoutEffect=d1&mode=replay`, "sample=30"]) {
    const { status, json } = await server.get(`${N}/decisions?${query}`, staff);
    assert.equal(status, 422, query);
    assert.match(json.error.message, /\d+ MiB/);
  }
});
