// World's routes and plain verbs, and who may read what through them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, needsVectors, Site } from "../harness/lineage.ts";
import { Chain, type Commit, hash, object } from "./commits.ts";
import { decoded, incidentCommits, Log, vector } from "./setup.ts";

test("World's four incident commits go in, and the replies are those of its daemon", needsVectors, async () => {
  const { site, server, admin } = await Log.start();
  const cli = (...args: string[]): string => site.ok("--addr", server.url, ...args);
  const session = site.write("session", `${admin}\n`);
  const replies = incidentCommits().map((body) => cli("commit", "--file", site.write("commit.json", body), "--session", session));
  assert.deepEqual(replies, vector("captured/commit-replies.jsonl").trim().split("\n"));

  const [range, incident] = ["log-range-from-0", "object-q1-incident"].map((name) => vector(`captured/${name}.json`).trim());
  assert.equal((await server.get("/v1/log?from=0")).text, `${range}\n`);
  assert.equal(cli("log", "range", "--from", "0"), range);
  assert.equal((await server.get(`/v1/objects/${JSON.parse(incident).hash}`)).text, `${incident}\n`);
  assert.equal(cli("object", "get", JSON.parse(incident).hash), incident);
  assert.equal(cli("object", "find", JSON.parse(incident).semanticId), `{"items":[${incident}]}`);
  assert.deepEqual(Object.keys(JSON.parse(cli("health"))), Object.keys(JSON.parse(vector("captured/health.json"))));

  const commits: Commit[] = incidentCommits().map((body) => JSON.parse(body));
  for (const [index, { entry, nextWorld, objects }] of commits.entries()) {
    assert.equal(cli("log", "get", `${index}`), JSON.stringify(entry));
    assert.equal(cli("world", "get", nextWorld.ref), JSON.stringify(nextWorld));
    for (const sent of objects) assert.equal(cli("object", "get", sent.hash, "--payload"), JSON.stringify(sent));
  }
  const head = await server.get("/v1/head");
  assert.deepEqual([head.text, head.headers.get("content-type")], [commits[3].nextWorld.ref, "text/plain; charset=utf-8"]);
});

test("reads are refused in World's words", async () => {
  const { site, server } = await Log.start();
  const absent = hash("absent");
  const cases: [string, number, string][] = [
    ["/v1/head", 404, "no world head has been selected yet"],
    [`/v1/worlds/${absent}`, 404, "world not found"],
    ["/v1/worlds/abc", 400, 'world ref: hashref: must start with sha256:: "abc"'],
    ["/v1/log/0", 404, "log entry not found"],
    ["/v1/log/9223372036854775807", 404, "log entry not found"],
    ["/v1/log/-1", 400, "log index must be a non-negative integer"],
    ["/v1/log?from=x", 400, "from must be a non-negative integer"],
    ["/v1/log?limit=9223372036854775808", 400, "limit must be an integer"],
    [`/v1/objects/${absent}`, 404, "object not found"],
    ["/v1/objects/sha256:AB", 400, 'object ref: hashref: must hold 64 lower-case hex digits: "sha256:AB"'],
    ["/v1/objects/by-semantic-id/", 400, "semantic id is empty"],
    ["/v1/objects/by-semantic-id/a?after=x", 400, 'after: hashref: must start with sha256:: "x"'],
    ["/v1/receipts/rest:", 400, "receipt id must be rest:<id>"],
    ["/v1/receipts/mcp:a:b", 400, "receipt id must be rest:<id>"],
    ["/v1/registry/", 400, "registry name is empty"],
    ["/v1/registry/world/approvals/v1", 404, "registry head not found"],
  ];
  for (const [path, status, message] of cases) {
    const answer = await server.get(path);
    const error = { class: status === 400 ? "BadRequest" : "NotFound", message };
    const escaped = JSON.stringify({ error }).replace("<id>", String.raw`\u003cid\u003e`);
    assert.deepEqual([answer.status, answer.text], [status, `${escaped}\n`], path);
  }
  assert.equal((await server.get("/v1/log?mode=x&size=y&limit=-1")).text, '{"items":[]}\n');
  assert.equal((await server.post("/v1/head", undefined, "")).status, 405);
  const { status, stderr } = site.run("--addr", server.url, "log", "get", "7");
  assert.deepEqual([status, stderr], [1, "lineage: /v1/log/7 returned HTTP 404 NotFound: log entry not found\n"]);
});

test("a refused commit names its fault, stores nothing and leaves its receipt not started", async () => {
  const log = await Log.start();
  await log.commit(log.chain.commit([object("first", "first")]));
  const first = log.chain.last as Commit;
  const good: Commit = { ...log.chain.commit([object("second", "second")]), invocationId: "rest:two" };
  const edited = (edit: (commit: Json) => unknown): Commit => {
    const commit = structuredClone(good);
    edit(commit);
    return commit;
  };
  const cases: [Commit | string, number, RegExp][] = [
    [edited((it) => (it.objects[0].payload = "eA==")), 400, /^objects\[0\]\.hash: does not match the payload/],
    [edited((it) => (it.objects[0].payload = "!")), 400, /^objects\[0\]\.payload: must be padded base64/],
    [edited((it) => (it.entry.header.entryIndex = 5)), 400, /must be the next index, 1$/],
    [edited((it) => (it.entry.header.entryIndex = 1.5)), 400, /^entry\.header\.entryIndex: must be an integer/],
    [edited((it) => (it.entry.entryHash = first.entry.entryHash)), 400, /entry 0 has this hash already/],
    [edited((it) => (it.entry.header.prevEntryHash = "")), 400, /^entry\.header\.prevEntryHash: hashref/],
    [edited((it) => (it.nextWorld.extra = 1)), 400, /unknown field "nextWorld\.extra"/],
    [edited((it) => (it.invocationId = "mcp:two")), 400, /^invocationId: must be rest:<id>/],
    [`${JSON.stringify(good)}{}`, 400, /trailing characters at line 1/],
    [" ".repeat((8 << 20) + 1), 413, /8388608/],
    [edited((it) => (it.observedHead = "")), 409, /not the current head/],
  ];
  for (const [body, status, message] of cases) {
    const answer = await log.server.post("/v1/commit", log.admin, body);
    assert.equal(answer.status, status, answer.text);
    assert.match(answer.json.error.message, message);
  }
  const stale = await log.server.post("/v1/commit", log.admin, { ...good, observedHead: hash("old") });
  const { class: name, observedHead, selectedHead } = stale.json.error;
  assert.deepEqual([name, observedHead, selectedHead], ["HeadConflict", hash("old"), first.nextWorld.ref]);
  assert.equal((await log.server.post("/v1/commit", undefined, good)).json.error.class, "SessionAbsent");
  assert.equal((await log.server.get(`/v1/objects/${good.objects[0].hash}`)).status, 404);
  const receipt = async (): Promise<string> => (await log.server.get("/v1/receipts/rest:two")).text;
  assert.equal(await receipt(), '{"invocationId":"rest:two","state":"not-started"}\n');

  await log.commit(good, good);
  assert.equal(await receipt(), `{"invocationId":"rest:two","state":"resolved","resultRef":"${good.nextWorld.ref}"}\n`);
  assert.equal((await log.server.get("/v1/log")).json.items.length, 2);
  const other = { ...log.chain.commit([object("third", "third")]), invocationId: "rest:two" };
  assert.equal((await log.server.post("/v1/commit", log.admin, other)).status, 400);
  assert.equal((await log.server.post("/v1/commit", log.admin, { ...good, invocationId: undefined })).status, 409);
});

test("of commits that race for one head, exactly one lands", async () => {
  const { server, admin } = await Log.start();
  const rivals = Array.from({ length: 8 }, (_, n) => server.post("/v1/commit", admin, new Chain().commit([object("n", `${n}`)])));
  const statuses = (await Promise.all(rivals)).map(({ status }) => status).sort();
  assert.deepEqual(statuses, [200, ...Array(7).fill(409)]);
});

test("objects page by hash, keep their first labels, and come back as Go writes them", async () => {
  const log = await Log.start();
  const name = "a/<b> & c\0";
  const many = Array.from({ length: 501 }, (_, n) => object(name, Uint8Array.of(n >> 8, n & 255, 255)));
  const shouted = JSON.stringify(log.chain.commit([object("empty", ""), ...many])).replace('"nextWorld"', '"NEXTWORLD"');
  await log.commit(`\uFEFF${shouted}`, log.chain.commit([{ ...many[0], semanticId: "renamed" }]));
  const page = (query: string): Promise<Json> => log.server.get(`/v1/objects/by-semantic-id/${encodeURI(name)}?${query}`);
  const sorted = many.map((one) => one.hash).sort();
  const hashes = async (query: string): Promise<string[]> => (await page(query)).json.items.map((item: Json) => item.hash);
  assert.deepEqual(await hashes("limit=0"), sorted.slice(0, 100));
  assert.deepEqual(await hashes("limit=9999"), sorted.slice(0, 500));
  assert.deepEqual(await hashes(`after=${sorted[499]}`), sorted.slice(500));
  assert.ok((await page("limit=1")).text.includes(String.raw`"a/\u003cb\u003e \u0026 c\u0000"`));
  assert.deepEqual((await log.server.get("/v1/objects/by-semantic-id/renamed")).json, { items: [] });
  assert.equal((await log.server.get(`/v1/objects/${hash("")}?payload=true`)).json.payload, "");
  assert.equal((await log.server.get(`/v1/objects/${hash("")}?payload=1`)).json.payload, undefined);
});

test("our own records read as entries that recompute, and a commit can follow them", async () => {
  const log = await Log.start(["--open-reads"], new Site().tell("deals"));
  const { items } = (await log.server.get("/v1/log")).json;
  for (const [index, { header, entryHash, transitionRef }] of items.entries()) {
    assert.equal(entryHash, hash(JSON.stringify({ ...header, transitionRef })));
    if (index) assert.deepEqual([header.prevEntryHash, header.transitionFn], [items[index - 1].entryHash, items[0].transitionRef]);
  }
  const entry = items.at(-1);
  const nextWorld = (await log.server.get(`/v1/worlds/${(await log.server.get("/v1/head")).text}`)).json;
  assert.deepEqual([nextWorld.revision, nextWorld.logHead], [items.length - 1, entry.entryHash]);
  const envelope = (await log.server.get(`/v1/objects/${entry.transitionRef}?payload=true`)).json;
  assert.deepEqual([hash(Buffer.from(envelope.payload, "base64")), decoded(envelope.payload).domain], [entry.transitionRef, "deals"]);
  assert.equal((await log.server.get(`/v1/objects/by-semantic-id/${envelope.semanticId}`)).json.items[0].hash, envelope.hash);
  log.chain.last = { observedHead: "", objects: [], nextWorld, entry };
  await log.commit(log.chain.commit([object("after", "after")]));
});

test("without open reads, each reader gets only what is theirs, and the rest reads as absent", async () => {
  const log = await Log.start([]);
  const call = log.chain.call("secret-path");
  await log.commit({ ...call.commit, invocationId: "rest:one" });
  const { site, server, admin } = log;
  site.tell("deals");
  const auditor = site.token("deals", "auditor", "ann");
  const stranger = site.token("deals", "customer", "nobody");
  const decision = (await server.get("/api/document/deals/decisions?effectId=e19", auditor)).json.lineage[0];
  const owner = site.token("deals", "customer", decision.proposer.id);
  const readers = [undefined, stranger, owner, auditor, admin];
  const each = <T>(path: string, take: (answer: Json) => T): Promise<T[]> =>
    Promise.all(readers.map(async (token) => take(await server.get(path, token))));
  const statuses = (path: string): Promise<number[]> => each(path, ({ status }) => status);
  const counts = (path: string): Promise<number[]> => each(path, ({ json }) => (json.matches ?? json.items ?? []).length);

  for (const path of ["/v1/head", "/v1/log/0", "/v1/receipts/rest:one", `/v1/worlds/${call.commit.nextWorld.ref}`]) {
    assert.deepEqual(await statuses(path), [200, 200, 200, 200, 200], path);
  }
  assert.deepEqual(await statuses(`/v1/objects/${call.refs.effect}`), [401, 404, 404, 404, 200]);
  assert.deepEqual(await statuses(`/v1/objects/${decision.record}?payload=true`), [401, 404, 200, 200, 404]);
  assert.deepEqual(await statuses(`/v1/objects/${decision.rules}`), [401, 200, 200, 200, 404]);
  assert.deepEqual(await statuses(`/v1/objects/${hash("absent")}`), [401, 404, 404, 404, 404]);
  assert.deepEqual(await counts("/v1/objects/by-semantic-id/world/effect-record/v1"), [0, 0, 0, 0, 1]);
  assert.deepEqual(await counts(`/v1/objects/by-semantic-id/lineage/record/${decision.entryIndex}`), [0, 0, 1, 1, 0]);
  assert.deepEqual(await counts(`/api/walk/referrers/${call.refs.request}`), [0, 0, 0, 0, 2]);
  assert.deepEqual(await counts("/api/walk/find?q=effect-record/v1"), [0, 0, 0, 0, 1]);
  assert.deepEqual(await counts("/api/walk/find?q=mcp:ep1:secret-path"), [0, 0, 0, 0, 1]);
  assert.deepEqual(await counts("/api/walk/find?q=e19"), [0, 0, 1, 1, 0]);
  assert.deepEqual(await each("/api/walk/entries/0", ({ json }) => !!json.manifest), [false, false, false, false, true]);
  const ids = await each(`/api/walk/entries/${decision.entryIndex}`, ({ json }) => json.effectId);
  assert.deepEqual(ids, [null, null, "e19", "e19", null]);
  assert.equal((await server.get(`/v1/objects/${decision.record}?as=auditor`, stranger)).status, 403);
  assert.equal((await server.post("/v1/commit", auditor, call.commit)).status, 403);
});
