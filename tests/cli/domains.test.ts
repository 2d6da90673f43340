// The examples of docs/domains.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";
import { blocksOf } from "../harness/manual.ts";

const examples = blocksOf("docs/domains.md", "yaml");

test("each example passes domain check with no warning", () => {
  assert.equal(examples.length, 3);
  for (const source of examples) {
    const site = new Site();
    const { status, stdout, stderr } = site.run("domain", "check", site.write("example.yaml", source));
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stdout + stderr, /warning:/);
  }
});

test("the library lends five books, for 28 days at most", () => {
  const ada = { at: "2026-04-14T09:00:00Z", user: "ada", role: "member" };
  const borrow = (length: number, n: number): Json => ({ ...ada, id: `b${n}`, intent: "borrow", params: { member: "ada", book: "Emma", length } });
  const lines = [{ ...ada, id: "j", intent: "join", params: { name: "Ada" } }, ...[40, 7, 7, 7, 7, 7, 7].map(borrow)];
  const site = new Site().addDomain(examples[0]).importLines("library", lines);
  const { lineage } = JSON.parse(site.ok("decisions", "--domain", "library", "--as", "member", "--viewer", "ada"));
  assert.deepEqual(lineage.map((item: Json) => item.failedCheck), [null, "period", null, null, null, null, null, "five_at_a_time"]);
  assert.deepEqual(lineage[1].account.recourse, ["A loan period of up to 28\u00a0days would have passed."]);
  assert.match(site.ok("state", "--domain", "library"), /"due": ?"2026-04-21"/);
});
