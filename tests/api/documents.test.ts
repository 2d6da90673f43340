// HTML, PDF and CSV documents, and their profiles. Needs pdftotext and pdffonts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { BINARY, type Json, readProject, Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";

const site = new Site().tell("deals", "invest").addDomain("{domain: app, open: true, roles: {clerk: {records: true, audits: true}}}");
const server = await site.serve();
const auditor = site.token("invest", "auditor", "audrey");
const anna = site.token("invest", "investor", "anna");
const clerk = site.token("app", "clerk", "cleo");

const get = (domain: string, query: string, token: string) => server.get(`/api/document/${domain}/decisions?${query}`, token);
const flowed = (text: string): string => text.replace(/\s+/g, " ");

/** RFC 4180, with another separator if asked. */
function cells(csv: string, separator = ","): string[][] {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)")?([^${separator}\\r\\n]*)(${separator}|\\r\\n|\\r|\\n)`, "gy");
  const rows: string[][] = [[]];
  for (const [, quoted, rest, end] of csv.replace("\ufeff", "").matchAll(cell)) {
    rows.at(-1)?.push((quoted ?? "").replaceAll('""', '"') + rest);
    if (end !== separator) rows.push([]);
  }
  return rows.slice(0, -1);
}

function records(csv: string): Record<string, string>[] {
  const [header, ...rows] = cells(csv);
  assert.ok(rows.every((row) => row.length === header.length));
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

/** The document's words, in each format. */
async function texts(domain: string, query: string, token: string): Promise<string[]> {
  const [html, pdf, csv] = await Promise.all(["html", "pdf", "csv"].map((format) => get(domain, `${query}&format=${format}`, token)));
  assert.deepEqual([html.status, pdf.status, csv.status], [200, 200, 200]);
  return [html.text.replace(/<style>.*<\/style>|<[^>]*>/gs, " "), pdftotext(pdf.bytes, "-raw"), csv.text].map(flowed);
}

async function record(id: string, more: Json): Promise<void> {
  const body = { intent: "screen", status: "rejected", subject: { entity: "Case", id }, ...more };
  const answer = await server.post("/api/agent/app/record", clerk, body);
  assert.equal(answer.status, 200, answer.text);
}

test("every format names its filter, zone, row count, checkpoint and reader", async () => {
  const [origin, size, root] = (await server.get("/tlog/checkpoint")).text.split("\n");
  const { lineage } = (await get("invest", "entity=Account&id=acc_anna", anna)).json;
  for (const text of await texts("invest", "entity=Account&id=acc_anna", anna)) {
    for (const words of ["entity=Account, id=acc_anna", "Europe/Berlin", `${origin}, ${size} entries`, "anna, as investor"]) {
      assert.ok(text.includes(words), words);
    }
    assert.match(text, new RegExp(`Rows:? ${lineage.length}\\b`));
    assert.ok(text.replaceAll(" ", "").includes(Buffer.from(root, "base64").toString("hex")));
  }
  for (const text of await texts("invest", "limit=2", auditor)) assert.match(text, /Rows:? 2 \(incomplete: more follow with after=\d+\)/);
});

test("a document holds only what its reader sees", async () => {
  const hidden = /riskScore[^}]*85|risk score \(85\)/;
  for (const text of await texts("invest", "profile=gdpr-22", auditor)) assert.match(text, hidden);
  for (const text of await texts("invest", "profile=gdpr-22", anna)) {
    assert.doesNotMatch(text, hidden);
    assert.match(text, /risk score \(withheld\)/);
  }
  const stranger = site.token("invest", "investor", "nobody");
  for (const format of ["html", "pdf", "csv"]) {
    assert.equal((await get("invest", `effectId=e11&format=${format}`, stranger)).status, 404);
    assert.equal((await server.get(`/api/document/invest/decisions?format=${format}`)).status, 401);
  }
});

test("gdpr-22 gives logic, factors, consequences and how to contest", async () => {
  const expected = ["what was not met", "up to €90.00 would have passed", "no person taking part", "Order amount €150.00"];
  expected.push("Nothing was changed", "How to contest", "decisions@broker.example");
  for (const text of (await texts("invest", "effectId=e11&profile=gdpr-22", anna)).slice(0, 2)) {
    for (const words of expected) assert.ok(text.includes(words), words);
  }
});

test("adverse-action lists refusals only, with at most four principal reasons", async () => {
  const listed = records((await get("invest", "profile=adverse-action&format=csv", anna)).text).slice(0, -1);
  assert.deepEqual([...new Set(listed.map((row) => row.status))], ["rejected"]);
  await record("many", { reasons: [1, 2, 3, 4, 5].map((n) => ({ name: `code${n}`, text: `Reason number ${n}.` })) });
  const { text } = await get("app", "entity=Case&id=many&profile=adverse-action", clerk);
  assert.deepEqual(text.match(/Reason number \d/g), [1, 2, 3, 4].map((n) => `Reason number ${n}`));
  assert.match(text, /Other checks that failed<\/h3><p>“Code5”/);
});

test("controls gives approvals, overrides, rule changes and a sample that can be drawn again", async () => {
  const own = new Site().tell("invest");
  const changed = own.write("next.yaml", readProject("public/demo/invest.yaml").replace("< 80", "< 70"));
  own.ok("domain", "add", changed, "--by", "rita", "--reason", "Stricter on risk");
  const html = own.ok("decisions", "--domain", "invest", "--profile", "controls");
  assert.match(html, /<td>rita<\/td><td>Changed: intents.agent_execute_preapproved_order. Reason: Stricter on risk/);
  assert.match(html, /Overrides.*Decision e24 was reversed.*Changes to the rules/);
  assert.match(html, /<td>bot_1 \(agent\)<\/td><td>The rules, under grant /);
  const drawn = JSON.parse(own.ok("decisions", "--domain", "invest", "--sample", "25")).lineage.map((item: Json) => item.record);
  assert.deepEqual([...html.matchAll(/<td>(sha256:\w+)/g)].map(([, digest]) => digest), drawn);
  assert.doesNotMatch(own.ok("decisions", "--domain", "invest", "--profile", "controls", "--as", "investor", "--viewer", "anna"), /rita|Stricter/);
});

test("the language comes from Accept-Language or lang", async () => {
  const path = "/api/document/invest/decisions?effectId=e11&profile=gdpr-22";
  const headers = { "Accept-Language": "it-CH, de;q=0.8, en;q=0.5" };
  assert.match((await server.send(path, anna, { headers })).text, /<html lang="de">.*Tageslimit von 1\.000,00\s€/s);
  assert.match((await server.send(`${path}&lang=en`, anna, { headers })).text, /<html lang="en">/);
  assert.match(flowed(pdftotext((await server.get(`${path}&format=pdf&lang=de`, anna)).bytes)), /wäre der Antrag angenommen worden/);
});

test("what a source set with a refusal is not given as a change", async () => {
  for (const [status, isNoted] of [["rejected", true], ["confirmed", false]] as const) {
    await record(status, { status, subject: { entity: "Case", id: status, set: { limit: 5000 } } });
    const query = `entity=Case&id=${status}`;
    const { account } = (await get("app", query, clerk)).json.lineage[0];
    assert.deepEqual([account.changed.length, account.noted?.length ?? 0], isNoted ? [0, 1] : [1, 0]);
    const { text } = await get("app", `${query}&profile=gdpr-22`, clerk);
    assert.match(text, isNoted ? /What the source noted with it.*limit/s : /Consequences.*limit/s);
  }
});

test("markup stays text in HTML, which loads nothing", async () => {
  const markup = `<script>alert(1)</script><img src=x onerror="alert(2)">`;
  await record("markup", { intent: "<b>x</b>", reasons: [{ name: "<i>", text: markup }], params: { "<u>": markup } });
  const { text, headers } = await get("app", "entity=Case&id=markup&format=html", clerk);
  assert.ok(text.includes("&lt;script&gt;alert(1)&lt;/script&gt;"));
  assert.doesNotMatch(text, /<(script|img|link|b|i|u)\b/);
  assert.match(headers.get("content-security-policy") ?? "", /default-src 'none'/);
});

test("a PDF embeds its fonts, marks what they lack, and keeps long and right-to-left text on the page", async () => {
  const reasons = ["Zoë \u{378} \u{2fffe} Привет", "שלום עולם ".repeat(60), "مرحبا بالعالم", "W".repeat(10_000), "a\u202eb\u0000c"];
  await record("odd", { reasons: reasons.map((text) => ({ name: "odd", text })), params: { ["k".repeat(500)]: "word ".repeat(2000) } });
  const { bytes } = await get("app", "entity=Case&id=odd&format=pdf&profile=gdpr-22", clerk);
  const text = pdftotext(bytes);
  for (const words of ["Zoë [U+0378] [U+2FFFE] Привет", "שלום עולם", "ab c", "given by its Unicode number"]) assert.ok(text.includes(words), words);
  assert.equal(text.match(/W{2,}/g)?.join("").length, 10_000);
  assert.equal(text.match(/שלום/g)?.length, 60);
  for (const [word, left, right, bottom] of pdftotext(bytes, "-bbox").matchAll(/xMin="([\d.-]+)" yMin="[^"]*" xMax="([\d.]+)" yMax="([\d.]+)"/g)) {
    assert.ok(Number(left) >= 59 && Number(right) <= 540 && Number(bottom) <= 810, word);
  }
  const fonts = execFileSync("pdffonts", [site.write("file.pdf", bytes)], { encoding: "utf8" }).trim().split("\n").slice(2);
  assert.deepEqual(fonts.map((line) => / yes yes yes /.test(line)), [true, true, true]);
});

test("no CSV cell can run as a formula, whichever separator the spreadsheet expects", async () => {
  const formulas = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "a;=1+1;", 'a;"=1', "＝1"];
  for (const formula of formulas) {
    const cost = { amount: -5, unit: formula };
    await record("formulas", { intent: formula, proposer: { id: formula, role: "r" }, reasons: [{ name: "n", text: `x;${formula}` }], cost });
  }
  await record("formulas", { cost: { amount: -5, unit: "\t=1\n=2\r=3" } });
  const { text } = await get("app", "entity=Case&id=formulas&format=csv", clerk);
  for (const cell of [",", ";", "\t"].flatMap((separator) => cells(text, separator).flat())) {
    assert.doesNotMatch(cell, /^[\s"]*([=+@＝]|-(?!5$))/);
  }
  assert.deepEqual([records(text)[0].intentId, records(text)[0].cost], ["'=1+1", "-5"]);
});

test("CSV runs over every page in order, and the CLI prints the same bytes", async () => {
  const own = new Site().tell("invest");
  const deposit = { at: "2026-06-01T09:00:00Z", user: "anna", role: "investor", intent: "deposit", params: { account: "acc_anna", amount: 1 } };
  own.importLines("invest", Array.from({ length: 1100 }, (_, n) => ({ ...deposit, id: `d${n}` })));
  const [served, token] = [await own.serve(), own.token("invest", "auditor", "audrey")];
  const query = "/api/document/invest/decisions?format=csv&where=row.intentId%3D'deposit'";
  const rows = records((await served.get(query, token)).text);
  const summary = rows.pop();
  assert.deepEqual(rows.slice(-1100).map((row) => row.effectId), Array.from({ length: 1100 }, (_, n) => `d${n}`));
  assert.ok(summary?.kind === "summary" && summary.explanation.includes(`Rows: ${rows.length.toLocaleString("en")} |`));
  assert.deepEqual(records((await served.get(`${query}&order=newest`, token)).text).slice(0, -1), rows.toReversed());
  const verb = ["decisions", "--domain", "invest", "--format", "csv"];
  assert.equal(own.ok(...verb, "--as", "auditor", "--viewer", "audrey"), own.ok(...verb, "--addr", served.url, "--token", token));
  const pdf = execFileSync(BINARY, [...verb.slice(0, 4), "pdf", "--effect-id", "e11", "--lang", "de"], { env: own.env });
  assert.match(pdftotext(pdf), /Abgelehnt/);
});

test("a what-if, and the domain global, can be kept too", async () => {
  const { text } = await get("invest", "entity=Account&id=acc_anna&withoutEffect=e10&mode=replay&format=html", auditor);
  assert.match(text, /Example Broker · Account acc_anna.*Without e10.*<dt>e11<\/dt><dd>Refused → Confirmed/s);
  const spanning = site.ok("decisions", "--domain", "global", "--entity", "Deal", "--id", "42", "--profile", "gdpr-22");
  assert.ok(spanning.includes("Example Marketplace Ltd") && !spanning.includes("Example Broker"));
});

test("a request that makes no sense names the parameter at fault", async () => {
  for (const [query, words] of [
    ["format=docx", /`format` must be one of/],
    ["profile=sox", /gdpr-22, adverse-action, controls/],
    ["profile=controls&format=json", /`profile` needs `format`/],
    ["format=csv&withoutEffect=e10", /what-if/],
    ["format=csv&where=nonsense", /`where`/],
  ] as const) {
    const { status, json } = await get("invest", query, auditor);
    assert.equal(status, 400);
    assert.match(json.error.message, words);
  }
});

test("after an erasure each format says so, and holds the value no more", async () => {
  const query = "entity=Account&id=acc_anna";
  const { holderName } = (await get("invest", query, anna)).json.currentState;
  for (const text of await texts("invest", query, anna)) assert.ok(text.includes(holderName));
  const erased = await server.post("/api/agent/invest/erase", site.token("invest", "operations", "olga"), { user: "anna", reason: "Asked" });
  assert.equal(erased.status, 200, erased.text);
  for (const text of await texts("invest", query, anna)) {
    assert.ok(!text.includes(holderName));
    assert.match(text, /Erased since: “Holder”.*personal values were erased/);
  }
});
