// Deciding, recording and reversing over HTTP, and versions and imports by the CLI.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { readProject, type Server, Site } from "../harness/lineage.ts";

let site: Site, server: Server, anna: string, olga: string, auditor: string;
const A = "/api/agent/invest";
const deposit = (amount: unknown, more = {}) => ({ params: { account: "acc_anna", amount }, ...more });

before(async () => {
  site = new Site().tell("invest", "deals");
  [anna, olga, auditor] = [["investor", "anna"], ["operations", "olga"], ["auditor", "audrey"]].map(([role, user]) => site.token("invest", role, user));
  server = await site.serve("--what-if-rate", "5");
});

test("the status follows the verdict, and the receipt names the record", async () => {
  const { status, json } = await server.post(`${A}/exec/deposit`, anna, deposit("10.50"));
  assertCovers([status, json], [200, { status: "confirmed", receipt: { record: json.record, entryIndex: (await server.size()) - 1 } }]);
  assert.equal(json.receipt.checkpoint, (await server.get("/tlog/checkpoint")).text);
  assertCovers(await server.post(`${A}/exec/withdraw`, anna, deposit(1e6)), { status: 409, json: { failedCheck: "covered" } });
  const customer = site.token("deals", "customer", "user_y");
  const exec = (intent, token, params) => server.post(`/api/agent/deals/exec/${intent}`, token, { params });
  await exec("publish_task", customer, { taskId: "t", title: "x", budget: 900 });
  await exec("create_deal", customer, { dealId: "d", task: "t", executorId: "fay", amount: 900 });
  await exec("complete_deal", site.token("deals", "executor", "fay"), { deal: "d" });
  await exec("release_payment", customer, { deal: "d" });
  assert.equal((await exec("request_refund", customer, { deal: "d", amount: 600, complaint: "late" })).status, 202);
});

test("what is malformed or unseen is not logged", async () => {
  const before = await server.size();
  const refused = [
    ["deposti", deposit(1), 400, /did you mean `deposit`/],
    ["deposit", deposit("ten"), 400, /amount/],
    ["deposit", deposit(null), 400, /missing/],
    ["deposit", '{"params": {"account": "acc_anna", "amount": 1.0000000000000000000000000000001}}', 400, /28 digits/],
    ["deposit", { params: { acount: "acc_anna" } }, 400, /did you mean `account`/],
    ["deposit", "{", 400, /line 1/],
    ["deposit", `{"params":${"[".repeat(500)}`, 400, /recursion limit/],
    ["deposit", deposit(1, { parent: "e23" }), 404, /not found/],
    ["deposit", deposit(1, { parent: "nothing" }), 404, /not found/],
    ["deposit", deposit(1, { proposer: { id: "ben", role: "investor" } }), 403, /does not act for/],
  ] as const;
  for (const [intent, body, status, words] of refused) {
    const answer = await server.post(`${A}/exec/${intent}`, anna, body);
    assert.equal(answer.status, status, answer.text);
    assert.match(answer.json.error.message, words);
  }
  assert.equal((await server.post(`${A}/exec/deposit`, undefined, deposit(1))).status, 401);
  assert.equal((await server.post("/api/agent/deals/exec/cancel_deal", anna, {})).status, 404);
  assert.equal(await server.size(), before);
});

test("an idempotency key gives the first answer, once, to its own caller", async () => {
  const answers = await Promise.all(Array.from({ length: 8 }, () => server.post(`${A}/exec/deposit`, anna, deposit(1, { id: "k" }))));
  assert.equal(new Set(answers.map(({ json }) => json.effectId)).size, 1);
  assert.equal((await server.post(`${A}/exec/deposit`, anna, deposit(2, { id: "k" }))).status, 422);
  const other = await server.post(`${A}/exec/deposit`, site.token("invest", "investor", "ben"), deposit(1, { id: "k" }));
  assert.equal(other.json.failedCheck, "row_access");
});

test("a back end acts for its users, and is sealed as the caller", async () => {
  const backend = site.token("invest", "backend", "shop");
  const { json } = await server.post(`${A}/exec/deposit`, backend, deposit(1, { proposer: { id: "anna", role: "investor" } }));
  assertCovers(json, { status: "confirmed", proposer: { id: "anna" }, caller: { id: "shop", role: "backend" } });
  assert.equal((await server.post(`${A}/exec/settle_order`, backend, { proposer: { id: "olga", role: "operations" } })).status, 403);
});

test("a recorded decision keeps what its source said, and a bad item sinks no other", async () => {
  const body = { intent: "freeze", status: "rejected", subject: { entity: "Account", id: "acc_ben", set: { status: "frozen" } }, reasons: [{ name: "kyc", text: "No papers" }] };
  assert.equal((await server.post(`${A}/record`, anna, body)).status, 403);
  const { results } = (await server.post(`${A}/record`, olga, [{ ...body, subject: { entity: "Acount", id: "x" } }, body])).json;
  assert.match(results[0].error.message, /did you mean `Account`/);
  assertCovers(results[1], { origin: "recorded", proposer: null, conditions: [], reasons: body.reasons, changes: [{ before: "open", after: "frozen" }] });
});

test("a reversal's dry run logs nothing, and its cascade is the real one's", async () => {
  const support = site.token("deals", "support", "sam");
  const [before, body] = [await server.size(), { effectId: "e2", reason: "A test" }];
  const dry = (await server.post("/api/agent/deals/reverse", support, { ...body, dryRun: true })).json;
  assert.equal(await server.size(), before);
  assertCovers(dry.cascade, [{ effectId: "e8", cascade: [{ effectId: "e27", failedCheck: "row_access" }] }]);
  assertCovers(await server.post("/api/agent/deals/reverse", support, body), { status: 200, json: { cascade: dry.cascade } });
  const blocked = await server.post(`${A}/reverse`, olga, { effectId: "e20", reason: "A test" });
  assertCovers(blocked, { status: 409, json: { failedCheck: "irreversible", irreversibility: { point: "high" } } });
  assert.equal((await server.post(`${A}/reverse`, anna, { effectId: "e2", reason: "A test" })).json.failedCheck, "role");
  assert.equal((await server.post(`${A}/reverse`, anna, { effectId: "e23", reason: "A test" })).status, 404);
});

test("what-ifs are limited for each token, and an unseen decision is not found", async () => {
  const ask = (token, effect) => server.get(`${A}/decisions?entity=Account&id=acc_anna&withoutEffect=${effect}`, token);
  assert.deepEqual([(await ask(anna, "e23")).text, (await ask(anna, "e23")).status], [(await ask(anna, "none")).text, 404]);
  const answers = await Promise.all(Array.from({ length: 12 }, () => ask(anna, "e10")));
  assert.ok(Number(answers.find(({ status }) => status === 429)?.headers.get("retry-after")) > 0);
  assert.equal((await ask(auditor, "e10")).status, 200);
  assert.match(site.ok("verify", server.url, "--token", auditor), /Replayed +holds/);
});

test("a late invariant names what broke it, and the reversal records the cause", async () => {
  const own = new Site().tell("deals");
  const stricter = `${readProject("public/demo/deals.yaml")}\n  - {name: cheap, each: Task, check: row.budget <= 500 or row.id = 'task_1'}\n`;
  assert.match(own.ok("domain", "add", own.write("new.yaml", stricter)), /Task task_3 breaks the new invariant cheap, since decision e3/);
  own.importLines("deals", [{ id: "r", at: "2026-06-01T00:00:00Z", user: "sam", role: "support", reverse: "e3", reason: "Too dear", invariant: "cheap" }]);
  const { lineage } = JSON.parse(own.ok("decisions", "--domain", "deals", "--entity", "Task", "--id", "3"));
  assertCovers(lineage.at(-1), { invariant: "cheap", cascade: [{ effectId: "e15" }] });
  assert.match(own.ok("verify", own.data), /Replayed +holds/);
});

test("a wrong domain file changes nothing, and a back-test writes nothing", async () => {
  const [before, source] = [await server.size(), readProject("public/demo/invest.yaml")];
  const typo = site.run("domain", "add", site.write("typo.yaml", source.replace("check: account.cash >=", "check: account.cahs >=")));
  const lines = source.split("\n");
  const line = lines.findIndex((text) => text.includes("check: account.cash >="));
  assert.match(typo.stderr, new RegExp(`line ${line + 1}, column ${lines[line].indexOf("cash") + 1}: .*did you mean \`cash\``));
  const retyped = site.run("domain", "add", site.write("retyped.yaml", source.replace(/( +placedBy:) .*/, "$1 json").replaceAll(/ and o.placedBy = me.id|row.placedBy = me.id/g, (found) => (found[0] === " " ? "" : "all"))));
  assert.match(retyped.stderr, /Order.placedBy holds data/);
  const edited = site.write("edited.yaml", source.replace("< 80", "< 90"));
  const result = JSON.parse(site.ok("backtest", edited, "--domain", "invest", "--json"));
  assertCovers(result.byRule, [{ rule: "risk_acceptable", nowPassing: ["e16"] }]);
  assert.match(site.ok("backtest", edited, "--domain", "invest", "--addr", server.url, "--token", auditor), /http\S+\/e\/invest\/e16/);
  assert.deepEqual([typo.status, retyped.status, await server.size()], [1, 1, before]);
});

test("a wrong line is named, and the mended file duplicates nothing", () => {
  const [own, story] = [new Site().addDomain(readProject("public/demo/deals.yaml")), readProject("public/demo/deals.proposals.jsonl")];
  const run = (text: string) => own.run("import", "proposals", own.write("in.jsonl", text), "--domain", "deals", "--json");
  const wrong = run(story.replace('"score": 12', '"score": "high"'));
  assert.match(wrong.stderr, /line 6: the parameter `score`/);
  assertCovers(JSON.parse(run(`\ufeff${story.replaceAll("\n", "\r\n\r\n")}`).stdout), { taken: 26, skipped: 5 });
  assertCovers(JSON.parse(run(story).stdout), { taken: 0, skipped: 31 });
  assert.match(run(story.replace('"score": 12', '"score": 13')).stderr, /line 6: the id "e6" was already used/);
});

test("the starter file is valid", () => {
  const own = new Site();
  own.ok("domain", "init", "shop");
  assert.match(own.ok("domain", "add", "shop.yaml"), /entry 0/);
  assert.match(own.ok("domain", "add", "shop.yaml"), /unchanged/);
});

test("a cascade thousands deep is answered, as a tree that JSON readers can take", () => {
  const step = (n: number) => ({ id: `s${n}`, at: "2026-05-01T09:00:00Z", user: "ben", role: "investor", intent: "deposit", params: { account: "acc_ben", amount: 1 }, parent: n ? `s${n - 1}` : null });
  const undo = { id: "r", at: "2026-05-02T09:00:00Z", user: "olga", role: "operations", reverse: "s0", reason: "A test" };
  const own = new Site().tell("invest").importLines("invest", [...Array.from({ length: 2500 }, (_, n) => step(n)), undo]);
  let [level, depth] = [JSON.parse(own.ok("decisions", "--domain", "invest", "--effect-id", "r")).lineage[0].cascade, 1];
  for (; level[0].cascade.length > 0; depth++) level = level[0].cascade;
  assert.deepEqual([depth, level.length], [40, 2499 - 39]);
});
