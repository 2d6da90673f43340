// Counts and reports over more decisions than one page holds, and the filter that lists what each figure counts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, CARDS, cards, join, line, many, reversal } from "../harness/cards.ts";
import { type Json, Site } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { pdftotext } from "../harness/pdf.ts";
import { Stream } from "../harness/stream.ts";
import { until } from "../harness/wait.ts";

const API = "/api/agent/cards";
const LATE = { at: "2026-04-15T01:00:00Z" };
const site = cards([
  ...many(30, (n) => join(`u${n}`, `Name ${n}`, { region: n < 15 ? "north" : "south" })),
  ...many(1000, (n) => apply(`a${n}`, `u${n % 30}`, { sex: n % 2 ? "f" : "m" })),
  line("moved", "u0", "move", { customer: "c-u0", region: "south" }),
  // All fail `modest` first, and half of them `scored` too.
  ...many(40, (n) => apply(`r${n}`, `u${n % 30}`, { amount: 2000, score: n < 20 ? 700 : 500, sex: "f" }, LATE)),
  apply("referred", "u1", { amount: 777 }, LATE),
  reversal("undo", "a999"),
]);
const server = await site.serve();
const token = (role: string, user: string) => site.token("cards", role, user);
const [privacy, support, backend] = [token("privacy", "pia"), token("support", "sam"), token("backend", "app")];
for (const [n, outcome] of ["confirm", "reject", "reject", undefined].entries()) {
  await server.post(`${API}/appeal`, token("customer", `u${n}`), { effectId: `r${n}`, statement: "Please" });
  if (outcome) await server.post(`${API}/review`, support, { effectId: `r${n}`, outcome, reason: "Seen" });
}
const screen = (n: number, status: string, more: Json) => ({ intent: "screen", status, subject: { entity: "Check", id: `k${n}`, owner: `o${n}` }, ...more });
await server.post(`${API}/record`, backend, [
  screen(0, "rejected", { model: "risk-1", ruleVersion: 7, params: { total: 450, card: { country: "FR" } }, reasons: [{ name: "velocity", text: "Too fast" }, { text: "It's odd" }] }),
  screen(1, "rejected", { model: "risk-2", params: { total: "90", tags: ["new"] }, reasons: [{ name: "velocity", text: "Too fast" }] }),
  screen(2, "confirmed", { model: "risk-2", automated: "assisted", params: { total: "many", rush: true } }),
]);

async function outcomes(where = "", reader = privacy): Promise<Json> {
  const answer = await server.get(`${API}/outcomes?${new URLSearchParams({ where })}`, reader);
  assert.equal(answer.status, 200, answer.text);
  return answer.json;
}
/** Of the records from the first refusal on. */
async function matching(where: string, reader = privacy): Promise<Json[]> {
  const answer = await server.get(`${API}/decisions?${new URLSearchParams({ where, after: "1031" })}`, reader);
  assert.equal(answer.json.next, null, answer.text);
  return answer.json.lineage;
}
const total = (counts: Json): number => Object.values<number>(counts).reduce((sum, count) => sum + count);
const totals = (breakdown: Json) => breakdown.shares.map((share: Json) => [share.name, total(share.counts)]);
const all = await outcomes();

test("each request counts once, by its first decision, under every reason", () => {
  assert.deepEqual(all.counts, { confirmed: 1031, rejected: 42, referred: 1, reversed: 1, noted: 0 });
  assert.deepEqual(totals(all.reasons), [["modest", 40], ["scored", 20], ["velocity", 2], ["It's odd", 1], ["routine", 1]]);
  assert.deepEqual(totals(all.intents), [["apply", 1041], ["join", 30], ["screen", 3], ["move", 1]]);
  assert.deepEqual([totals(all.models), totals(all.ruleVersions), total(all.rules.shares[0].counts)], [[["risk-2", 2], ["risk-1", 1]], [["7", 1]], 1072]);
  assert.deepEqual(all.days.slice(0, 2).map((it: Json) => [it.day, total(it.counts)]), [["2026-04-14", 1031], ["2026-04-15", 41]]);
  const { secondsToAnswer, ...appeals } = all.appeals;
  assert.deepEqual([appeals, all.referrals.open], [{ open: 1, overturned: 1, upheld: 2, overturnRate: 0.3333 }, 1]);
  assert.ok(secondsToAnswer.longest < 60);
});

test("a referral's time to answer runs from its decision", async () => {
  const { at } = (await server.post(`${API}/review`, support, { effectId: "referred", outcome: "confirm", reason: "Fine" })).json;
  const { referrals, counts } = await outcomes("row.params.amount = 777");
  assert.deepEqual([referrals.overturned, total(counts)], [1, 1]);
  assert.equal(referrals.secondsToAnswer.median, Math.floor((Date.parse(at) - Date.parse(LATE.at)) / 1000));
  assert.deepEqual((await server.get(`${API}/outcomes?size=${all.size}`, privacy)).json, all);
});

test("a decision that is overturned with no appeal stays out of the appeals' rate", async () => {
  site.addDomain(`edition: 2\n${CARDS.replace("reviews: true", "reviews: true\n    overturns: true")}`);
  assert.equal((await server.post(`${API}/review`, support, { effectId: "r9", outcome: "confirm", reason: "Ours", overturn: true })).status, 200);
  const { appeals, reviewedUnasked } = await outcomes();
  assert.deepEqual([appeals, reviewedUnasked], [all.appeals, 1]);
});

test("each figure's `where` lists the decisions behind it", async () => {
  const late = await outcomes("row.at >= '2026-04-15T00:00:00Z'");
  const shares = ["reasons", "intents", "rules", "models", "ruleVersions"].flatMap((name) => late[name].shares);
  for (const share of shares) assert.equal((await matching(share.where)).length, total(share.counts), share.where);
  for (const group of late.groups.flatMap((it: Json) => it.groups)) assert.equal((await matching(group.where)).length, group.decisions, group.where);
  assert.deepEqual((await matching("row.review = 'upheld'")).map((item) => item.effectId), ["r1", "r2"]);
});

test("`where` tests a recorded decision's parameters, model and reasons", async () => {
  const expected = {
    "row.params.total > 100": ["k0"],
    "row.params.total < 100": ["k1"],
    "row.params.card.country = 'FR'": ["k0"],
    "row.params.card != null and row.params.card.country != 'DE'": ["k0"],
    "row.params.rush": ["k2"],
    "'new' in row.params.tags": ["k1"],
    "row.model = 'risk-2' and row.automated = null": ["k1"],
    "row.ruleVersion = '7'": ["k0"],
    "'velocity' in row.reasons and len(row.reasons) = 2": ["k0"],
  };
  for (const [where, ids] of Object.entries(expected)) {
    const found = await matching(where);
    assert.deepEqual(found.map((item) => item.rows[0].id), ids, where);
  }
  const owner = token("customer", "o0");
  for (const where of ["row.params.total > 100", "not (row.params.total > 100)", "len(row.groups) >= 0"]) assert.deepEqual(await matching(where, owner), []);
  assert.equal((await matching("row.model = 'risk-1'", owner)).length, 1);
});

test("a reader's counts cover only what they see", async () => {
  const own = await outcomes("", token("customer", "u0"));
  assert.deepEqual([own.counts, own.groups, own.appeals.overturned], [{ confirmed: 36, rejected: 2, referred: 0, reversed: 0, noted: 0 }, null, 1]);
  assert.equal(total((await outcomes("row.params.sex = 'f'", support)).counts), 0);
  assert.deepEqual((await outcomes("", support)).models.shares, []);
  const viewed = await server.get(`${API}/outcomes?as=customer&viewer=u0`, privacy);
  assert.deepEqual(viewed.json, own);
});

test("a count streams its progress, and names a filter's mistake", async () => {
  const stream = await Stream.open(`${server.url}${API}/outcomes/stream?size=${all.size}`, privacy);
  const [progress, last] = [await stream.next(), await stream.next()];
  assert.deepEqual([progress?.event, progress?.data, last?.event, last?.data], ["progress", { done: 1000, size: all.size }, "outcomes", all]);
  assert.equal(await stream.next(), undefined);
  const refused = await server.get(`${API}/outcomes/stream?where=row.staus`, privacy);
  assert.deepEqual([refused.status, /did you mean `status`/.test(refused.text)], [400, true]);
  assert.match(shell(site, documented("docs/outcomes.md", "--domain cards")), /^By reason\n {2}The check “modest” failed: 40 rejected\n {2}The check “scored” failed: 20 rejected$/m);
});

test("a row's group is the one that it had when it was decided about", async () => {
  const { groups } = (await outcomes("row.intentId = 'apply'")).groups.find((it: Json) => it.name === "Customer.region");
  const north = many(1000, (n) => n % 30 < 15).filter(Boolean).length + many(40, (n) => n % 30 < 15 && n % 30 > 0).filter(Boolean).length + 1;
  assert.equal(groups.find((group: Json) => group.value === "north").decisions, north);
});

test("a report covers all of its filter", async () => {
  const report = async (query: string) => {
    const { bytes, text, headers } = await server.get(`${API}/decisions?size=${all.size}&${query}`, privacy);
    const words = query.includes("pdf") ? pdftotext(bytes, "-raw") : text.replace(/<style>.*<\/style>|<[^>]*>/gs, " ");
    if (!query.includes("pdf")) assert.deepEqual([headers.get("content-length"), text.endsWith("</html>")], [null, true]);
    return words.replace(/\s+/g, " ");
  };
  const controls = await report("profile=controls");
  assert.match(controls, /Confirmed 1,031 Refused 42 \D+ 1 Reversed 1 Overrides.* r0 .* undo .* Changes to the rules.* 25 of 1,084.* a0 .* a999 .* Rows 1,084 /);
  const drawn = (await server.get(`${API}/decisions?size=${all.size}&sample=25`, privacy)).json.lineage;
  for (const { record } of drawn) assert.ok(controls.includes(record));
  for (const format of ["html", "pdf"]) {
    const refusals = await report(`profile=adverse-action&format=${format}`);
    assert.doesNotMatch(refusals, /No decision matches|incomplete/);
    assert.match(refusals, / r39, .* Rows 41 /);
  }
});

test("a count is a look at its people only if its filter leaves fewer than ten, and never at those whom it passes over", async () => {
  const cora = token("privacy", "cora");
  await outcomes("", cora);
  await outcomes("row.status = 'rejected'", cora);
  assert.equal((await matching("row.review = 'upheld'", cora)).length, 2);
  assert.equal((await outcomes("row.proposer.id = 'u7'", cora)).counts.rejected, 2);
  const looks = async () => (await server.get(`${API}/reads?reader=cora`, privacy)).json.reads.filter((look: Json) => look.action === "read");
  await until(async () => (await looks()).length >= 2);
  assert.deepEqual((await looks()).map((look: Json) => [look.everyone ?? false, look.people]), [[false, ["u7"]], [false, ["u1", "u2"]]]);
});

test("a scorecard's factors are counted in place of the check that names it", async () => {
  const demo = await new Site().demo("--applications", "60");
  const { lineage } = (await demo.get("/api/agent/loans/decisions?limit=500&where=row.isRequest")).json;
  const given: string[] = lineage.flatMap((item: Json) => item.reasons.map((reason: Json) => reason.name));
  const counted = Object.fromEntries(totals((await demo.get("/api/agent/loans/outcomes")).json.reasons));
  assert.ok(given.includes("late_payments"));
  for (const name of ["late_payments", "credit_in_use", "short_employment"]) assert.equal(counted[name] ?? 0, given.filter((it) => it === name).length, name);
});

test("a small group is suppressed so that the totals do not give it away, and erased people are counted apart", async () => {
  const sizes: Record<string, [number, number]> = { a: [40, 30], b: [30, 15], c: [12, 6], d: [3, 1] };
  const people = Object.entries(sizes).flatMap(([sex, [count, confirmed]]) =>
    many(count, (n) => apply(`${sex}${n}`, sex === "a" && n < 2 ? "gone" : "ann", { sex, score: n < confirmed ? 700 : 0 })),
  );
  const small = cards([join("ann", "Ann"), join("gone", "Gone"), ...people, apply("silent", "ann")]);
  small.ok("person", "erase", "gone", "--reason", "Case 1");
  const compare = (where: string) => JSON.parse(small.ok("outcomes", "--domain", "cards", "--json", "--where", where)).groups;
  const [, bySex, byRegion] = compare("row.intentId = 'apply'");
  assert.deepEqual(bySex.groups.map((group: Json) => [group.value, group.decisions, group.confirmed]), [["a", 38, 28], ["b", 30, 15]]);
  assert.deepEqual([bySex.suppressed, bySex.erased, bySex.unstated], [15, 2, 1]);
  const spread = Math.exp(1.959964 * Math.sqrt(1 / 15 - 1 / 30 + 1 / 28 - 1 / 38));
  const ratio = 0.5 / (28 / 38);
  assert.deepEqual(Object.values(bySex.groups[1].ratio), [ratio, ratio / spread, ratio * spread].map((it) => Number(it.toFixed(4))));
  assert.deepEqual([byRegion.groups, byRegion.suppressed, byRegion.erased], [[], 84, 2], "one row's many decisions are still one person's");
  // Of two groups, the other would be the totals less the one shown.
  assert.deepEqual(compare("row.params.sex in ['a', 'd']")[1].groups, []);
  // Were `c` and `d` hidden alone, their sum would show that none of either was confirmed.
  const refused = compare("row.params.sex in ['a', 'b'] or row.status = 'rejected'")[1];
  assert.deepEqual(refused.groups.map((group: Json) => group.value), ["a"]);
});
