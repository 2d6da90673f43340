// Appeals, the reviewers' queue, and reviews.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { type Json, readProject, Site } from "../harness/lineage.ts";

const A = "/api/agent/deals";
const AWKWARD = `<img src=x onerror=alert(1)> "';-- שלום ‮ 🙂\n${"x".repeat(10_000)}`;

async function deals() {
  const site = new Site().tell("deals");
  const users = { customer: ["customer", "user_x"], erik: ["executor", "erik"], sam: ["support", "sam"], sue: ["support", "sue"] };
  const tokens = Object.fromEntries(Object.entries(users).map(([who, [role, user]]) => [who, site.token("deals", role, user)]));
  const server = await site.serve();
  return {
    site,
    server,
    tokens,
    appeal: (effectId: string, statement = "I was away", who = "customer") => server.post(`${A}/appeal`, tokens[who], { effectId, statement }),
    review: (body: Json, who = "sam") => server.post(`${A}/review`, tokens[who], { outcome: "confirm", reason: "Fair enough", ...body }),
    item: async (id: string, who = "customer") => (await server.get(`${A}/decisions?effectId=${id}`, tokens[who])).json.lineage[0],
    queue: async (query = "") => (await server.get(`${A}/reviews?${query}`, tokens.sam)).json,
    size: () => server.size(),
  };
}

const ids = (document: Json): string[] => document.lineage.map((item: Json) => item.effectId);

test("an appeal has a receipt, waits in the queue, and ends in a new decision", async () => {
  const { appeal, review, item, queue, server, tokens, size } = await deals();
  const sent = await appeal("e29", AWKWARD);
  assertCovers(sent.json, { kind: "appeal", concerns: "e29", review: { state: "open" }, receipt: { record: sent.json.record } });
  const days = (Date.parse(sent.json.review.due) - Date.parse(sent.json.at.slice(0, 10))) / 86_400_000;
  assert.ok(days >= 28 && days <= 31);
  assert.equal((await appeal("e29", AWKWARD)).json.record, sent.json.record);
  assert.equal((await appeal("e29", "Other words")).status, 409);
  assertCovers((await queue()).lineage, [
    { effectId: "e17", review: { referred: true, due: "2026-05-20" } },
    { effectId: "e29", review: { waivable: ["refund_window"], appeals: [{ statement: AWKWARD }] } },
  ]);
  const first = await queue("limit=1");
  assert.deepEqual([ids(first), ids(await queue(`limit=1&after=${first.next}`))], [["e17"], ["e29"]]);
  assert.equal((await server.get(`${A}/reviews`, tokens.customer)).status, 403);

  const before = await size();
  assertCovers((await review({ effectId: "e29", dryRun: true })).json, { dryRun: true, review: { decision: { status: "confirmed", effectId: null } } });
  assert.equal(await size(), before);
  assert.equal((await review({ effectId: "e29" })).status, 200);
  const settled = await item("e29");
  assertCovers(settled, { status: "rejected", review: { state: "settled", outcome: "confirm", reason: "Fair enough", decision: { status: "confirmed" } } });
  assert.equal((await server.get(`${A}/world`, tokens.customer)).json.Refund[settled.review.decision.effectId].amount, 50);
  assert.deepEqual(ids(await queue()), ["e17"]);
  const others = await server.get(`${A}/decisions?entity=Deal&id=42`, tokens.erik);
  const sealed = await server.get("/api/sealed/deals?entity=Deal&id=42", tokens.erik);
  for (const { text } of [others, sealed]) assert.doesNotMatch(text, /onerror|Fair enough/);
});

test("a check that may not be waived runs again, and the reviewer is told why", async () => {
  const { review, queue } = await deals();
  const { status, json } = await review({ effectId: "e17" });
  assert.equal(status, 409);
  assertCovers(json.review, { state: "settled", decision: { status: "rejected", failedCheck: "refund_window" } });
  assert.deepEqual(ids(await queue()), []);
});

test("two reviewers at once, on two servers, settle it once", async () => {
  const { appeal, site, server, tokens, size } = await deals();
  await appeal("e29");
  const [servers, before] = [[server, await site.serve()], await size()];
  const body = { effectId: "e29", outcome: "confirm", reason: "Yes" };
  const racing = [0, 1, 2, 3, 4, 5].map((at) => servers[at % 2].post(`${A}/review`, at < 3 ? tokens.sam : tokens.sue, body));
  assert.deepEqual((await Promise.all(racing)).map(({ status }) => status).toSorted(), [200, 409, 409, 409, 409, 409]);
  assert.equal(await size(), before + 2);
});

test("what is refused is named, and is not logged", async () => {
  const { appeal, review, server, site, size } = await deals();
  const sent = (await appeal("e31", "Too high", "customer")).json;
  const before = await size();
  const stranger = site.token("deals", "customer", "user_y");
  const auditor = site.token("deals", "auditor", "audrey");
  const refusals = [
    [await review({ effectId: "e31" }), 403, /own proposal/],
    [await review({ effectId: "e17" }, "erik"), 403, /may not review/],
    [await review({ effectId: "e29" }), 409, /neither appealed nor referred/],
    [await review({ effectId: "e17", outcome: "maybe" }), 400, /outcome/],
    [await review({ effectId: "e17", reason: " " }), 400, /`reason` is empty/],
    [await appeal("e29", "x".repeat(20_001)), 400, /limit is 20000/],
    [await appeal(sent.effectId), 400, /only a decision/],
    [await server.post(`${A}/appeal`, stranger, { effectId: "e29", statement: "Hi" }), 404, /not found/],
    [await server.post(`${A}/appeal?as=customer&viewer=user_x`, auditor, { effectId: "e29", statement: "Hi" }), 403, /another's name/],
    [await server.post(`${A}/appeal`, undefined, { effectId: "e29", statement: "Hi" }), 401, /token/],
  ] as const;
  for (const [{ status, json }, expected, message] of refusals) {
    assert.match(json.error.message, message);
    assert.equal(status, expected, json.error.message);
  }
  assert.equal(await size(), before);
});

test("for a recorded decision, a review records the outcome only", async () => {
  const roles = '{app: {records: true}, clerk: {reviews: true, sees: {"*": {rows: all, fields: all}}}, blind: {reviews: true}}';
  const site = new Site().addDomain(`{domain: shop, open: true, roles: ${roles}}`);
  const [app, clerk, blind] = ["app", "clerk", "blind"].map((role) => site.token("shop", role, role));
  const server = await site.serve();
  const body = { intent: "loan", status: "referred", at: "2026-01-31T09:00:00Z", subject: { entity: "Loan", id: "1", owner: "ann" } };
  const { effectId } = (await server.post("/api/agent/shop/record", app, body)).json;
  const queue = async (token: string) => ids((await server.get("/api/agent/shop/reviews", token)).json);
  assert.deepEqual([await queue(clerk), await queue(blind)], [[effectId], []]);
  const { json } = await server.post("/api/agent/shop/review", clerk, { effectId, outcome: "confirm", reason: "Fine" });
  assertCovers(json.review, { state: "settled", due: "2026-02-28", outcome: "confirm", decision: null });
});

test("in the demo a visitor appeals and reviews, and writes nothing else", async () => {
  const server = await new Site().demo();
  assert.equal((await server.post(`${A}/appeal?as=customer`, undefined, { effectId: "e29", statement: "Please" })).status, 200);
  const { json } = await server.post(`${A}/review?as=support`, undefined, { effectId: "e29", outcome: "confirm", reason: "Yes" });
  assert.equal(json.review.decision.status, "confirmed");
  assert.equal((await server.post(`${A}/erase?as=support`, undefined, { user: "user_x", reason: "No" })).status, 401);
  assert.equal((await server.post(`${A}/links?as=support`, undefined, { role: "support", user: "sam" })).status, 401);
});

test("past the records that it keeps, an audit fetches what a review or a reversal rests on", async () => {
  const { site, server, tokens, appeal, review } = await deals();
  const [first] = readProject("public/demo/deals.proposals.jsonl").split("\n");
  site.importLines("deals", Array.from({ length: 10_000 }, (_, n) => ({ ...JSON.parse(first), id: `f${n}`, role: "auditor" })));
  await appeal("e29");
  const { effectId } = (await review({ effectId: "e29" })).json.review.decision;
  assert.equal((await server.post(`${A}/reverse`, tokens.sue, { effectId, reason: "Too generous" })).status, 200);
  const auditor = site.token("deals", "auditor", "audrey");
  const [, live] = JSON.parse(site.ok("verify", server.url, "--token", auditor, "--json"));
  assertCovers(live, { verdict: "verified", counts: { guided: 1, notChecked: 0 } });
  const file = site.write("all.evidence", (await server.get(`${A}/decisions?format=evidence`, auditor)).bytes);
  assertCovers(JSON.parse(site.ok("verify", file, "--json"))[0], { counts: { guided: 0, notChecked: 2 } });
});
