// `where`, `sample`, `size`, `attempts` and the domain `global`.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Server, Site } from "../harness/lineage.ts";

let site: Site, server: Server, auditor: string;
const ask = (query: Record<string, string>, token = auditor, domain = "invest") =>
  server.get(`/api/document/${domain}/decisions?${new URLSearchParams(query)}`, token);
const ids = async (...args: Parameters<typeof ask>) => (await ask(...args)).json.lineage.map((item) => item.effectId);

before(async () => {
  // Berlin's 25 October 2026 has 25 hours.
  const times = ["24T21:59:59", "24T22:00:00", "25T22:59:59", "25T23:00:00"];
  const line = (time: string, n: number) => ({
    id: `t${n}`, at: `2026-10-${time}Z`, user: "ben", role: "investor", intent: "deposit", params: { account: "acc_ben", amount: 1 },
  });
  site = new Site().tell("invest", "deals").importLines("invest", times.map(line));
  auditor = site.token("invest", "auditor", "audrey", "--domain", "deals");
  server = await site.serve();
});

test("a filter selects, pages and names its own mistakes", async () => {
  assert.deepEqual(await ids({ where: "row.failedCheck = 'maxAmount' and row.params.amount > 420" }), ["e13"]);
  assert.deepEqual(await ids({ where: "row.status = 'reversed'", limit: "2", order: "newest" }), ["e26", "e28"]);
  assert.match((await ask({ where: "row.staus = 'x'" })).json.error.message, /character 5.*did you mean `status`/);
  const byVerb = JSON.parse(site.ok("decisions", "--domain", "invest", "--where", "row.proposer.id = 'bot_2'"));
  assert.deepEqual(byVerb.lineage.map((item) => item.effectId), ["e26", "e27"]);
});

test("a filter cannot test what its reader is not shown", async () => {
  const anna = site.token("invest", "investor", "anna");
  for (const probe of ["row.params.score > 80", "row.proposer = 'olga'", "len(row.params.note) > 0"]) {
    assert.notDeepEqual(await ids({ where: probe }), []);
    const answers = await Promise.all([probe, `not (${probe})`].map((where) => ids({ where }, anna)));
    assert.deepEqual(answers.flat().filter((id) => ["e15", "e7"].includes(id)), [], probe);
  }
});

test("a day is the domain's, across a clock change", async () => {
  assert.deepEqual(await ids({ where: "row.at >= '2026-10-25' and row.at < '2026-10-26'" }), ["t1", "t2"]);
});

test("a seed repeats its sample", async () => {
  const [first, again, other] = await Promise.all(["a", "a", "b"].map((seed) => ids({ sample: "8", seed })));
  assert.deepEqual([first.length, again], [8, first]);
  assert.notDeepEqual(other, first);
});

test("size shows the log as it was", async () => {
  const { lineage, currentState } = (await ask({ entity: "Account", id: "acc_ben", size: "27" })).json;
  assert.deepEqual([lineage.at(-1).effectId, lineage.at(-1).status, currentState.cash], ["e26", "confirmed", 200]);
});

test("attempts are for auditors", async () => {
  const query = { entity: "Account", id: "acc_anna", attempts: "true" };
  assert.deepEqual((await ids(query)).slice(-3), ["e31", "e32", "e34"]);
  assert.equal((await ask(query, site.token("invest", "investor", "anna"))).status, 403);
});

test("global spans the token's domains, and no others", async () => {
  const domains = async (token: string) => {
    const found = [];
    for (let after = ""; after !== null; ) {
      const page = (await ask({ limit: "25", after }, token, "global")).json;
      found.push(...page.lineage.map((item) => item.domain));
      after = page.next;
    }
    return [found.filter((name) => name === "invest").length, found.filter((name) => name === "deals").length];
  };
  assert.deepEqual(await domains(auditor), [38, 31]);
  assert.deepEqual(await domains(site.token("deals", "auditor", "dee")), [0, 31]);
});
