// A recorded decision's score, factors and languages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";

const site = new Site().addDomain(`
domain: credit
entities:
  Application: {owner: [holder], fields: {holder: text, built: {type: number, unit: plain}, risk: number}}
roles:
  model: {records: true}
  applicant: {sees: {Application: {rows: own, fields: all}}}
  support: {sees: {Application: {rows: all, fields: all}}}
  analyst: {erases: true, sees: {Application: {rows: all, fields: all}}}
  auditor: {audits: true}
`);
const server = await site.serve();
const tokens = Object.fromEntries(["model", "applicant", "support", "analyst", "auditor"].map((role) => [role, site.token("credit", role, role)]));
const score = {
  value: 0.7315,
  direction: "higher",
  top: 3,
  shownTo: ["analyst"],
  factors: [
    { name: "income", weight: -0.4127 },
    { name: "short_history", weight: 0.1193 },
    { name: "late", weight: 0.3371, text: { en: "You have paid late.", es: "Ha pagado con retraso." } },
    { name: "enquiries", weight: 0.1193 },
    { name: "noise", weight: Number("1.2345678901234567e-13") },
  ],
};
const body = (id: string, more: Json): Json => ({ intent: "apply", status: "rejected", subject: { entity: "Application", id, owner: "applicant" }, proposer: { id: "applicant", role: "applicant" }, ...more });
const record = (sent: Json) => server.post("/api/agent/credit/record", tokens.model, sent);
const read = (id: string, role: string, more = "") => server.get(`/api/agent/credit/decisions?entity=Application&id=${id}${more}`, tokens[role]);

test("factors become ranked reasons for all, and the figures reach only those named", async () => {
  const sent = await record(body("a1", { score, reasons: [{ name: "policy", text: "Our policy." }] }));
  assert.match(sent.text, /"weight":0\.0000000000001234567890123457\b/);
  const own = await read("a1", "applicant");
  assert.deepEqual(own.json.lineage[0].reasons.map((reason: Json) => [reason.name, reason.rank]), [["policy", undefined], ["late", 1], ["short_history", 2], ["enquiries", 3]]);
  assert.match(own.json.lineage[0].explanation.join(" "), /Our policy\. Factor 1: You have paid late\. Factor 2: Short history\. Factor 3: Enquiries\./);
  for (const role of ["applicant", "support"]) {
    assert.deepEqual((await read("a1", role)).json.lineage[0].score, { withheld: true });
    for (const format of ["json", "html", "csv"]) assert.doesNotMatch((await read("a1", role, `&format=${format}`)).text, /0\.7315|0\.3371|income/i);
    assert.ok(!(await server.get("/api/sealed/credit?entity=Application&id=a1", tokens[role])).bytes.includes("income"));
  }
  for (const role of ["analyst", "auditor"]) {
    const [item] = (await read("a1", role)).json.lineage;
    assert.deepEqual([item.score.value, item.score.factors.map((factor: Json) => factor.name)], [0.7315, ["income", "late", "short_history", "enquiries", "noise"]]);
    assert.deepEqual(item.account.used.slice(0, 2).map((fact: Json) => [fact.label, fact.value]), [["The model’s score", "0.7315"], ["Weight of income", "-0.4127"]]);
    assert.ok((await server.get("/api/sealed/credit?entity=Application&id=a1", tokens[role])).bytes.includes("income"));
  }
  const lower = await record(body("a2", { score: { ...score, direction: "lower" } }));
  assert.deepEqual(lower.json.reasons, [{ name: "income", text: null, rank: 1 }]);
});

test("a reason comes in the language asked for, and else in English", async () => {
  for (const [lang, text] of [["es", "Ha pagado con retraso."], ["es-MX", "Ha pagado con retraso."], ["de", "You have paid late."]]) {
    assert.equal((await read("a1", "applicant", `&lang=${lang}`)).json.lineage[0].reasons[1].text, text);
  }
});

test("a wrong score or language is named, and nothing is logged", async () => {
  const size = await server.size();
  const wrong: [Json, RegExp][] = [
    [{ score: { ...score, direction: undefined } }, /score\.direction: say whether/],
    [{ score: { ...score, value: "high" } }, /score\.value.*expected a number/],
    [{ score: { ...score, factors: [score.factors[0], score.factors[0]] } }, /"income" is given twice/],
    [{ score: { ...score, shownTo: ["analysts"] } }, /score\.shownTo.*did you mean `analyst`/],
    [{ reasons: [{ text: { Spanish: "No." } }] }, /reasons\[0\]\.text.*not a language tag/],
  ];
  for (const [more, message] of wrong) assert.match((await record(body("bad", more))).json.error.message, message);
  assert.equal(await server.size(), size);
});

test("a double is rounded to fit, and a plain number is not grouped", async () => {
  const subject = { entity: "Application", id: "a3", owner: "applicant", set: { built: 1985, risk: Number("1.2345678901234567e-13") } };
  assert.equal((await record(body("a3", { subject }))).status, 200);
  const { json, text } = await read("a3", "auditor");
  assert.match(text, /"after":0\.0000000000001234567890123457\b/);
  assert.equal(json.lineage[0].account.noted[0].value, "1985");
});

test("an erasure takes the score and the reasons, and the log still verifies", async () => {
  assert.equal((await server.post("/api/agent/credit/erase", tokens.analyst, { user: "applicant", reason: "Asked" })).status, 200);
  const [item] = (await read("a1", "auditor")).json.lineage;
  assert.deepEqual([item.score, item.reasons[0].text], [{ erased: true }, { erased: true }]);
  for (const role of ["auditor", "applicant"]) assert.equal(site.run("verify", server.url, "--token", tokens[role]).status, 0, role);
  assert.ok(!(await server.get("/api/sealed/credit/range", tokens.auditor)).bytes.includes("short_history"));
});
