// The work on a case: who has it, messages and files, appeals lodged for someone, corrections and overturning.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { A, Lender } from "../harness/lender.ts";
import type { Json } from "../harness/lineage.ts";

const PAGE = Buffer.from("<html><script>alert('payslip')</script>\xff\x00", "latin1");
const attached = (name: string, bytes: Buffer = PAGE): Json => ({ name, content: bytes.toString("base64") });
const confirm = (effectId: string, more: Json = {}): Json => ({ effectId, outcome: "confirm", reason: "We looked again", ...more });

test("a case is claimed, handed on and given back, and only staff learn of it", async () => {
  const lender = await new Lender().serve();
  const queue = async (user: string, assigned: string): Promise<string[]> => (await lender.get(user, `reviews?assigned=${assigned}`)).json.lineage.map((item: Json) => item.effectId);
  const queues = (user: string): Promise<string[][]> => Promise.all(["me", "nobody", "others"].map((whose) => queue(user, whose)));
  await lender.mayNot("rita", "assign", { effectId: "large" }, 409, /neither appealed nor referred/);
  await lender.does("ann", "appeal", { effectId: "large", statement: "Please" });
  await lender.mayNot("ann", "assign", { effectId: "large" }, 403, /may not review/);

  const claims = await Promise.all(["rita", "rolf"].map((user) => lender.post(user, "assign", { effectId: "large" })));
  assert.deepEqual(claims.map((claim) => claim.status).toSorted(), [200, 409]);
  await lender.mayNot("rita", "assign", { effectId: "large", to: "ann" }, 409, /could not settle/);
  const handed = await lender.does("rita", "assign", { effectId: "large", to: "rolf", note: "Staff-only remark" });
  assertCovers(handed.review, { assignment: { assignee: "rolf", note: "Staff-only remark" } });
  assert.deepEqual(await queues("rolf"), [["large"], ["unscored"], []]);
  assert.deepEqual(await queues("rita"), [[], ["unscored"], ["large"]]);

  const asked = ["decisions", "decisions?effectId=large", "decisions?entity=Account&id=acc-ann", `decisions?effectId=${handed.effectId}`, "decisions?effectId=large&format=html"];
  const sealed = ["", "?effectId=large", "?entity=Account&id=acc-ann", `?effectId=${handed.effectId}`].map((query) => `/api/sealed/lender${query}`);
  for (const user of ["ann", "pat"]) {
    for (const path of [...asked, ...sealed, `/api/walk/entries/${handed.entryIndex}`]) {
      assert.doesNotMatch((await lender.get(user, path)).text, /rolf|rita|Staff-only|"assign"|"assignment":\{/, `${user}: ${path}`);
    }
  }
  assert.match((await lender.get("rita", sealed[1])).text, /Staff-only/);

  await lender.does("rolf", "assign", { effectId: "large", release: true });
  assert.deepEqual(await queues("rolf"), [[], ["unscored", "large"], []]);
  await lender.does("rolf", "assign", { effectId: "large" });
  await lender.does("rita", "review", confirm("large"));
  assert.deepEqual([await queues("rolf"), await queues("rita")], [[[], ["unscored"], []], [[], ["unscored"], []]]);
  lender.assertSound();
});

test("messages go both ways, files are only ever saved, and an erasure takes both", async () => {
  const lender = await new Lender().serve();
  await lender.mayNot("ann", "message", { effectId: "large", text: "Hello" }, 409, /neither appealed/);
  await lender.does("rita", "message", { effectId: "unscored", text: "Send a payslip" });
  await lender.mayNot("pat", "message", { effectId: "unscored", text: "Me too" }, 403, /appeal first/);
  await lender.mayNot("bob", "message", { effectId: "unscored", text: "Me too" }, 404, /not found/);
  await lender.mayNot("ann", "message", { effectId: "unscored", text: "Psst", to: "pat" }, 403, /leave out `to`/);

  const { token } = await lender.does("al", "links", { role: "customer", user: "ann", effectId: "unscored" });
  const reply = { effectId: "unscored", text: "Here it is", attachments: [attached('März "1".html')] };
  const sent = (await lender.server.post(`${A}/message`, token, reply)).json;
  assert.equal((await lender.server.post(`${A}/message`, token, reply)).json.record, sent.record);
  const said = async (user: string): Promise<Json[]> => (await lender.item(user, "unscored")).case.filter((event: Json) => event.kind === "message");
  const read = [{ said: "Send a payslip" }, { said: "Here it is", attachments: [{ name: 'März "1".html', size: PAGE.length }] }];
  for (const user of ["ann", "rolf"]) assertCovers(await said(user), read);
  assertCovers(await said("pat"), [{ said: { withheld: true } }, { said: { withheld: true } }]);
  assert.doesNotMatch((await lender.get("pat", "/api/sealed/lender?entity=Account&id=acc-ann")).text, /payslip|Here it is|\.html/);
  assert.doesNotMatch((await lender.get("ann", "/api/sealed/lender?effectId=unscored")).text, /rita|PGh0bWw/);

  assert.match((await lender.get("ann", "decisions?effectId=unscored&format=html")).text, /Send a payslip[^]*Here it is[^]*Attached: .?März &quot;1&quot;.html/);

  const path = `${A}/attachments/${sent.effectId}/0`;
  for (const file of [await lender.get("rita", path), await lender.server.get(`${path}?access_token=${token}`)]) {
    assert.deepEqual(file.bytes, PAGE);
    assert.equal(file.headers.get("content-type"), "application/octet-stream");
    assert.equal(file.headers.get("content-disposition"), "attachment; filename*=UTF-8''M%C3%A4rz%20%221%22.html");
    assert.match(file.headers.get("content-security-policy")!, /sandbox/);
  }
  for (const user of ["pat", "bob"]) assert.equal((await lender.get(user, path)).status, 404);

  const big = Buffer.alloc(2 << 20, 1);
  const wrong: [Json[], number, RegExp][] = [
    [[attached("../x")], 400, /no slash/],
    [[{ name: "x", content: "*" }], 400, /not base64/],
    [[attached("x", Buffer.alloc(0))], 400, /empty/],
    [Array(4).fill(attached("x")), 400, /at most 3/],
    [[attached("x", Buffer.concat([big, PAGE]))], 413, /the limit is/],
    [[attached("x", big), attached("y", big), attached("z")], 413, /bytes together/],
  ];
  for (const [attachments, status, words] of wrong) await lender.mayNot("ann", "message", { ...reply, attachments }, status, words);
  const largest = await lender.does("ann", "message", { ...reply, attachments: [attached("x", big), attached("y", big)] });
  assert.ok((await lender.get("rita", `attachments/${largest.effectId}/1`)).bytes.equals(big));
  assert.ok((await lender.get("ann", "/api/sealed/lender?effectId=unscored")).bytes.length < 20_000);
  lender.assertSound();

  await lender.does("rita", "erase", { user: "rita", reason: "She left" });
  assertCovers((await said("ann")).slice(0, 2), read);
  await lender.does("rita", "erase", { user: "ann", reason: "Request 1" });
  assert.doesNotMatch(await lender.log(), /payslip|Here it is|\.html|PGh0bWw/);
  assert.match((await lender.get("rita", path)).text, /was erased/);
  lender.assertSound();
});

test("whoever lodged an appeal for someone else may not settle it", async () => {
  const lender = await new Lender().serve();
  const forAnn = { effectId: "large", statement: "She rang", for: { user: "ann", role: "customer" } };
  await lender.mayNot("pat", "appeal", forAnn, 403, /neither reviews nor acts for/);
  await lender.mayNot("rita", "appeal", { ...forAnn, effectId: "low" }, 400, /does not see/);
  await lender.does("rita", "appeal", forAnn);
  assertCovers((await lender.item("ann", "large")).review, { state: "open", appeals: [{ appellant: { id: "ann" }, statement: "She rang" }] });
  await lender.mayNot("al", "appeal", { ...forAnn, statement: "Again" }, 409, /already been asked/);
  await lender.does("ann", "appeal", { effectId: "large", statement: "In my own words" });
  await lender.mayNot("rita", "review", confirm("large"), 403, /whoever lodged/);
  await lender.mayNot("rita", "review", confirm("large", { outcome: "reject" }), 403, /whoever lodged/);
  await lender.mayNot("rita", "correct", { effectId: "large", params: { amount: 1 }, reason: "x" }, 403, /whoever lodged/);
  await lender.does("rolf", "review", confirm("large"));
  assert.equal((await lender.item("ann", "large")).review.reason, "We looked again");

  await lender.does("rita", "appeal", { effectId: "low", statement: "In my own name" });
  await lender.mayNot("rita", "review", confirm("low"), 403, /whoever lodged/);
  await lender.does("al", "appeal", { effectId: "low", statement: "He wrote", for: { user: "bob", role: "customer" } });
  lender.assertSound();
});

test("a missing score is supplied, previewed, and the rules run again", async () => {
  const lender = await new Lender().serve();
  const fix = (params: Json, more: Json = {}): Json => ({ effectId: "unscored", params, reason: "The bureau answered", ...more });
  await lender.mayNot("ann", "correct", fix({ score: 900 }), 403, /may not review/);
  await lender.mayNot("rita", "correct", fix({ health: "good" }), 403, /not shown `health`/);
  await lender.mayNot("rita", "correct", fix({ account: "acc-bob" }), 400, /names a row/);
  await lender.mayNot("rita", "correct", fix({ scor: 1 }), 400, /score/);
  await lender.mayNot("rita", "correct", fix({ score: "high" }), 400, /score/);
  await lender.mayNot("rita", "correct", fix({ amount: null }), 400, /cannot be empty/);
  await lender.mayNot("rita", "correct", fix({}), 400, /nothing to correct/);
  await lender.mayNot("rita", "correct", fix({ amount: 1 }, { effectId: "large" }), 403, /overturns: true/);

  const before = await lender.server.size();
  assertCovers((await lender.post("rita", "correct", fix({ score: 599 }, { dryRun: true }))).json, { dryRun: true, review: { decision: { status: "rejected", failedCheck: "scored" } } });
  assertCovers(await lender.does("rita", "correct", fix({ score: 654 }, { dryRun: true })), { review: { decision: { status: "confirmed", effectId: null } } });
  assert.equal(await lender.server.size(), before);
  const done = await lender.does("rita", "correct", fix({ score: 654 }));
  assertCovers(done, { kind: "correction", review: { state: "settled", decision: { status: "confirmed", params: { amount: 1111, score: 654 } } } });
  assertCovers((await lender.item("ann", "unscored")).case[1], { kind: "corrected", said: "The bureau answered", notes: ["Credit score: 654. It had been missing."] });
  assert.doesNotMatch(JSON.stringify(await lender.item("pat", "unscored")), /\b654\b|bureau/);

  // A correction waives nothing unless it says so.
  await lender.does("bob", "appeal", { effectId: "low", statement: "That is not my score" });
  const raised = fix({ score: 700 }, { effectId: "low" });
  assert.equal((await lender.post("rita", "correct", { ...raised, dryRun: true })).json.review.decision.failedCheck, "small");
  assert.equal((await lender.does("rita", "correct", { ...raised, waive: true })).review.decision.status, "confirmed");
  lender.assertSound();
  lender.site.ok("verify", lender.server.url, "--token", lender.token("ann"), "--key", lender.site.key());
  await lender.does("rita", "erase", { user: "ann", reason: "Request 2" });
  assert.doesNotMatch(JSON.stringify(await lender.item("audrey", "unscored")), /\b654\b|bureau/);
  lender.assertSound();
});

test("under secondReviewer a correction waits for a colleague, who confirms the very one that they read", async () => {
  const lender = await new Lender("secondReviewer: true").serve();
  const fix = (score: number): Json => ({ effectId: "unscored", params: { score }, reason: "The bureau answered" });
  await lender.does("rita", "assign", { effectId: "unscored" });
  const first = await lender.does("rita", "correct", fix(610));
  assertCovers(first.review, { state: "open", decision: null, correction: first.effectId });
  assert.equal((await lender.get("rolf", "reviews?assigned=nobody")).json.lineage.length, 1);
  await lender.mayNot("rita", "review", confirm("unscored", { correction: first.effectId }), 403, /second reviewer/);
  await lender.mayNot("rolf", "review", confirm("unscored"), 409, /name it in `correction`/);
  const second = await lender.does("rita", "correct", fix(620));
  await lender.mayNot("rolf", "review", confirm("unscored", { correction: first.effectId }), 409, /read the case again/);
  const settled = await lender.does("rolf", "review", confirm("unscored", { correction: second.effectId }));
  assertCovers(settled.review.decision, { status: "confirmed", params: { score: 620 } });
  lender.assertSound();
});

test("only a role that overturns takes up a refusal that nobody appealed", async () => {
  const lender = await new Lender().serve();
  await lender.mayNot("mia", "review", confirm("large"), 409, /neither appealed nor referred/);
  await lender.mayNot("rita", "review", confirm("large", { overturn: true }), 403, /overturns: true/);
  await lender.mayNot("mia", "review", confirm("open-ann", { overturn: true }), 409, /reverse it/);
  await lender.does("mia", "review", confirm("large", { overturn: true }));
  assertCovers((await lender.item("ann", "large")).review, { state: "settled", referred: false, appeals: [], reason: "We looked again", decision: { status: "confirmed" } });
  await lender.mayNot("mia", "review", confirm("large", { overturn: true }), 409, /already overturned/);
  assert.equal((await lender.does("mia", "correct", { effectId: "low", params: { score: 700, amount: 100 }, reason: "Our typing" })).review.decision.status, "confirmed");
  lender.assertSound();
});

test("a what-if without a refused request, or without its appeal, loses what the appeal granted", async () => {
  const lender = await new Lender().serve();
  const appeal = await lender.does("ann", "appeal", { effectId: "large", statement: "Please" });
  const { effectId } = (await lender.does("rita", "review", confirm("large"))).review.decision;
  const without = async (user: string, left: string, mode: string): Promise<Json> => (await lender.get(user, `decisions?entity=Loan&id=${effectId}&withoutEffect=${left}&mode=${mode}`)).json.counterfactual;
  for (const user of ["ann", "audrey"]) {
    for (const left of ["large", appeal.effectId]) {
      assertCovers(await without(user, left, "replay"), { state: null, flipped: [{ effectId, to: "rejected", failedCheck: "review" }] });
    }
    assertCovers(await without(user, "large", "refold"), { state: null });
    assertCovers(await without(user, "unscored", "replay"), { state: { amount: 7777 }, flipped: [] });
  }
});

test("one person's share of a case is bounded, and does not use up another's", async () => {
  const lender = await new Lender().serve();
  const says = (text: string, attachments: Json[] = []): Json => ({ effectId: "unscored", text, attachments });
  for (const round of [1, 2, 3]) await lender.does("ann", "message", says(`Files ${round}`, ["a", "b", "c"].map((name) => attached(name))));
  await lender.mayNot("ann", "message", says("More", [attached("a"), attached("b")]), 409, /10 files/);
  for (const letter of "abcd") await lender.does("ann", "message", says(letter.repeat(20_000)));
  await lender.mayNot("ann", "message", says("e".repeat(20_000)), 409, /100 kB/);
  await lender.does("rita", "message", says("e".repeat(20_000), [attached("a"), attached("b")]));
});
