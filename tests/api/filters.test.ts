// The postings that narrow a `where`: they change no answer, spare the reading, tell nothing, and go with an erasure.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { apply, CARDS, join, many, reversal } from "../harness/cards.ts";
import { type Json, readProject, readProjectLines, type Server, Site } from "../harness/lineage.ts";
import { postedUnder } from "../harness/postings.ts";
import { metric } from "../operations/heavy.ts";

/** It sees every row, and no proposer. */
const CLERK = `  clerk: {sees: {Customer: {rows: all, fields: []}, Card: {rows: all, fields: all}, Flag: {rows: all, fields: []}, "*": {rows: all, fields: all}}}\n`;
const API = "/api/agent/cards";
/** Out of the log's order, and some within one second. */
const timeOf = (n: number): string => new Date(Date.UTC(2026, 3, 1) + ((n * 37) % 300) * 3_600_000 + (n % 3) * 400).toISOString();
const oddities: Record<number, Json> = { 7: { amount: 2000 }, 120: { score: 1 }, 200: { amount: 777 }, 290: { amount: 2000, score: 1 } };

let site: Site, server: Server, admin: string;
const tokens: Record<string, string> = {};

before(async () => {
  const applications = many(300, (n) => apply(`a${n}`, n % 100 === 7 ? "ben" : "anna", oddities[n], { at: timeOf(n) }));
  const lines = [join("anna", "Anna"), join("ben", "Ben"), ...applications, reversal("undo", "a150")];
  site = new Site().addDomain(CARDS.replace("  analyst:\n", `${CLERK}  analyst:\n`)).importLines("cards", lines);
  for (const role of ["privacy", "clerk", "analyst", "backend"]) tokens[role] = site.token("cards", role, role);
  [admin, server] = [site.ok("token", "new", "--admin"), await site.serve()];
  const reasons = [{ name: "velocity", text: "Too fast" }, { text: "Owes her landlord" }];
  const subject = { entity: "Payment", id: "p1", owner: "cleo" };
  const recorded = await server.post(`${API}/record`, tokens.backend, { intent: "pay", status: "rejected", subject, reasons });
  assert.equal(recorded.status, 200, recorded.text);
});

/** The entries on every page. */
async function matches(role: string, filter: string, order = "oldest", limit = 500): Promise<number[]> {
  const found: number[] = [];
  for (let after = ""; after !== null; ) {
    const query = new URLSearchParams({ where: filter, order, limit: `${limit}`, after });
    const { status, text, json } = await server.get(`${API}/decisions?${query}`, tokens[role]);
    assert.equal(status, 200, text);
    found.push(...json.lineage.map((item: Json) => item.entryIndex));
    after = json.next;
  }
  return found.toSorted((a, b) => a - b);
}

async function bytesRead(role: string, filter: string): Promise<number> {
  const total = () => metric(server, admin, 'store_read_bytes_total{in="read"}');
  const before = await total();
  await matches(role, filter);
  return (await total()) - before;
}

/** The same test, in a form that nothing narrows. */
const scanned = (filter: string): string => `not (not (${filter}))`;

/** With how many an auditor finds. */
const RARE: [string, number][] = [
  ["row.status = 'rejected'", 4],
  ["'reversed' = row.status", 1],
  ["row.status in ['referred', 'reversed', 'mistyped']", 2],
  ["row.intent = 'join' or row.intentId = 'pay'", 3],
  ["row.failedCheck = 'scored'", 1],
  ["'scored' in row.reasons", 2],
  ["'velocity' in row.reasons or 'Owes her landlord' in row.reasons", 1],
  ["row.proposer.id = 'ben'", 4],
  ["row.proposer = 'ben' and row.intent = 'apply' and row.status = 'confirmed'", 2],
  ["row.isRequest and row.at >= '2026-04-03T00:00:00Z' and row.at < '2026-04-03T05:00:00Z'", 5],
  [`row.at = '${timeOf(1)}'`, 1],
  [`row.at > '${timeOf(1)}' and '${timeOf(74)}' >= row.at`, 1],
  ["row.at < '2026-03-31T23:00'", 3],
  ["row.loggedAt < today - 1 days", 0],
  ["(row.intent = 'apply' and row.status = 'rejected') or (row.proposer = 'ben' and row.intent = 'join')", 4],
];

test("a narrowed filter finds what a scan does, in both orders", async () => {
  for (const [filter, count] of RARE) {
    assert.equal((await matches("privacy", filter)).length, count, filter);
    for (const role of filter.includes("proposer") ? ["privacy", "clerk"] : ["clerk"]) {
      const due = await matches(role, scanned(filter));
      assert.deepEqual([await matches(role, filter, "oldest", 2), await matches(role, filter, "newest", 2)], [due, due], `${role}: ${filter}`);
    }
  }
  // More than one read of postings takes, and an `or` of which only one side narrows.
  for (const filter of ["row.intent = 'apply' and row.status = 'confirmed'", "row.status = 'referred' or row.params.score = 1"]) {
    const due = await matches("privacy", scanned(filter));
    assert.deepEqual([await matches("privacy", filter), await matches("privacy", filter, "newest")], [due, due], filter);
  }
});

test("a filter that matches little reads little", async () => {
  const whole = await bytesRead("privacy", scanned(RARE[0][0]));
  for (const [filter] of RARE) assert.ok((await bytesRead("privacy", filter)) < whole / 5, filter);
  assert.ok((await bytesRead("clerk", RARE[0][0])) < whole / 5);
});

test("the work done for a reader does not follow what they may not see", async () => {
  for (const [role, held, absent] of [["clerk", "row.proposer = 'anna'", "row.proposer = 'nina'"], ["analyst", "row.intent = 'join'", "row.intent = 'none'"]]) {
    assert.deepEqual(await matches(role, held), []);
    const [one, other] = [await bytesRead(role, held), await bytesRead(role, absent)];
    assert.ok(Math.abs(one - other) < one / 20, `${role}: ${one} and ${other}`);
    assert.ok(other > (await bytesRead("privacy", scanned(absent))) / 2, "both read the whole log");
  }
});

test("an erasure takes a recorded reason out of the postings", async () => {
  const posted = () => ["velocity", "Owes her landlord", "scored"].map((reason) => postedUnder(site, "reason", "cards", reason));
  assert.deepEqual(posted(), [1, 1, 2]);
  for (const user of ["cleo", "anna"]) site.ok("erase", "--domain", "cards", "--user", user, "--reason", "Case 1");
  assert.deepEqual(posted(), [0, 0, 2]);
  assert.equal((await matches("privacy", "'scored' in row.reasons")).length, 2);
  site.ok("verify", site.data);
  site.ok("rebuild");
  assert.deepEqual(posted(), [0, 0, 2]);
});

test("a scorecard's factors are found as reasons, until they are erased", async () => {
  const cases = readProjectLines("tests/scenarios/loans.cases.jsonl");
  const loans = new Site().addDomain(readProject("examples/loans.yaml")).importLines("loans", cases.map((one) => one.proposal));
  const [auditor, served] = [loans.token("loans", "auditor", "audrey"), await loans.serve()];
  const found = async (where: string) => (await served.get(`/api/agent/loans/decisions?${new URLSearchParams({ where, limit: "500" })}`, auditor)).json.lineage.length;
  const giving = (reason: string): Json[] => cases.filter((one) => one.expected.reasons.includes(reason));
  for (const reason of new Set<string>(cases.flatMap((one) => one.expected.reasons))) {
    const filter = `'${reason}' in row.reasons`;
    assert.equal(await found(filter), await found(scanned(filter)), reason);
  }
  const { length } = giving("late_payments");
  loans.ok("erase", "--domain", "loans", "--user", giving("late_payments")[0].proposal.user, "--reason", "Case 1");
  assert.deepEqual([postedUnder(loans, "reason", "loans", "late_payments"), await found("'late_payments' in row.reasons")], [length - 1, length - 1]);
  loans.ok("verify", loans.data, "--json");
  await served.stop();
});
