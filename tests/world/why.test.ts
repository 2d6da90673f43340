// `lineage why` on honest logs, on logs that hold nonsense, and behind a server that lies.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { BINARY, type Json, needsVectors, Site } from "../harness/lineage.ts";
import { liar, type Lie } from "../harness/net.ts";
import { hash, object, type Twist } from "./commits.ts";
import { decoded, incidentCommits, Log, outline, run, vector, why } from "./setup.ts";

const CALL = "world entry record input plan effect request result output source checkpoint";

test("every kind of target leads to its entry", async () => {
  const log = await Log.start();
  const [before, call] = [log.chain.call("before"), log.chain.call("a.txt")];
  const citing = log.chain.incident("cites", [], [call.refs.effect]);
  await log.commit(before.commit, { ...call.commit, invocationId: "rest:a" }, citing);
  const { entry, nextWorld } = call.commit;
  const refs = [...Object.values(call.refs), entry.entryHash, nextWorld.ref, call.refs.effect.slice(7).toUpperCase()];
  for (const target of ["1", "#1", "mcp:ep1:a.txt", ...refs]) {
    const { status, walk } = await why(log.server.url, target);
    assert.deepEqual([status, walk.entry, walk.verdict, walk.coordinator, outline(walk)], [0, 1, "verified", true, CALL], target);
  }
  assert.equal(outline((await why(log.server.url, "rest:a")).walk), `${CALL} receipt?`);
  assert.equal((await why(log.server.url, "head")).walk.entry, 2);

  const parsed = JSON.parse(call.output);
  const saved = [
    call.output,
    `\uFEFF${JSON.stringify({ world: parsed.world, ...parsed }, null, 2).replaceAll("\n", "\r\n")}\r\n`,
    JSON.stringify({ jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: call.output }] } }),
  ];
  for (const text of saved) {
    assert.equal(outline((await why(log.server.url, "--result", log.site.write("result.json", text))).walk), `${CALL} your result`);
  }
  const { status, stdout } = await run(["why", "-", "--addr", log.server.url, "--key", log.site.key()], call.output);
  assert.equal(status, 0);
  assert.match(stdout, /Workspace\.Read was authorised in the scope worktree, at a cost of 1: the budget went from 20 to 19/);
  assert.match(stdout, /signed by the key that you gave[^]*Record checks out[^]*UNVERIFIED/);

  const edited = await why(log.server.url, JSON.stringify({ ...parsed, content: "something else" }));
  assert.deepEqual([edited.status, outline(edited.walk), edited.walk.answer], [3, `${CALL} your result!`, null]);
  for (const absent of ["3", "no/such/name", hash("absent"), "rest:absent", "sha256:12", "{", "{}"]) {
    assert.equal((await why(log.server.url, absent)).status, 1, absent);
  }
});

test("objects that disagree with each other fail, by name", async () => {
  const log = await Log.start();
  const cases: [Twist, string, RegExp][] = [
    [{ effect: { budgetAfter: 20 } }, "effect", /20 less 1 is not 20/],
    [{ effect: { budgetBefore: 0, budgetAfter: -1 } }, "effect", /spend 1 from a budget of 0/],
    [{ effect: { cost: -1, budgetAfter: 21 }, planned: { cost: -1 } }, "effect", /negative/],
    [{ effect: { allowed: false, denial: "denied:scope", resultRef: "" } }, "effect", /20 less 0 is not 19/],
    [{ effect: { denial: "denied:scope" } }, "effect", /disagrees with its denial/],
    [{ effect: { allowed: false, failed: true, denial: "denied:scope", budgetAfter: 20 } }, "effect", /run and failed/],
    [{ effect: { resultRef: "" } }, "effect", /has a result/],
    [{ planned: { scope: "network" } }, "effect", /plan holds no effect/],
    [{ request: "14:Workspace.Read7:network1:1791024750:{}" }, "request", /another effect, scope or cost/],
    [{ planned: { payload: { op: "read", path: "other" } } }, "request", /other than what was planned/],
    [{ record: { transitionFn: hash("other") } }, "record", /another source/],
    [{ record: { interpreter: hash("other") } }, "record", /another interpreter/],
    [{ record: { semanticsEpoch: 2 } }, "record", /another epoch/],
    [{ stamp: { plan: hash("other") } }, "output", /another plan/],
    [{ stamp: { effects: [] } }, "output", /other effects/],
    [{ effect: { failed: true, resultRef: "" } }, "output", /another status/],
  ];
  const fails = async (name: string, detail: RegExp): Promise<void> => {
    const { status, walk } = await why(log.server.url, "head");
    const failed = walk.links.find((link: Json) => link.ok === false);
    assert.deepEqual([status, walk.verdict, walk.answer, failed?.name], [3, "failed", null, name], `${detail}`);
    assert.match(failed.detail, detail);
  };
  for (const [number, [twist, name, detail]] of cases.entries()) {
    await log.commit(log.chain.call(`file${number}`, twist).commit);
    await fails(name, detail);
  }
  const reworlded = async (path: string, change: object): Promise<void> => {
    const { commit } = log.chain.call(path);
    const { ref: _, ...world } = { ...commit.nextWorld, ...change };
    commit.nextWorld = { ref: hash(JSON.stringify(world)), ...world };
    await log.commit(commit);
  };
  await reworlded("state", { stateRoot: hash("other") });
  await fails("output", /not the state/);
  await reworlded("head", { logHead: hash("other") });
  await fails("world", /another entry/);
  const { commit } = log.chain.call("claimed");
  commit.entry.entryHash = commit.nextWorld.logHead = hash("chosen");
  await log.commit(commit);
  await fails("world", /another entry|breaks the convention/);
  assert.match(outline((await why(log.server.url, "head")).walk), /entry!/);
});

test("a branch that is missing, cyclic or not JSON ends with its reason, and the rest goes on", async () => {
  const log = await Log.start();
  const good = object("evidence", { kind: "log", ref: "run 1", excerpt: "\u001b[2J<b>kept</b>\n✓ forged" });
  const odd = [object("binary", Uint8Array.of(0, 255, 254)), object("loop", { entry: hash("own entry") })];
  const commit = log.chain.incident("odd", [...odd, good, good], [hash("missing")]);
  commit.entry.entryHash = commit.nextWorld.logHead = hash("own entry");
  await log.commit(commit);
  const { status, walk } = await why(log.server.url, "odd");
  const expected = "world? entry? record evidence? evidence evidence reference? evidence evidence? source checkpoint name";
  assert.deepEqual([status, walk.verdict, walk.answer.headline, outline(walk)], [0, "unchecked", "Why odd?", expected]);
  const reasons = walk.links.map((link: Json) => link.detail).join("\n");
  assert.match(reasons, /cannot be recomputed[^]*not in this log[^]*not JSON[^]*a cycle[^]*kept[^]*reached before/);
  const { stdout } = await run(["--addr", log.server.url, "why", "odd"]);
  assert.ok(!stdout.includes("\u001b") && !stdout.includes("\n✓ forged"));

  const plan = object("plan", "not JSON");
  const call = log.chain.call("x", { record: { plan: plan.hash }, stamp: { plan: plan.hash } }).commit;
  await log.commit({ ...call, objects: [...call.objects, plan] });
  assert.equal(outline((await why(log.server.url, "1")).walk), CALL.replace("plan", "plan?"));
});

test("a wide incident is followed up to the limit, and referrers page without loss", async () => {
  const log = await Log.start();
  const shared = hash("shared");
  const evidence = Array.from({ length: 230 }, (_, n) => object("evidence", `piece ${n} of ${shared}`));
  await log.commit(log.chain.incident("wide", evidence), log.chain.commit([object("later", { shared })], "test", shared));
  const [cut, whole] = [(await why(log.server.url, "wide")).walk, (await why(log.server.url, "wide", "--limit", "300")).walk];
  assert.deepEqual([cut.truncated, cut.verdict, whole.truncated, whole.verdict], [true, "unchecked", false, "verified"]);
  const seen: string[] = [];
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: Json = (await log.server.get(`/api/walk/referrers/${shared}?limit=7&after=${after}`)).json;
    seen.push(...page.items.map((item: Json) => item.object ?? item.via));
    after = page.next;
  }
  assert.deepEqual(seen, ["stateRoot", hash(JSON.stringify({ shared })), ...evidence.map((piece) => piece.hash).sort().reverse()]);
});

test("a result that was committed ahead of its call still leads to the call", async () => {
  const log = await Log.start();
  const ahead = log.chain.commit([object("note", "the broker's objects")]);
  const { commit, refs } = log.chain.call("late");
  const early = commit.objects.filter((one) => one.semanticId.startsWith("world/effect-re"));
  await log.commit({ ...ahead, objects: [...ahead.objects, ...early] });
  assert.equal((await why(log.server.url, refs.request)).walk.entry, 0);
  await log.commit({ ...commit, objects: commit.objects.filter((one) => !early.includes(one)) });
  assert.equal(outline((await why(log.server.url, refs.request)).walk), CALL);
});

test("an entry of convention B recomputes", async () => {
  const log = await Log.start();
  const commit = log.chain.commit([object("world/task-outcome/v1", { outcome: "<pass>" })], "harness:floor");
  const { header, transitionRef } = commit.entry;
  const logHead = (commit.entry.entryHash = hash(JSON.stringify({ header, transitionRef })));
  const ref = hash(JSON.stringify({ Revision: 0, StateRoot: transitionRef, LogHead: logHead }));
  await log.commit({ ...commit, nextWorld: { ...commit.nextWorld, ref, logHead } });
  assert.equal(outline((await why(log.server.url, "0")).walk), "world entry record source checkpoint");
});

test("a server that lies is caught", async () => {
  const log = await Log.start();
  const call = log.chain.call("a");
  await log.commit(call.commit, log.chain.incident("one", []), log.chain.incident("two", []));
  const edit =
    (path: string, change: (json: Json) => unknown): Lie =>
    (url, body) => {
      if (!url.pathname.endsWith(path)) return undefined;
      const json = JSON.parse(body.toString());
      change(json);
      return json;
    };
  const flip =
    (path: string, at: number): Lie =>
    (url, body) =>
      url.pathname.includes(path) ? Buffer.from(body.map((byte, position) => (position === at ? byte ^ 1 : byte))) : undefined;
  const other = (await log.server.get("/v1/log/1")).json;
  const cases: [string, Lie, RegExp][] = [
    ["0", edit(call.refs.effect, (it) => (it.payload = "e30=")), /effect: The bytes that were served do not match/],
    ["0", edit("/v1/log/0", (it) => (it.header.writtenBy = "someone")), /not the one that was logged/],
    ["0", edit("/v1/log/0", (it) => Object.assign(it, other)), /not the one that was logged/],
    ["0", edit("/entries/0", (it) => (it.manifest = it.manifest.replace("test", "else"))), /list of the commit's objects/],
    ["0", flip("/tile/entries/", 9), /proof does not lead/],
    ["0", flip("/tile/0/", 40), /proof does not lead/],
    ["0", (url, body) => (url.pathname.endsWith("checkpoint") ? `${body}`.replace("\n3\n", "\n2\n") : undefined), /signature/],
    ["one", edit("/find", (it) => Object.assign(it.matches[0], { entry: 0, object: call.refs.record })), /another name/],
  ];
  for (const [target, lie, message] of cases) {
    const { status, stderr, walk } = await why(await liar(log.server, lie), target);
    assert.deepEqual([status, walk?.answer ?? null], [3, null], `${message}`);
    assert.match(stderr, message);
  }
  const misled = await why(await liar(log.server, edit("/find", (it) => (it.matches[0].entry = 1))), call.refs.record);
  assert.deepEqual([misled.walk.verdict, misled.walk.links.at(-1).name], ["unchecked", "target"]);
  assert.equal((await why(log.server.url, "0", "--key", new Site().key())).status, 3);
  await log.server.stop();
  assert.equal((await why(log.server.url, "0")).status, 1);
});

test("our own decisions are walked by effect id and by receipt, as far as the token sees", async () => {
  const site = new Site().tell("deals");
  const { server } = await Log.start([], site);
  const [customer, stranger] = ["carol", "nobody"].map((user) => site.token("deals", "customer", user));
  const reply = await server.post("/api/agent/deals/exec/release_payment", customer, { params: { deal: "deal_42" } });
  const { effectId, receipt } = reply.json;
  const byId = await why(server.url, effectId, "--token", customer);
  assert.match(outline(byId.walk), /^world entry record parts replay\?? source checkpoint$/);
  assert.deepEqual([byId.walk.verdict, byId.walk.decision, byId.walk.answer.lines], ["verified", ["deals", effectId], reply.json.explanation]);
  assert.equal((await why(server.url, effectId, "--token", stranger)).status, 1);

  await server.post("/api/agent/deals/exec/release_payment", customer, { params: { deal: "deal_42" } });
  for (const held of [receipt, reply.json, { content: [{ type: "text", text: reply.text }] }]) {
    const { walk } = await why(server.url, JSON.stringify(held), "--token", customer);
    assert.deepEqual([walk.verdict, walk.links.at(-1).name], ["verified", "receipt"]);
  }
  const pasted = async (held: object) => (await why(server.url, JSON.stringify(held), "--token", customer)).walk.verdict;
  assert.equal(await pasted({ ...reply.json, status: "referred" }), "failed");
  assert.equal(await pasted({ ...reply.json, params: { deal: "deal_43" } }), "failed");
  assert.equal(await pasted({ ...reply.json, explanation: ["All is well."] }), "unchecked");
  assert.equal(await pasted({ note: "999 EUR was paid", receipt }), "unchecked");
  assert.equal(await pasted({ content: [], _meta: { "lineage/receipt": receipt } }), "failed");
  const unseen = await why(server.url, JSON.stringify(receipt), "--token", stranger);
  assert.deepEqual([unseen.walk.verdict, unseen.walk.answer], ["unchecked", null]);
  for (const change of [{ record: hash("other") }, { entryIndex: 9999 }, { checkpoint: receipt.checkpoint.replace("\n", "\n1") }]) {
    assert.equal((await why(server.url, JSON.stringify({ ...receipt, ...change }), "--token", customer)).status, 3);
  }
});

test("a receipt from a history that the log has dropped shows the fork", async () => {
  const [site, restored] = [new Site().tell("deals"), new Site()];
  const token = site.token("deals", "customer", "carol");
  cpSync(site.data, restored.data, { recursive: true });
  const [server, forked] = [await site.serve(), await restored.serve()];
  const propose = (at: typeof server): Promise<Json> => at.post("/api/agent/deals/exec/release_payment", token, { params: { deal: "x" } });
  const { receipt } = (await propose(server)).json;
  await Promise.all([propose(forked), propose(forked)]);
  const { status, stderr } = await why(forked.url, JSON.stringify(receipt), "--token", token);
  assert.deepEqual([status, /forked/.test(stderr)], [3, true]);
});

test("the demo's episode holds a pure call, a refused plan, a denied effect, an allowed call and an incident", async () => {
  const { url } = await new Site().demo();
  const told = async (target: string): Promise<string> => {
    const { walk } = await why(url, target);
    assert.equal(walk.verdict, "verified");
    return `${walk.answer.headline} ${walk.answer.lines.join(" ")} ${outline(walk)}`;
  };
  assert.match(await told("1"), /pure call.* record input output source/);
  assert.match(await told("3"), /refused the call.* plan output/);
  assert.match(await told("4"), /was denied in the scope network.* effect request\? output/);
  assert.match(await told("5"), /authorised in the scope worktree, at a cost of 1: the budget went from 50 to 49/);
  assert.match(await told("mission/incident/ci-failed"), /^Why did CI fail\?.* evidence .* name$/);
  assert.deepEqual((await why(url, "e19", "--domain", "invest")).walk.decision, ["invest", "e19"]);
});

test("World's own incidents and its golden call are walked", needsVectors, async () => {
  const incidents = await (await Log.start()).commit(...incidentCommits());
  for (const [index, body] of incidentCommits().entries()) {
    const { semanticId, payload } = JSON.parse(body).objects[0];
    const { question, answer, sources } = decoded(payload);
    const { walk } = await why(incidents.server.url, semanticId);
    assert.deepEqual([walk.entry, walk.verdict, walk.answer], [index, "verified", { headline: question, lines: [answer] }]);
    assert.equal(outline(walk), `world? entry? record ${"evidence ".repeat(sources.length)}source? checkpoint name`);
  }
  const golden = await Log.start();
  await golden.commit(...["0-genesis", "1-invocation"].map((name) => vector(`reconstructed/golden-commit-${name}.json`)));
  assert.equal(outline((await why(golden.server.url, "a2a:ep1:task-1")).walk), CALL.replace("source", "source?"));
});

test("log tail prints the last entries, and follows", async () => {
  const log = await Log.start();
  for (let n = 0; n < 22; n++) await log.commit(log.chain.call(`file${n}`).commit);
  const lines = log.site.ok("--addr", log.server.url, "log", "tail").split("\n");
  const short = log.chain.last?.entry.entryHash.slice(7, 15);
  assert.deepEqual([lines.length, lines[19]], [20, `#21 ${short} coordinator:mcp ep1 read [Workspace.Read ok]`]);
  const child = spawn(BINARY, ["--addr", log.server.url, "log", "tail", "--from", "21", "--follow", "--interval", "20ms"]);
  try {
    const printed = createInterface(child.stdout)[Symbol.asyncIterator]();
    assert.equal((await printed.next()).value, lines[19]);
    await log.commit(log.chain.incident("later", []));
    assert.match((await printed.next()).value, /^#22 \w{8} test Why later\?$/);
  } finally {
    child.kill();
  }
});
