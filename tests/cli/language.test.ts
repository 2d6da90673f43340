// The examples of docs/expressions.md and docs/tables.md, and edition 2 through the verbs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";
import { blocksOf } from "../harness/manual.ts";

const [rentals] = blocksOf("docs/expressions.md", "yaml");
const [shipping] = blocksOf("docs/tables.md", "yaml");
const [tariff] = blocksOf("docs/tables.md", "csv");
const shippingFromCsv = shipping.replace(/rows:\n(?: +- .*\n)+/, "rows: tariff.csv\n");

function check(source: string, site = new Site()): { status: number | null; stderr: string } {
  return site.run("domain", "check", site.write("example.yaml", source));
}

function decisions(site: Site, domain: string, ...more: string[]): Json[] {
  return JSON.parse(site.ok("decisions", "--domain", domain, "--as", "clerk", "--viewer", "kim", ...more)).lineage;
}

test("the examples pass domain check with no warning", () => {
  for (const source of [rentals, shipping]) assert.deepEqual([check(source).status, check(source).stderr], [0, ""]);
});

test("rows from CSV are logged, and decide once the file is gone", () => {
  const site = new Site();
  site.write("tariff.csv", Buffer.from(`\ufeff${tariff.replaceAll("\n", "\r\n")}`, "utf16le"));
  site.ok("domain", "add", site.write("shipping.yaml", shippingFromCsv));
  assert.match(site.ok("domain", "add", site.write("inline.yaml", shipping)), /unchanged/);
  site.write("tariff.csv", "");
  const send = (zone: string, weight: number): Json => ({ id: zone, at: "2026-04-14T09:00:00Z", user: "kim", role: "clerk", intent: "send", params: { zone, weight } });
  site.importLines("shipping", [send("AT", 2.5), send("ES", 31)]);
  assert.deepEqual(decisions(site, "shipping").map((item) => item.failedCheck), [null, "within_a_week"]);
  assert.match(site.ok("state", "--domain", "shipping"), /"price": ?9\.9/);
});

test("a fault in a CSV file is quoted from that file", () => {
  const site = new Site();
  assert.match(check(shippingFromCsv, site).stderr, /cannot read "tariff.csv"/);
  site.write("tariff.csv", tariff.replace("(2..30]", "(2..3O]"));
  const { status, stderr } = check(shippingFromCsv, site);
  assert.notEqual(status, 0);
  assert.match(stderr, /tariff\.csv:3:10\n.*\n3 \| "DE, AT",\(2\.\.3O\]/);
});

test("the overlap and the gap are reported as the manual prints them", () => {
  const { status, stderr } = check(shipping.replace("(2..30]", "[2..30]").replace(/ +default:.*\n/, ""));
  assert.equal(status, 0);
  for (const line of blocksOf("docs/tables.md", "text")[0].trim().split("\n")) assert.ok(stderr.includes(line), stderr);
  assert.match(stderr, /# lineage: allow gap/);
});

test("days added to today are warned of only where the clocks change", () => {
  const file = (zone: string): string => `{domain: d, timezone: ${zone}, intents: {i: {conditions: [{name: c, check: now < today + 14 days}]}}}`;
  assert.match(check(file("Europe/Berlin")).stderr, /an hour off when the clocks change in Europe\/Berlin/);
  assert.equal(check(file("Asia/Tokyo")).stderr, "");
});

test("dates are imported as written, decided in the domain's zone, filtered and told", () => {
  const site = new Site().addDomain(rentals);
  const rows = ["id;at;born;starts", "r1;2026-01-30T22:30:00Z;31.01.2005;31.01.2026", "r2;2026-01-30T23:30:00Z;01.02.2005;31.01.2026"];
  const fixed = { intent: "'rent'", role: "'clerk'", user: "'kim'", "params.country": "'es'", "params.Licence Number": "' B1234567'", "params.months": "1", "params.price": "99.9" };
  const maps = Object.entries({ ...fixed, id: "id", at: "at", "params.born": "born", "params.starts": "starts" }).flatMap(([field, value]) => ["--map", `${field}=${value}`]);
  site.ok("import", "csv", site.write("rentals.csv", rows.join("\r\n")), "--domain", "rentals", "--decide", "--date-format", "%d.%m.%Y", ...maps);
  const [confirmed, refused] = decisions(site, "rentals");
  assert.deepEqual([confirmed.status, confirmed.params.born], ["confirmed", "2005-01-31"]);
  assert.match(site.ok("state", "--domain", "rentals"), /"ends": ?"2026-02-28",\s*"deposit": ?14\.99/);
  // It is already 31 January in Madrid.
  assert.deepEqual(refused.account.failed.map((failed: Json) => failed.name), ["of_age", "in_advance"]);
  assert.equal(refused.account.failed[1].reason, "The starts (31 January 2026) is no later than the date of the decision (31 January 2026).");
  const found = decisions(site, "rentals", "--where", "row.params.born > 2005-01-31 and row.params.starts < date(now)");
  assert.deepEqual(found.map((item) => item.effectId), [refused.effectId]);
});
