// The reply to a write: made from its own commit, and short if the sender prefers.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Answer, type Json, readProject, readProjectLines, type Server, Site } from "../harness/lineage.ts";

const cases = readProjectLines("tests/scenarios/loans.cases.jsonl");
const A = "/api/agent/invest";
const deposit = (amount: unknown): Json => ({ params: { account: "acc_anna", amount } });

let site: Site, server: Server, anna: string;

before(async () => {
  site = new Site().tell("invest").addDomain(readProject("examples/loans.yaml"));
  [anna, server] = [site.token("invest", "investor", "anna"), await site.serve()];
});

function preferring(prefer: string, path: string, token: string, body: Json): Promise<Answer> {
  return server.send(path, token, { method: "POST", body: JSON.stringify(body), headers: { Prefer: prefer } });
}

/** What a minimal reply keeps of a full one. */
function gist({ effectId, status, failedCheck, values, receipt }: Json): Json {
  return { effectId, status, failedCheck, ...(values && { values }), receipt };
}

test("a minimal reply is a part of the full one, which is what its sender reads later", async () => {
  const token = site.token("loans", "applicant", "ann");
  const statuses = new Set<number>();
  for (const [id, { proposal }] of cases.slice(0, 12).entries()) {
    const [path, body] = ["/api/agent/loans/exec/apply", { id, params: proposal.params }];
    const full = await server.post(path, token, body);
    const minimal = await preferring("return=minimal", path, token, body);
    assert.deepEqual([minimal.status, minimal.json], [full.status, gist(full.json)]);
    assert.deepEqual([minimal, full].map(({ headers }) => headers.get("preference-applied")), ["return=minimal", null]);
    const { receipt, ...item } = full.json;
    assert.deepEqual([item], (await server.get(`/api/agent/loans/decisions?effectId=${item.effectId}`, token)).json.lineage);
    assert.equal(receipt.checkpoint, (await server.get("/tlog/checkpoint")).text);
    statuses.add(full.status);
  }
  assert.ok(statuses.has(200) && statuses.has(409));
});

test("the header is read as RFC 7240 has it", async () => {
  const isMinimal = async (prefer: string) => !("explanation" in (await preferring(prefer, `${A}/exec/deposit`, anna, deposit(1))).json);
  for (const prefer of ['wait=5, Return = "minimal"; x=y', "return=minimal,return=representation"]) assert.ok(await isMinimal(prefer), prefer);
  for (const prefer of ["return=representation, return=minimal", "minimal", "x=return=minimal"]) assert.ok(!(await isMinimal(prefer)), prefer);
});

test("`record` heeds it for one decision and for an array", async () => {
  const olga = site.token("invest", "operations", "olga");
  const one = { id: "once", intent: "review_account", status: "noted", subject: { entity: "Account", id: "acc_anna" } };
  const full = await server.post(`${A}/record`, olga, one);
  assert.equal(full.status, 200, full.text);
  assert.deepEqual((await preferring("return=minimal", `${A}/record`, olga, one)).json, gist(full.json));
  const [stored, refused] = (await preferring("return=minimal", `${A}/record`, olga, [one, {}])).json.results;
  assert.deepEqual([stored, refused.error.class], [gist(full.json), "BadRequest"]);
});

test("a token that has just written is refused as soon as it is revoked", async () => {
  const token = site.token("invest", "investor", "anna");
  const send = async (path: string, body: Json) => (await server.post(`${A}/exec/${path}`, token, body)).status;
  assert.deepEqual([await send("deposit", deposit(1)), await send("deposit?as=auditor", deposit(1)), await send("deposit", deposit(1))], [200, 403, 200]);
  site.ok("token", "revoke", token);
  const size = await server.size();
  assert.deepEqual([await send("deposit", deposit(1)), await send("deposit", deposit(1)), await send("deposit", "{")], [401, 401, 401]);
  assert.equal(await server.size(), size);
});

test("writes that share a commit each get their own answer, and those that fail store nothing", async () => {
  const cash = async () => (await server.get(`${A}/world`, anna)).json.Account.acc_anna.cash;
  const [before, size] = [await cash(), await server.size()];
  const amounts = Array.from({ length: 60 }, (_, n) => (n % 3 === 0 ? "many" : n));
  const answers = await Promise.all(amounts.map((amount) => server.post(`${A}/exec/deposit`, anna, deposit(amount))));
  assert.deepEqual(answers.map(({ status, json }) => json.params?.amount ?? status), amounts.map((amount) => (amount === "many" ? 400 : amount)));
  assert.deepEqual([Math.round((await cash()) - before), await server.size()], [1200, size + 40]);
  site.ok("verify", site.data);
});
