// `lineage mcp --decide`: what reaches the tool, and what the agent is told.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { BINARY, type Json } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { decisionOf, Lines, RULES, Shop, textOf } from "./shop.ts";

const DESK = { item: "desk", amount: 150 };
const request = (id: Json, args: Json, more: Json = {}): Json => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "buy", arguments: args, ...more } });

test("a call over the budget is refused with what would pass, and a result is linked to its decision", async (t) => {
  const shop = await new Shop().serve();
  const agent = await shop.agent(t, "coder");
  assert.equal(textOf(await agent.call("buy", { item: "lamp", amount: 90 })), "Bought lamp");
  await agent.call("buy", { item: "chair", amount: 70 });
  const refused = await agent.call("buy", { item: "sofa", amount: 5000 });
  assert.match(textOf(refused), /^The tool was not called.*more than is left of today's budget.*would have passed with these arguments changed: \{"amount":40\.00\}/s);
  assertCovers(refused, { isError: true, _meta: { "lineage/decision": { verdict: "refused", failedCheck: "daily_budget" } } });
  const { progress: _, ...bought } = await agent.call("buy", { item: "sofa", ...decisionOf(refused).tryWith });
  assert.deepEqual(shop.runs().map((run) => run.amount), [90, 70, 40]);

  const [decision, start, end] = shop.records().slice(-3);
  assertCovers(decision, { effectId: decisionOf(bought).effectId, origin: "decided", status: "confirmed", proposer: { id: "coder", role: "agent" } });
  assertCovers(start, { intentId: "buy (tool call)", parent: decision.effectId, rows: decision.rows });
  assertCovers(end, { status: "confirmed", parent: start.effectId, rows: decision.rows, entryIndex: bought._meta["lineage/receipt"].entryIndex });
  assert.match(end.explanation.join(" "), /The tool ran and gave its result/);
  assert.doesNotMatch(end.explanation.join(" "), /gave no reason/);
  const reading = ["--addr", shop.server.url, "--token", shop.site.token("shop", "auditor", "audrey")];
  assert.equal(JSON.parse(shop.site.ok(...reading, "why", "--json", "--result", shop.site.write("result.json", JSON.stringify(bought)))).verdict, "verified");
  shop.site.ok("verify", shop.site.data);
});

test("a confirmed referral runs once, among many identical calls to three proxies that never saw it", async (t) => {
  const shop = await new Shop().serve();
  const asking = await shop.agent(t, "coder");
  const referred = await asking.call("buy", DESK);
  assert.match(textOf(referred), /a person will look.*A manager approves purchases over 100/s);
  assert.equal(decisionOf(await asking.call("buy", { amount: 150, item: "desk" })).effectId, decisionOf(referred).effectId);
  assert.equal(shop.records().length, 1);
  await shop.confirm(referred);
  assert.deepEqual(shop.runs(), []);

  assert.equal(decisionOf(await (await shop.agent(t, "other")).call("buy", DESK)).verdict, "waiting");
  assert.equal(decisionOf(await asking.call("buy", { ...DESK, item: "yacht" })).verdict, "refused");
  await shop.server.stop();
  shop.site.ok("rebuild");
  await shop.serve();
  const agents = await Promise.all([[], shop.remote("one"), shop.remote("two")].map((flags) => shop.agent(t, "coder", ...flags)));
  const results = await Promise.all([...agents, ...agents, ...agents].map((agent) => agent.call("buy", DESK)));
  assert.deepEqual(results.map((result) => decisionOf(result).verdict).sort(), [...Array(8).fill("refused"), "run"]);
  assert.deepEqual(shop.runs(), [DESK]);
  shop.site.ok("verify", shop.site.data);
});

test("a review that rejects, corrects or overturns, and a confirmation that is withdrawn or erased", async (t) => {
  const shop = await new Shop(RULES.replace("item: text", "item: {type: text, personal: true}")).serve();
  const agent = await shop.agent(t, "coder", ...shop.remote());
  const buy = (args: Json): Promise<Json> => agent.call("buy", args);
  const { effectId } = decisionOf(await buy(DESK));
  await shop.manage("review", { effectId, outcome: "reject", reason: "We have a desk." });
  assert.match(textOf(await buy(DESK)), /was refused.*The reviewer wrote: We have a desk\./s);

  const second = await buy(DESK);
  assert.notEqual(decisionOf(second).effectId, effectId);
  await shop.manage("reverse", { effectId: (await shop.confirm(second)).review.decision.effectId });
  assert.equal(decisionOf(await buy(DESK)).verdict, "refused");

  await shop.manage("correct", { effectId: decisionOf(await buy(DESK)).effectId, params: { amount: 120 }, waive: true });
  assertCovers(decisionOf(await buy(DESK)), { verdict: "corrected", tryWith: { item: "desk", amount: 120 } });
  assert.deepEqual(shop.runs(), []);
  await buy({ ...DESK, amount: 120 });

  const sofa = { item: "sofa", amount: 5000 };
  await shop.manage("review", { effectId: decisionOf(await buy(sofa)).effectId, outcome: "confirm", overturn: true });
  await buy(sofa);
  await shop.manage("review", { effectId: decisionOf(await buy(sofa)).effectId, outcome: "confirm", overturn: true });
  shop.site.ok("erase", "--domain", "shop", "--user", "coder", "--reason", "asked");
  await buy(sofa);
  assert.deepEqual(shop.runs(), [{ item: "desk", amount: 120 }, sofa]);
});

test("what an app proposed for the same user never lets the tool run", async (t) => {
  const shop = await new Shop().serve();
  const exec = (body: Json): Promise<Json> => shop.server.post("/api/agent/shop/exec/buy", shop.site.token("shop", "agent", "coder"), body);
  assert.match((await exec({ params: DESK, id: "lineage-mcp:1" })).json.error.message, /reserved for tool calls/);
  const proposed = await exec({ params: DESK });
  await shop.manage("review", { effectId: proposed.json.effectId, outcome: "confirm" });
  assert.equal(decisionOf(await (await shop.agent(t, "coder")).call("buy", DESK)).verdict, "refused");
});

test("a failed tool keeps the budget spent until its decision is reversed", async (t) => {
  const shop = await new Shop().serve();
  const agent = await shop.agent(t, "coder");
  const failed = await agent.call("buy", { item: "broken", amount: 100 });
  await agent.call("buy", { item: "lamp", amount: 100 });
  assert.equal(decisionOf(await agent.call("buy", { item: "pen", amount: 1 })).verdict, "refused");
  assert.equal((await shop.manage("reverse", { effectId: decisionOf(failed).effectId })).status, "confirmed");
  assert.equal(textOf(await agent.call("buy", { item: "pen", amount: 1 })), "Bought pen");
  shop.site.ok("verify", shop.site.data);
});

test("what the domain does not declare is refused, or with a flag recorded", async (t) => {
  const shop = await new Shop().serve();
  const [strict, lenient] = [await shop.agent(t, "coder"), await shop.agent(t, "coder", "--allow-undeclared", "--omit", "Amount_")];
  const pen = { item: "pen", amount: 1 };
  assert.match(textOf(await strict.call("stock.level", { note: "marked" })), /not called: the rules declare no tool "stock.level"/);
  assert.match(textOf(await strict.call("buy", { ...pen, shipTo: "marked" })), /no parameter "shipTo"/);
  assert.match(textOf(await strict.call("buy", { item: "pen", amount: "lots" })), /`amount`/);
  assert.match(textOf(await lenient.call("BUY", pen)), /no tool "BUY"/);
  assert.match(textOf(await lenient.call("buy", { ...pen, Amount: 5000 })), /no parameter "Amount"/);
  assert.match(textOf(await lenient.call("buy", { ...pen, Amount_: 5000 })), /kept out of the log, but the rules declare it/);
  assertCovers(shop.records(), Array(6).fill({ status: "rejected", reasons: [{ name: "not declared" }] }));
  assert.doesNotMatch(JSON.stringify(shop.records()), /marked/);

  await lenient.call("stock.level", { note: "any" });
  assertCovers(shop.records().at(-2), { intentId: "stock.level", params: { arguments: { note: "any" } } });
  await lenient.call("buy", { ...pen, shipTo: "home" });
  assert.deepEqual(shop.records().at(-2).params, { arguments: { shipTo: "home" } });

  const referred = await lenient.call("buy", { ...DESK, shipTo: "home" });
  assert.match(textOf(referred), /not called yet.*covers only the call without \["shipTo"\]/s);
  await shop.confirm(referred);
  const unreviewed = await lenient.call("buy", { ...DESK, shipTo: "home" });
  assertCovers(decisionOf(unreviewed), { verdict: "corrected", tryWith: DESK });
  await lenient.call("buy", decisionOf(unreviewed).tryWith);
  assert.deepEqual(shop.runs(), [{ note: "any" }, { ...pen, shipTo: "home" }, DESK]);
});

test("a number passes only if the tool would read what the rules did", async (t) => {
  const shop = new Shop(RULES.replace("item: text", "item: json"));
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder"), "--", "cat"], shop.site.env);
  const line = (id: number, amount: string, item = "1"): string => JSON.stringify(request(id, {})).replace("{}", `{"item":${item},"amount":${amount}}`);
  const unsure = ['"90"', '"12.50"', '"5000e-3"', '"010"', '"+1"', "42.00000000000000000001", '"42.00000000000000000001"', "9007199254740993", "1e-40"];
  for (const sent of [...unsure.map((amount) => line(1, amount)), line(1, "1", '{"ids":[9007199254740993]}')]) {
    assert.match(textOf(JSON.parse(await proxy.send(sent)).result), /might read a value in `(amount|item)` otherwise/, sent);
  }
  for (const [id, amount] of ["0.30000000000000004", "12.50", "5000e-3"].entries()) {
    assert.equal(await proxy.send(line(id, amount)), line(id, amount));
  }
});

test("a time, a flag or a long number passes only in its usual form, and no other form spends a confirmation", async (t) => {
  const more = "item: text\n      by: {type: time, optional: true}\n      rush: {type: bool, optional: true}\n      account: {type: number, optional: true}";
  const shop = await new Shop(RULES.replace("item: text", more)).serve();
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder"), "--", "cat"], shop.site.env);
  const usual = { ...DESK, by: "2026-04-14T09:00:59.000+02:00", rush: false, account: "9007199254740993" };
  await shop.confirm((await proxy.ask(request(1, usual))).result);
  const times = ["20260414T090059+02", "2026-04-14T09:00:60+02:00", "2026-04-14T07:00:59Z[Asia/Tokyo]", 1776150059];
  for (const odd of [{ amount: "150" }, { rush: "false" }, { rush: 0 }, ...times.map((by) => ({ by }))]) {
    assert.match(textOf((await proxy.ask(request(1, { ...usual, ...odd }))).result), new RegExp(`not called.*\`${Object.keys(odd)[0]}\``));
  }
  assert.deepEqual(await proxy.ask(request(1, usual)), request(1, usual));
});

test("reversing a referral that was confirmed names the decision to reverse", async (t) => {
  const shop = await new Shop().serve();
  const referred = await (await shop.agent(t, "coder")).call("buy", DESK);
  const told = async (more: Json = {}): Promise<string> =>
    (await shop.manage("reverse", { effectId: decisionOf(referred).effectId, ...more })).explanation.join(" ");
  assert.doesNotMatch(await told(), /instead/);
  const { effectId } = (await shop.confirm(referred)).review.decision;
  for (const more of [{}, { dryRun: true }]) assert.match(await told(more), new RegExp(`new decision, .?${effectId}.?, .*Reverse that one instead`));
  assert.equal((await shop.manage("reverse", { effectId })).status, "confirmed");
  assert.doesNotMatch(await told(), /instead/);
});

test("a call is matched with its user's newest hundred cases", async (t) => {
  const shop = new Shop();
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder"), "--", "cat"], shop.site.env);
  const caseOf = async (at: number): Promise<string> => decisionOf((await proxy.ask(request(1, { ...DESK, item: `desk ${at}` }))).result).effectId;
  const cases: string[] = [];
  for (let at = 0; at <= 100; at++) cases.push(await caseOf(at));
  assert.equal(await caseOf(1), cases[1]);
  assert.ok(!cases.includes(await caseOf(0)));
});

test("no other shape of message gets past the gate", async (t) => {
  const shop = new Shop();
  // With `cat` as the server, whatever is passed on comes back.
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder"), "--", "cat"], shop.site.env);
  const big = request(1, { item: "sofa", amount: 5000 });
  const refused: [string, number][] = [
    [JSON.stringify([request(1, { item: "pen", amount: 1 })]), -32600],
    [JSON.stringify({ ...big, method: "ping", Method: "tools/call" }), -32600],
    [JSON.stringify({ ...big, method: "Tools/Call" }), -32601],
    [JSON.stringify({ ...big, id: null }), -32600],
    [JSON.stringify(request(1, { item: "pen", amount: 1 }, { Arguments: big.params.arguments })), -32602],
    [JSON.stringify(request(1, JSON.stringify(big.params.arguments))), -32602],
    [JSON.stringify(big).replace("5000", "NaN").replace("tools", "\\u0074ools"), -32700],
    [`{"jsonrpc":"2.0","method":"notifications/initialized"} ${JSON.stringify(big)}`, -32700],
  ];
  for (const [line, code] of refused) assert.equal([JSON.parse(await proxy.send(line))].flat()[0].error?.code, code, line);
  const notification = '{"jsonrpc":"2.0","method":"notifications/initialized"}';
  assert.equal(await proxy.send(`${JSON.stringify({ ...big, id: undefined })}\n${notification}`), notification);
  // Some servers end a line at a carriage return.
  const nested = `{"method":"notifications/progress","params":\r${JSON.stringify(big)}\r}`;
  assert.equal(await proxy.send(nested), nested.replaceAll("\r", ""));
  assert.deepEqual(shop.records(), []);

  const twice = await proxy.send(JSON.stringify(big).replace('"amount":5000', '"amount":5000,"amount":1'));
  assert.equal(twice, JSON.stringify(request(1, { item: "sofa", amount: 1 })));
  assert.equal((await proxy.ask({ id: 1, method: "ping" })).error.code, -32600);
  const unasked = await proxy.ask(request(2, big.params.arguments, { inputResponses: {} }));
  assert.equal(decisionOf(unasked.result).verdict, "refused");
  const replayed = await proxy.ask(request(3, { item: "pen", amount: 1 }, { requestState: "an earlier call's" }));
  assert.match(textOf(replayed.result), /no question of the tool's waits/);
});

test("an answer to the tool's question runs once under the same decision, and only with the same arguments", async (t) => {
  const shop = await new Shop().serve();
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder", "--omit", "pin"), "--", "cat"], shop.site.env);
  const [gift, answered] = [{ item: "gift", amount: 100 }, { requestState: "s", inputResponses: { who: { action: "accept", content: { name: "Grace", pin: "marked" } } } }];
  await proxy.ask(request(1, { item: "lamp", amount: 100 }));
  await proxy.ask(request(2, gift));
  await proxy.ask({ id: 2, result: { resultType: "input_required", requestState: "s" } });
  assert.equal((await proxy.ask(request(3, { ...gift, amount: 5000 }, answered))).result.isError, true);
  assert.deepEqual(await proxy.ask(request(4, gift, answered)), request(4, gift, answered));
  assert.equal((await proxy.ask(request(5, gift, answered))).result.isError, true);
  const [asked, given] = shop.records().filter((record) => record.reasons?.[0]?.name.startsWith("input"));
  assertCovers(given, { parent: asked.effectId, params: { inputResponses: { who: { content: { name: "Grace", pin: { omitted: true } } } } } });

  const askedAgain = await proxy.ask({ id: 4, result: { resultType: "input_required", requestState: "s" } });
  await shop.manage("reverse", { effectId: decisionOf(askedAgain.result).effectId });
  assert.match((await proxy.ask(request(6, gift, answered))).error.message, /not made: .* has been reversed/);
});

test("no call is made while Lineage is down, nor when its answer is lost, and a claimed call is never sent again", async (t) => {
  const shop = await new Shop().serve();
  let fault: "none" | "drop" | "hold" | "page" = "none";
  const relay = createServer(async (asked, response) => {
    if (fault === "page") return void response.end("<html>Sign in</html>");
    const chunks = [];
    for await (const chunk of asked) chunks.push(chunk);
    const answer = await shop.server.post(asked.url!, asked.headers.authorization!.slice(7), Buffer.concat(chunks));
    if (fault === "drop") response.destroy();
    else if (fault === "none") response.writeHead(answer.status).end(answer.bytes);
  });
  const flags = shop.remote("laptop", await listen(relay));
  const agent = await shop.agent(t, "coder", ...flags);
  const starts = (): Json[] => shop.records().filter((record) => record.intentId === "buy (tool call)");
  await shop.confirm(await agent.call("buy", DESK));
  for (fault of ["page", "drop"] as const) await assert.rejects(agent.call("buy", DESK), /so it was not made: its log (failed|did not answer)$/);
  fault = "none";
  assert.equal(decisionOf(await agent.call("buy", DESK)).verdict, "refused");

  const doomed = new Lines(t, [BINARY, ...shop.gate("second", ...flags), "--", ...shop.tool], shop.site.env);
  await shop.confirm((await doomed.ask(request(1, DESK))).result);
  fault = "hold";
  doomed.child.stdin.write(`${JSON.stringify(request(2, DESK))}\n`);
  await until(() => starts().length === 2);
  await doomed.stop("SIGKILL");
  const restarted = await shop.agent(t, "second", ...shop.remote());
  assert.equal(decisionOf(await restarted.call("buy", DESK)).verdict, "refused");
  for (const start of starts()) assert.match(start.reasons[0].text, /outcome unknown/);

  await shop.server.stop();
  await assert.rejects(restarted.call("buy", { item: "pen", amount: 1 }), /not made: its log did not answer$/);
  assert.deepEqual(shop.runs(), []);
});

test("the agent's tools and refusals hold only what its role sees", async (t) => {
  const secret = "      - {name: watched, check: amount < 77.31 or amount > 99, secret: true, reason: Not at this price.}\n    effects:";
  const shop = await new Shop(RULES.replace("    effects:", secret).replace("proxy: {records: true,", "proxy: {audits: true, records: true,")).serve();
  const theirs = await (await shop.agent(t, "other")).call("buy", { item: "marked", amount: 12.34 });
  for (const [user, flags] of [["local", []], ["remote", shop.remote()]] as const) {
    const agent = await shop.agent(t, user, ...flags);
    assert.deepEqual(await agent.tools(), ["buy", "stock.level", "lineage_why", "lineage_decisions"]);
    assert.equal(textOf(await agent.call("lineage_why", {})), "You have no decisions yet.");
    await agent.call("buy", { item: "pen", amount: 1 });
    const [refused, why, listed] = [await agent.call("buy", { item: "lamp", amount: 80 }), await agent.call("lineage_why", {}), await agent.call("lineage_decisions", { limit: 1 })];
    assert.match(textOf(why), /Not at this price/);
    const { decisions, next } = JSON.parse(textOf(listed));
    assertCovers(decisions, [{ effectId: decisionOf(refused).effectId, status: "rejected", arguments: { item: "lamp" } }]);
    const rest = JSON.parse(textOf(await agent.call("lineage_decisions", { after: next })));
    assertCovers(rest, { decisions: [{ status: "confirmed", arguments: { item: "pen" } }], next: null });
    const unseen = await agent.call("lineage_why", { effectId: decisionOf(theirs).effectId });
    assert.deepEqual(unseen, { ...(await agent.call("lineage_why", { effectId: "none" })), isError: true });
    assert.equal((await agent.call("lineage_decisions", { as: "auditor" })).isError, true);
    assert.doesNotMatch(JSON.stringify([refused, why, listed, rest]), /77\.3[01]\b|12\.34\b(?!\d)|marked/);
  }
});

test("a proxy does not start with a role or a token that could not work", async () => {
  const shop = await new Shop().serve();
  const failure = (...flags: string[]): string => shop.site.run(...shop.gate("coder", ...flags), "--", "true").stderr;
  assert.match(failure("--role", "robot"), /no role "robot"/);
  assert.match(failure("--role", "auditor", ...shop.remote()), /does not act for "auditor"/);
  assert.match(failure("--addr", shop.server.url, "--token", shop.site.token("shop", "agent", "coder")), /may not record/);
  assert.match(shop.site.run("mcp", "--domain", "shop", "--decide", "--", "true").stderr, /--user/);
});

test("an omitted argument reaches the tool and nothing else, even if the tool repeats it", async (t) => {
  const shop = new Shop();
  const apiKey = 'sk-marked-"1"';
  const recording = new Lines(t, [BINARY, "mcp", "--domain", "shop", "--omit", "apikey", "--", ...shop.tool], shop.site.env);
  const deciding = await shop.agent(t, "coder", "--omit", "apiKey");
  for (const item of ["pen", "broken"]) {
    await deciding.call("buy", { item, amount: 1, apiKey });
    await recording.ask(request(1, { item, amount: 1, options: [{ apiKey }] }));
  }
  await recording.ask(request(2, { item: "broken", apiKey, odd: "\ud800" }));
  assert.deepEqual(shop.runs().map((run) => run.apiKey ?? run.options[0].apiKey), Array(5).fill(apiKey));
  const logged = JSON.stringify(shop.records());
  assert.match(logged, /Out of stock.*\[omitted\]/);
  assert.doesNotMatch(logged, /sk-marked/);
  assert.equal(execFileSync("sh", ["-c", 'grep -rl sk-marked "$0" || true', shop.site.data], { encoding: "utf8" }), "");
});

test("omitted values that are parts of the mark, or very many, do not swell a record", async (t) => {
  const shop = new Shop();
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder", "--omit", "keys"), "--", "cat"], shop.site.env);
  const loggedAnswer = async (keys: string[]): Promise<string> => {
    await proxy.ask(request(1, { item: "pen", amount: 1, keys }));
    await proxy.ask({ id: 1, result: { text: `is ${keys[0]}` } });
    return shop.records().at(-1).params.result.unparsed;
  };
  assert.match(await loggedAnswer(["marked", "[omi", "ted]", "[omi", "ted]"]), /"text":"is \[omitted\]"/);
  assert.equal(await loggedAnswer(Array.from({ length: 101 }, (_, at) => `marked ${at}`)), "");
});

test("without --decide nothing is enforced, and a tool may be named like an intent", async (t) => {
  const shop = await new Shop().serve();
  for (const flags of [[], shop.remote()]) {
    const proxy = new Lines(t, [BINARY, "mcp", "--domain", "shop", "--user", "coder", "--own-tools", ...flags, "--", ...shop.tool], shop.site.env);
    assert.equal(textOf((await proxy.ask(request(1, { item: "sofa", amount: 5000 }))).result), "Bought sofa");
    const listed = await proxy.ask({ id: 2, method: "tools/call", params: { name: "lineage_decisions", arguments: { limit: 2 } } });
    assertCovers(JSON.parse(textOf(listed.result)).decisions, [{ tool: "buy (tool call)", status: "confirmed" }, { arguments: { arguments: { amount: 5000 } } }]);
  }
  assert.ok(shop.records().every((record) => record.origin === "recorded"));
});
