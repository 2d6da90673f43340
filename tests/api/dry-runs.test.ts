// `dryRun` on `exec`, and the verb `exec`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, readProject, Site } from "../harness/lineage.ts";

const policy = readProject("examples/loans.yaml").replace("  backend:", "  preview: {actsFor: [applicant], dryRuns: true}\n  strict: {audits: true}\n  backend:");
const site = new Site().addDomain(policy);
const server = await site.serve();
const token = (role: string, ...more: string[]): string => site.token("loans", role, role === "applicant" ? "ana" : "sam", ...more);
const preview = token("preview");
const proposer = { id: "ana", role: "applicant" };
const good = { born: "1990-01-01", employedSince: "2015-01-01", country: "ES", postcode: "28013", income: 2000, amount: 5000, months: 24, utilisation: 0.4, latePayments: 0 };
const exec = (sender: string | undefined, body: Json) => server.post("/api/agent/loans/exec/apply", sender, body);

/** Without what differs between any two decisions. The row that a decision adds is named after it. */
function comparable({ effectId: _id, entryIndex: _entry, record: _record, receipt: _receipt, dryRun: _dry, at: _at, loggedAt: _logged, ...rest }: Json): Json {
  return JSON.parse(JSON.stringify(rest).replaceAll(/\be\d+_[0-9a-f]{8}\b/g, "ID"));
}

test("a dry run is answered as the real one then is, with no receipt, and logs nothing", async () => {
  for (const [status, change] of [[200, {}], [409, { amount: 20000 }], [409, { latePayments: 5 }], [202, { utilisation: null }]] as const) {
    const [size, body] = [await server.size(), { params: { ...good, ...change }, proposer, id: JSON.stringify(change) }];
    const dry = await exec(preview, { ...body, dryRun: true });
    assert.equal(dry.status, status, dry.text);
    assert.deepEqual([dry.json.dryRun, dry.json.effectId, dry.json.record, "receipt" in dry.json], [true, null, null, false]);
    assert.deepEqual(dry.json.values.points, { withheld: true });
    assert.equal(await server.size(), size);
    const real = await exec(preview, body);
    assert.equal(real.json.receipt.entryIndex, size);
    assert.deepEqual(comparable(dry.json), comparable(real.json));
  }
});

test("it needs a right of its own, and an auditor who has it may try as any role", async () => {
  const [size, body] = [await server.size(), { params: good, proposer, dryRun: true }];
  for (const role of ["applicant", "backend", "underwriter", "strict"]) {
    const refused = await exec(token(role), body);
    assert.deepEqual([refused.status, refused.json.error.message], [403, `the role ${role} may not make a dry run; it needs \`dryRuns: true\``]);
  }
  assert.equal((await exec(undefined, body)).status, 401);
  assert.equal((await exec(preview, { ...body, proposer: { id: "u", role: "underwriter" } })).status, 403);
  assert.equal((await exec(token("auditor"), body)).status, 200);
  assert.equal((await exec(token("auditor"), { ...body, dryRun: false })).status, 403);
  assert.match((await exec(preview, { ...body, params: { ...good, amount: "a lot" } })).json.error.message, /`amount`: expected a number/);
  assert.equal(await server.size(), size);
});

test("the verb tries or logs a proposal, on a folder or a server", async () => {
  const run = (params: Json, ...more: string[]) => site.run("exec", "apply", "--domain", "loans", "--params", JSON.stringify(params), ...more);
  const [size, as, remote] = [await server.size(), ["--role", "applicant", "--user", "ana"], ["--addr", server.url, "--token", preview]];
  for (const place of [[], remote]) {
    assert.match(run({ ...good, country: "PT" }, ...as, ...place, "--dry-run").stdout, /refused[^]*do not lend in your country[^]*nothing was logged/);
    const { values, dryRun, receipt } = JSON.parse(run(good, ...as, ...place, "--dry-run", "--json").stdout);
    assert.deepEqual([values.points, dryRun, receipt], [{ withheld: true }, true, undefined]);
  }
  assert.match(run(good, "--dry-run").stderr, /--role and --user/);
  assert.match(run(good, "--addr", server.url, "--token", token("applicant"), "--dry-run").stderr, /may not make a dry run/);
  assert.match(site.run("exec", "apply", "--domain", "loans", "--params", "{amount: 1}", ...as).stderr, /--params/);
  assert.equal(await server.size(), size);
  for (const place of [[], remote]) assert.match(run(good, ...as, ...place).stdout, /confirmed[^]*Logged as e\d+_/);
  assert.equal(await server.size(), size + 2);
});
