// decisions/stream: the filter, resuming, and the end of a token.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { EventSource } from "eventsource";
import { type Server, Site } from "../harness/lineage.ts";
import { Stream } from "../harness/stream.ts";
import { until } from "../harness/wait.ts";

const ROUTE = "/api/document/deals/decisions/stream";
let site: Site, server: Server, auditor: string, customer: string;

const task = (id: string, user = "user_x", title = id) => ({
  id, at: "2026-06-01T09:00:00Z", user, role: "customer", intent: "publish_task", params: { taskId: id, title, budget: 5 },
});
const ids = (items) => items.map((item) => item.effectId);

before(async () => {
  site = new Site().tell("deals");
  [auditor, customer] = [site.token("deals", "auditor", "audrey"), site.token("deals", "customer", "user_x")];
  server = await site.serve();
});

test("both mirrors send the items of `decisions`, under the reader's filter", async (t) => {
  for (const [mirror, query] of [["document", ""], ["agent", "entity=Deal&id=42"], ["agent", "where=row.status='rejected'"]]) {
    const route = `/api/${mirror}/deals/decisions`;
    const { lineage } = (await server.get(`${route}?${query}`, customer)).json;
    assert.ok(lineage.length > 1);
    const stream = await Stream.open(`${server.url}${route}/stream?after=0&${query}`, customer);
    t.after(() => stream.close());
    assert.deepEqual(await stream.take(lineage.length), lineage);
  }
});

test("it starts at the log's end, sees another process write, and leaves out another user's decision", async (t) => {
  const stream = await Stream.open(server.url + ROUTE, customer);
  t.after(() => stream.close());
  site.importLines("deals", [task("theirs", "other"), task("mine")]);
  assert.deepEqual(ids(await stream.take(1)), ["mine"]);
});

test("a decision's stream sends what later concerns it", async (t) => {
  site.importLines("deals", [task("undone")]);
  const stream = await Stream.open(`${server.url}${ROUTE}?effectId=undone`, auditor);
  t.after(() => stream.close());
  site.importLines("deals", [task("unrelated")]);
  await server.post("/api/agent/deals/reverse", site.token("deals", "support", "sam"), { effectId: "undone", reason: "Spam" });
  const [reversal] = await stream.take(1);
  assert.deepEqual([reversal.kind, reversal.concerns], ["reversal", "undone"]);
});

test("resuming skips and repeats nothing, across a restart, even before a first item", async (t) => {
  let own = await site.serve();
  const first = await Stream.open(own.url + ROUTE, auditor);
  assert.deepEqual(await first.next(), { event: "start", id: String((await own.size()) - 1), data: null });
  first.close();
  const written = Array.from({ length: 250 }, (_, n) => task(`r${n}`));
  const [heard, { lastId }] = [[], first];
  await own.stop();
  site.importLines("deals", written.slice(0, 150));
  own = await site.serve();
  const second = await Stream.open(`${own.url}${ROUTE}?after=0`, auditor, lastId);
  heard.push(...(await second.take(120)));
  second.close();
  await own.stop("SIGKILL");
  own = await site.serve();
  const third = await Stream.open(own.url + ROUTE, auditor, second.lastId);
  t.after(() => third.close());
  site.importLines("deals", written.slice(150));
  heard.push(...(await third.take(130)));
  assert.deepEqual(ids(heard), written.map(({ id }) => id));
});

test("a client that drops an id with no data misses nothing while it is away, and takes the start for no message", async (t) => {
  const own = await site.serve();
  const authorised: typeof fetch = (url, init) => fetch(url, { ...init, headers: { ...init?.headers, Authorization: `Bearer ${auditor}` } });
  const source = new EventSource(own.url + ROUTE, { fetch: authorised });
  t.after(() => source.close());
  const heard: string[] = [];
  source.addEventListener("message", ({ data }) => heard.push(JSON.parse(data).effectId));
  await new Promise((started) => source.addEventListener("start", started));
  await own.stop();
  await site.importLines("deals", [task("while-away")]).serve("--listen", new URL(own.url).host);
  await until(() => heard.length);
  assert.deepEqual(heard, ["while-away"]);
});

test("a revoked or an expired token ends its stream", async () => {
  const [revoked, expiring] = [site.token("deals", "support", "gone"), site.token("deals", "support", "late", "--expires-in", "6s")];
  const streams = await Promise.all([revoked, expiring].map((token) => Stream.open(`${server.url}${ROUTE}?entity=Deal&id=42`, token)));
  site.ok("token", "revoke", revoked);
  const ends = await Promise.all(streams.map(async (stream) => [(await stream.take(1))[0].error.class, await stream.next()]));
  assert.deepEqual(ends, [["SessionUnknown", undefined], ["SessionExpired", undefined]]);
});

test("a reader who does not read holds up nobody, and loses nothing", async (t) => {
  const [slow, quick] = await Promise.all([0, 1].map(() => Stream.open(server.url + ROUTE, auditor)));
  t.after(() => [slow, quick].forEach((stream) => stream.close()));
  // Several times what the sockets between them can buffer.
  const written = Array.from({ length: 1500 }, (_, n) => task(`s${n}`, "user_x", "x".repeat(3000)));
  site.importLines("deals", written);
  for (const stream of [quick, slow]) assert.deepEqual(ids(await stream.take(written.length)), written.map(({ id }) => id));
});

test("a stream that cannot start is refused with a status", async () => {
  const status = async (query: string, token?: string, headers = {}) => (await server.send(ROUTE + query, token, { headers })).status;
  assert.equal(await status(""), 401);
  assert.equal(await status("?as=auditor", customer), 403);
  assert.equal(await status("?entity=Task&id=theirs", customer), 404);
  for (const query of ["?sample=3", "?after=x", "?where=row.nothing"]) assert.equal(await status(query, customer), 400);
  assert.equal(await status("", customer, { "Last-Event-ID": "e7" }), 400);
  assert.equal(await status("", customer, { "Last-Event-ID": String(await server.size()) }), 400, "past the log's end, as after a restore");
});
