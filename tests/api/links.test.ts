// Links: who may make one, what it reaches, and its end.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Json, readProject, ROOT, type Server, Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const A = "/api/agent/deals";
const CUSTOMER = { role: "customer", user: "user_x" };
let site: Site, server: Server, backend: string;
const make = (body: Json, token = backend) => server.post(`${A}/links`, token, { ...CUSTOMER, ...body });
const read = (query: string, token?: string) => server.get(`${A}/decisions?${query}`, token);
const fragment = (url: string) => new URLSearchParams(new URL(url).hash.slice(1));

before(async () => {
  site = new Site().addDomain(readProject("public/demo/deals.yaml").replace("\nroles:\n", "\nroles:\n  shop: {actsFor: [customer, support]}\n"));
  site.ok("import", "proposals", `${ROOT}/public/demo/deals.proposals.jsonl`, "--domain", "deals");
  backend = site.token("deals", "shop", "backend");
  server = await site.serve("--public-url", "https://why.example/");
});

test("a link to a decision pins the key and the latest record, and reaches nothing else", async () => {
  const { token, url } = (await make({ effectId: "e29" })).json;
  assert.equal(url.split("#")[0], "https://why.example/e/deals/e29");
  const [decision] = (await read("effectId=e29", token)).json.lineage;
  assert.deepEqual(Object.fromEntries(fragment(url)), { token, key: site.key(), receipt: decision.record });
  for (const query of ["effectId=e19", "entity=Deal&id=42"]) assert.equal((await read(query, token)).status, 404);
  assert.deepEqual((await read("", token)).json.lineage.map((item: Json) => item.effectId), ["e29"]);
  assert.deepEqual((await server.get(`${A}/world`, token)).json.Deal, {});
  assert.equal((await server.post(`${A}/appeal`, token, { effectId: "e19", statement: "This too" })).status, 404);
  const appeal = await server.post(`${A}/appeal`, token, { effectId: "e29", statement: "I was away" });
  assert.equal(fragment((await make({ effectId: "e29" })).json.url).get("receipt"), appeal.json.receipt.record);
});

test("a link to a row reaches its lineage only", async () => {
  const { token, url } = (await make({ entity: "Deal", id: 42 })).json;
  assert.equal(url.split("#")[0], "https://why.example/d/deals/Deal/deal_42");
  const { lineage } = (await read("entity=Deal&id=deal_42", token)).json;
  assert.equal(fragment(url).get("receipt"), lineage.at(-1).record);
  assert.equal((await read("entity=Deal&id=deal_43", token)).status, 404);
});

test("a link can only read and appeal, whatever its role", async () => {
  const { token } = (await make({ role: "support", user: "sam" })).json;
  const writes = {
    "exec/score_deal": { params: { deal: "deal_42", score: 1 } },
    reverse: { effectId: "e31", reason: "No" },
    review: { effectId: "e17", outcome: "reject", reason: "No" },
    erase: { user: "user_x", reason: "No" },
    links: { role: "support", user: "sam" },
  };
  for (const [route, body] of Object.entries(writes)) assert.equal((await server.post(`${A}/${route}`, token, body)).status, 403, route);
});

test("only a link travels in a query", async () => {
  const { token } = (await make({})).json;
  assert.equal((await read(`effectId=e29&access_token=${token}`)).status, 200);
  assert.equal((await read(`effectId=e29&access_token=${site.token("deals", "customer", "user_x")}`)).status, 401);
});

test("a link is for the caller, or for a role that the caller acts for", async () => {
  const own = site.token("deals", "customer", "user_x", "--expires-in", "1h");
  assert.ok(Date.parse((await make({}, own)).json.expiresAt) <= Date.now() + 3_600_000);
  assert.equal((await make({ user: "user_y" }, own)).status, 403);
  assert.equal((await make({ role: "auditor" })).status, 403);
  assert.equal((await make({}, site.token("deals", "auditor", "audrey"))).status, 403);
  assert.equal((await make({ user: "user_y", effectId: "e29" })).text, (await make({ effectId: "nothing" })).text);
  for (const bad of [{ expiresIn: 0 }, { expiresIn: 1e9 }, { expiresIn: "soon" }, { entity: "Deal" }, { user: "" }, { efectId: "e29" }]) {
    assert.equal((await make(bad)).status, 400, JSON.stringify(bad));
  }
});

test("a link expires", async () => {
  const { token, expiresAt } = (await make({ expiresIn: 1 })).json;
  await until(() => Date.now() > Date.parse(expiresAt));
  const { status, json } = await read("effectId=e29", token);
  assert.deepEqual([status, json.error.class], [401, "SessionExpired"]);
});

test("a token's links outlive it, unless they are revoked with it", async () => {
  const [leaked, other] = [site.token("deals", "shop", "leaked"), (await make({})).json.token];
  const { token } = (await make({}, leaked)).json;
  site.ok("token", "revoke", leaked);
  assert.equal((await read("", token)).status, 200);
  site.ok("token", "revoke", leaked, "--links");
  assert.deepEqual([(await read("", token)).status, (await read("", other)).status], [401, 200]);
});
