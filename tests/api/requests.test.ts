// No part of a request is passed over: it is used, or the request is refused.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Answer, type Server, Site } from "../harness/lineage.ts";

const A = "/api/agent/deals";
let site: Site, server: Server, auditor: string, customer: string, support: string;

function refused(answer: Answer, words: RegExp, status = 400): void {
  assert.match(answer.json.error?.message ?? answer.text, words);
  assert.equal(answer.status, status);
}

before(async () => {
  site = new Site().tell("deals");
  [auditor, customer, support] = [["auditor", "audrey"], ["customer", "user_x"], ["support", "sam"]].map(([role, user]) => site.token("deals", role, user));
  server = await site.serve("--allow-origin", "https://Shop.example/");
});

test("a misspelt parameter is refused with the nearest name", async () => {
  const routes = ["/api/sealed/deals?", `${A}/decisions?`, `${A}/decisions?format=csv&`, `${A}/decisions/stream?`, "/api/agent/global/decisions?"];
  for (const route of routes) refused(await server.get(`${route}wher=false`, auditor), /no parameter "wher" here \(did you mean `where`/);
});

test("so is one that only another route takes", async () => {
  for (const path of ["world?size=3", "world?withoutEffect=e5", "reviews?order=newest", "decisions/stream?format=csv"]) {
    refused(await server.get(`${A}/${path}`, auditor), /there is no parameter/);
  }
});

test("a write with `dryRun` in its query is refused, and writes nothing", async () => {
  const size = await server.size();
  refused(await server.post(`${A}/erase?dryRun=true`, support, { user: "user_x", reason: "case 1" }), /"dryRun" here \(this route reads its body/);
  refused(await server.post(`${A}/reverse?dryRun=true`, support, { effectId: "e5", reason: "no" }), /"dryRun"/);
  const finding = { ref: (await server.get("/v1/head")).text, source: "bank", finding: "paid", result: "confirmed" };
  refused(await server.post("/v1/confirmations?dryRun=true", site.ok("token", "new", "--admin"), finding), /"dryRun"/);
  assert.equal(await server.size(), size);
});

test("a write may name the token's own role, and no other", async () => {
  const publish = (query: string, token = customer) => server.post(`${A}/exec/publish_task?${query}`, token, { params: { taskId: "t1", title: "Paint", budget: 5 } });
  for (const query of ["as=support", "viewer=sam"]) refused(await publish(query), /writes as its own role/, 403);
  refused(await publish("as=customer", auditor), /writes as its own role/, 403);
  assert.equal((await publish("as=customer&viewer=user_x")).status, 200);
});

test("a query that is ambiguous, or would give more than it asks for, is refused", async () => {
  for (const [query, words] of Object.entries({
    "effectId=": /`effectId` is empty/,
    "entity=&id=": /`entity` is empty/,
    "effectId=e7&as=": /`as` is empty/,
    "effectId=e7&effectId=e5": /given twice/,
    "viewer=user_x": /`viewer` needs `as`/,
    "attempts=no": /one of: true, false/,
    "seed=7": /needs `sample`/,
    "sample=3&after=9": /no pages/,
  })) refused(await server.get(`${A}/decisions?${query}`, auditor), words);
});

test("`attempts` reads as Python writes it", async () => {
  await server.post(`${A}/exec/cancel_deal`, site.token("deals", "customer", "stranger"), { params: { deal: "deal_42" } });
  const count = async (more: string) => (await server.get(`${A}/decisions?entity=Deal&id=42${more}`, auditor)).json.lineage.length;
  const plain = await count("");
  assert.equal(await count("&attempts=False"), plain);
  assert.ok((await count("&attempts=True")) > plain);
  assert.equal(await count("&attempts"), await count("&attempts=True"));
});

test("an array is not taken for a body's fields", async () => {
  refused(await server.post(`${A}/reverse`, support, ["e5", "no", null, null, false]), /not an array/);
});

test("a key that the JSON parser keeps for itself is refused, however it is spelt", async () => {
  for (const key of ["$serde_json::private::Number", "\\u0024serde_json::private::RawValu\\u0065"]) {
    const body = `{"params": {"taskId": "t9", "title": "Paint", "budget": { "${key}": "12"}}}`;
    refused(await server.send(`${A}/exec/publish_task`, customer, { method: "POST", body }), /is reserved/);
  }
});

test("a record whose two owners differ is refused", async () => {
  site.addDomain("domain: loans\nentities: {Loan: {owner: [holder], fields: {holder: text}}}\nroles: {app: {records: true}}\n");
  const app = site.token("loans", "app", "backend");
  const record = (holder: unknown) => server.post("/api/agent/loans/record", app, { intent: "lend", status: "noted", subject: { entity: "Loan", id: 1, owner: 7, set: { holder } } });
  refused(await record("8"), /`subject.set.holder` differs from `subject.owner`/);
  assert.equal((await record("7")).status, 200);
});

test("a page of an allowed origin can read where the state goes on", async () => {
  const { headers } = await server.send(`${A}/world?limit=1`, auditor, { headers: { Origin: "https://shop.example" } });
  assert.equal(headers.get("access-control-allow-origin"), "https://shop.example");
  assert.match(headers.get("access-control-expose-headers") ?? "", /lineage-next/);
});
