// The example of docs/attempts.md, on a store.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";
import { documented } from "../harness/manual.ts";

test("refused attempts count, through a restart, a review, a reversal, an erasure and an audit", async () => {
  const site = new Site();
  assert.equal(site.run("domain", "add", site.write("cards.yaml", documented("docs/attempts.md", "domain: cards"))).stderr, "");
  const [ann, bob, uma] = [site.token("cards", "applicant", "ann"), site.token("cards", "applicant", "bob"), site.token("cards", "underwriter", "uma")];
  let server = await site.serve();
  const post = async (path: string, token: string, body: Json): Promise<Json> => {
    const { status, json, text } = await server.post(`/api/agent/cards/${path}`, token, body);
    assert.ok(status < 300 || json.status === "rejected", text);
    return json;
  };
  const apply = (token: string, income: number): Promise<Json> => post("exec/apply", token, { params: { income } });
  const decisions = (): Json[] => JSON.parse(site.ok("decisions", "--domain", "cards")).lineage.filter((item: Json) => item.kind === "decision");

  const first = [await apply(ann, 900), await apply(ann, 2000), await apply(ann, 900)];
  assert.deepEqual(first.map((reply) => reply.status), ["referred", "confirmed", "referred"]);
  await server.stop();
  server = await site.serve();
  assert.equal((await apply(ann, 2000)).failedCheck, "three_in_30_days");
  assert.equal((await apply(bob, 2000)).status, "confirmed");

  await post("review", uma, { effectId: first[2].effectId, outcome: "confirm", reason: "A guarantor" });
  const outcome = decisions().find((item) => item.concerns === first[2].effectId);
  assert.deepEqual([outcome.status, outcome.rows.map((row: Json) => row.entity)], ["confirmed", ["Card"]]);

  assert.equal((await post("reverse", uma, { effectId: first[1].effectId, reason: "A mistake" })).status, "confirmed");
  await post("erase", uma, { user: "ann", reason: "She asked" });
  assert.equal((await apply(ann, 2000)).failedCheck, "three_in_30_days");
  await server.stop();
  assert.deepEqual(decisions().find((item) => item.effectId === first[0].effectId).params, { income: { erased: true } });
  site.ok("verify", site.data);
});
