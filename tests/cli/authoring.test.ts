// `domain init`, `test` and `convert`, as docs/authoring.md and docs/dmn.md give them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Json, readProject, Site } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";

const parking = documented("docs/authoring.md", "domain: parking");

function testing(source: string, ...flags: string[]): ReturnType<Site["run"]> {
  const site = new Site();
  site.write("rules.yaml", source);
  return site.run("domain", "test", "rules.yaml", ...flags);
}

test("the starter file passes its own tests, with no warning", () => {
  const site = new Site();
  assert.match(shell(site, documented("docs/authoring.md", "domain init")), /^2 passed, 0 failed\.$/m);
  assert.equal(site.run("domain", "check", "shop.yaml").stderr, "");
});

test("a passing run names what no test reached", () => {
  const { status, stdout } = testing(parking);
  assert.deepEqual([status, stdout], [0, documented("docs/authoring.md", "No test reached")]);
});

test("a failure gives its line, what was expected and what came", () => {
  const wrong = parking.replace("fee: 7.50", "fee: 12");
  const { status, stdout } = testing(wrong);
  assert.equal(status, 1);
  assert.match(stdout, /A car gets one ticket: expected the value `fee` to be 12, but got 7\.5\n +--> rules\.yaml:26:/);
  const report = JSON.parse(testing(wrong, "--json").stdout);
  assert.deepEqual([report.passed, report.failed, report.failures[0].position[0]], [0, 1, 26]);
  assert.deepEqual(report.unreached, [{ kind: "row", table: "tariff", row: 3 }]);
});

test("a file with no tests does not pass", () => {
  const { status, stderr } = testing(parking.split("tests:")[0]);
  assert.equal(status, 1);
  assert.match(stderr, /parking has no tests/);
});

test("a test has the day of the domain's zone, and runs rules that are not yet in force", () => {
  const source = `{domain: d, edition: 2, timezone: Asia/Tokyo, effective: "2099-01-01T00:00:00Z", roles: {r: {can: [i]}}, intents: {i: {values: {day: date(now)}}},
    tests: [{propose: {intent: i, at: "2026-02-28T15:00:00Z"}, expect: {values: {day: 2026-03-01}}}]}`;
  assert.equal(testing(source).status, 0);
});

test("tests are not logged", () => {
  const site = new Site().addDomain(parking);
  assert.match(site.ok("domain", "add", site.write("untested.yaml", parking.split("tests:")[0])), /is unchanged/);
});

test("a log moves a domain from edition 1 to 2, and still verifies", async () => {
  const first = `domain: desk
entities: {Seat: {fields: {holder: text}}}
roles: {guest: {can: [book]}, auditor: {audits: true}}
intents:
  book:
    conditions: [{name: free, check: count(s for s in Seat where s.holder = me.id) < 2}]
    effects: [{add: Seat, set: {holder: me.id}}]
`;
  const second = `edition: 2\n${first}    values: {held: count(s for s in Seat where s.holder = me.id)}\n`;
  const book = (id: string): Json => ({ id, at: "2026-04-14T09:00:00Z", user: "ann", role: "guest", intent: "book", params: {} });
  const site = new Site().addDomain(first).importLines("desk", [book("a")]).addDomain(second).importLines("desk", [book("b"), book("c")]);
  const { lineage } = JSON.parse(site.ok("decisions", "--domain", "desk"));
  assert.deepEqual(lineage.map((item: Json) => [item.status, item.values?.held]), [["confirmed", undefined], ["confirmed", 1], ["rejected", 2]]);
  site.ok("verify", site.data);
});

test("a converted model is logged, and decides over HTTP", async () => {
  const site = new Site();
  site.write("fees.dmn", readProject("server/intake/tests/dmn/models/drools.dmn"));
  shell(site, documented("docs/dmn.md", "domain convert"));
  assert.match(readFileSync(join(site.folder, "fees.yaml"), "utf8"), /\["'film'", 1\] +# Für Filme gilt mehr/);
  assert.equal(site.run("domain", "check", "fees.yaml").stderr.match(/no guard|optional/), null);
  const token = site.token("fees", "caller", "desk");
  const server = await site.serve();
  const { json } = await server.post("/api/agent/fees/exec/decide", token, { params: { "Loan.Days Late": 12, "Loan.Medium": "film" } });
  assert.deepEqual([json.status, json.values.Fee, json.values["Is the card blocked?"]], ["confirmed", { Amount: 12, "Pay by": null }, "Yes"]);
  await server.stop();
});

test("a refused model prints nothing, and names the file, the element and the construct", () => {
  const site = new Site();
  site.write("fees.dmn", readProject("server/intake/tests/dmn/models/drools.dmn").replace("Loan.Days Late *", "for x in [1] return"));
  const { status, stdout, stderr } = site.run("domain", "convert", "fees.dmn", "--domain", "fees");
  assert.deepEqual([status, stdout], [1, ""]);
  assert.ok(stderr.includes(documented("docs/dmn.md", "cannot be translated")), stderr);
  assert.match(site.run("domain", "convert", "fees.dmn", "--domain", "Fees").stderr, /"Fees" cannot name a domain/);
});
