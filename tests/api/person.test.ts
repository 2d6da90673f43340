// Search, all that concerns one person, their copy, and their erasure in every domain.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { apply, cards, join, line, many } from "../harness/cards.ts";
import type { Json } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { pdftotext } from "../harness/pdf.ts";
import { postedUnder } from "../harness/postings.ts";
import { tracesIn } from "../harness/traces.ts";
import { unzip } from "../harness/zip.ts";

const site = cards([
  join("anna", "Anna Müller-Weiß"),
  join("ben", "Ben Okafor", { id: "C-Ben" }),
  join("cy", "Cy Refused", { email: "none" }),
  apply("a1", "anna"),
  apply("a2", "anna", { amount: 5000 }),
  // Ben is turned away, since he does not see her row. What support then does reads his name.
  line("friend", "ben", "recommend", { customer: "C-Ben", friend: "c-anna" }),
  line("friendly", "sam", "recommend", { customer: "c-anna", friend: "C-Ben" }, { role: "support" }),
  line("flagged", "sam", "flag", { customer: "c-anna", note: "Suspicious pattern" }, { role: "support" }),
  ...many(22, (n) => join(`u${n}`, `Kim${n} Lee`)),
]).tell("invest");
const server = await site.serve();
const token = (role: string, user: string) => site.token("cards", role, user);
const [anna, ben, support, analyst] = [token("customer", "anna"), token("customer", "ben"), token("support", "sam"), token("analyst", "ali")];
const [privacy, backend] = [token("privacy", "pia"), token("backend", "app")];
await server.post("/api/agent/cards/appeal", anna, { effectId: "a2", statement: "I earn more now" });
await server.post("/api/agent/cards/message", support, { effectId: "a2", text: "Send a payslip" });
await server.post("/api/agent/cards/review", support, { effectId: "a2", outcome: "reject", reason: "Not enough yet" });
const screening = { intent: "screen", status: "noted", subject: { entity: "Check", id: "K9", owner: "anna", set: { phone: "+49 170 555" } }, params: { alias: "Zorya" } };
const screened = (await server.post("/api/agent/cards/record", backend, screening)).json.effectId;

async function search(text: string, reader: string): Promise<Json> {
  const answer = await server.post("/api/search", reader, { text });
  assert.equal(answer.status, 200, answer.text);
  return answer.json;
}
const users = async (text: string, reader: string) => (await search(text, reader)).hits.map((hit: Json) => hit.user);
const listed = async (user: string, reader: string) =>
  (await server.get(`/api/agent/cards/decisions?person=${user}`, reader)).json.lineage.map((item: Json) => item.concerns ? item.kind : item.effectId);

test("search finds a user by id, or by a personal value however it is typed", async () => {
  for (const text of ["anna", " ANNA ", "Anna Müller-Weiß", "muller-weiss, anna", "MÜLLERWEISS", "Müller", "Weiß", "Müller Weiß", "Anna Müller Weiß"]) {
    assert.deepEqual(await users(text, support), ["anna"], text);
  }
  assert.deepEqual([await users("Ben-Okafor", support), await users("Müll", support)], [["ben"], []]);
  const [hit] = (await search("okafor", support)).hits;
  assert.deepEqual([hit.row, hit.matched], [{ entity: "Customer", id: "C-Ben" }, { label: "Name", value: "Ben Okafor" }]);
  // A refused applicant has no row, and a recorded decision no declared field.
  for (const [text, user] of [["Cy Refused", "cy"], ["anna@mail.example", "anna"], ["zorya", "anna"], ["+49170555", "anna"]]) {
    assert.deepEqual(await users(text, privacy), [user], text);
  }
  const common = await search("Lee", support);
  assert.deepEqual([common.hits.length, common.more], [20, true]);
  assert.deepEqual(await users("north", privacy), [], "nobody is listed by a protected value");
  for (const text of ["", " ", "x".repeat(1001)]) assert.equal((await server.post("/api/search", support, { text })).status, 400);
});

test("search finds a row whatever its letter case, and a decision", async () => {
  const rows = async (text: string) => (await search(text, privacy)).hits.map((hit: Json) => hit.row?.id ?? hit.effectId);
  for (const text of ["C-Ben", "c-ben", "customer C-BEN", "Customer/c-ben"]) assert.deepEqual(await rows(text), ["C-Ben"], text);
  assert.deepEqual([await rows("C-ANNA"), await rows("check k9"), await rows("a2")], [["c-anna"], ["K9"], ["a2"]]);
});

test("a match that the searcher may not see answers as no match", async () => {
  const nothing = await search("Nobody Atall", support);
  const hidden: [string, string[]][] = [
    [support, ["anna@mail.example", "zorya", "+49170555", "Check K9"]],
    [analyst, ["anna", "Okafor", "Lee", "c-anna", "join-anna"]],
    [ben, ["anna", "Anna Müller-Weiß", "Lee", "c-anna", "a1"]],
    [anna, ["Suspicious pattern", "flagged", "sam"]],
  ];
  for (const [reader, texts] of hidden) for (const text of texts) assert.deepEqual(await search(text, reader), nothing, text);
  assert.deepEqual(await users("Okafor", ben), ["ben"]);
});

test("a person is listed across rows, as far as the reader can tell that it is theirs", async () => {
  const own = ["join-anna", "a1", "a2", "friendly", "appeal", "review", screened];
  assert.deepEqual(await listed("anna", anna), own);
  assert.deepEqual(await listed("anna", privacy), ["join-anna", "a1", "a2", "friend", "friendly", "flagged", "appeal", "review", screened]);
  // The analyst sees her cards, but not whose they are.
  assert.equal((await server.get("/api/agent/cards/decisions?effectId=a1", analyst)).status, 200);
  assert.deepEqual(await listed("anna", analyst), []);
  assert.deepEqual((await server.get("/api/people/anna", analyst)).json.domains, (await server.get("/api/people/nobody", analyst)).json.domains);
  for (const path of ["/api/people/anna", "/api/agent/cards/decisions?person=anna", "/api/sealed/cards?person=anna"]) {
    assert.equal((await server.get(path, ben)).status, 403, path);
  }
  const { domains, otherDomains, languages } = (await server.get("/api/people/anna", support)).json;
  assert.deepEqual(languages.toSorted(), ["de", "en", "es", "fr"]);
  assert.deepEqual(domains[0].rows.map((row: Json) => row.id), ["a1", "friendly", "c-anna", "flagged"]);
  assert.deepEqual([domains[0].recordCount, domains[0].mayCopy, domains[0].mayErase, otherDomains], [(await listed("anna", support)).length, false, false, 1]);
  assert.match(site.ok("person", "show", "anna"), /^cards: records 9, rows 5\n[^]*^invest: records \d+[^]*Account acc_anna/m);
});

test("a copy has all that is theirs in every domain, and nothing of anyone else's", async () => {
  shell(site, documented("docs/person.md", "person copy"));
  const files = unzip(readFileSync(`${site.folder}/anna.zip`));
  assert.deepEqual(Object.keys(files), ["copy.html", "copy.pdf", "cards-customer.evidence", "invest-investor.evidence"]);
  for (const text of [files["copy.html"].toString(), pdftotext(files["copy.pdf"], "-raw").replace(/\s+/g, " ")]) {
    for (const words of ["Anna Müller-Weiß", "anna@mail.example", "I earn more now", "Send a payslip", "Not enough yet", "+49 170 555", "Anna Keller", "Example Broker"]) {
      assert.ok(text.includes(words), words);
    }
  }
  for (const [name, bytes] of Object.entries(files).filter(([name]) => name !== "copy.pdf")) {
    assert.doesNotMatch(bytes.toString(), /Okafor|ben@|Suspicious|acc_ben|Kim\d/, name);
  }
  for (const name of ["cards-customer.evidence", "invest-investor.evidence"]) {
    const [section] = JSON.parse(site.run("verify", site.write(name, files[name]), "--key", site.key(), "--json").stdout);
    const holding = section.claims.filter((claim: Json) => claim.standing === "holds").map((claim: Json) => claim.claim);
    assert.deepEqual(["intact", "logged", "complete", "replayed"].filter((claim) => !holding.includes(claim)), []);
    assert.match(section.title, / anna, /);
  }
});

test("an agent's copy leaves out the orders that they placed for someone else", () => {
  assert.match(site.ok("decisions", "--domain", "invest", "--person", "bot_2"), /"effectId": "e26"/);
  assert.doesNotMatch(site.ok("person", "copy", "bot_2", "--format", "html"), /\be26\b|acc_ben/);
});

test("a copy goes only to those who could read as its user", async () => {
  const copy = (reader: string, query = "format=html") => server.get(`/api/people/anna/copy?${query}`, reader);
  const backendsLink = (await server.post("/api/agent/cards/links", backend, { role: "backend", user: "app" })).json.token;
  for (const reader of [support, analyst, ben, backendsLink]) assert.equal((await copy(reader)).status, 403);
  const [own, ...others] = await Promise.all([anna, privacy, backend].map(async (reader) => (await copy(reader)).text));
  assert.deepEqual(others, [own, own]);
  assert.match(own, /one more area, which this copy does not cover/);
  assert.match((await copy(anna, "format=html&lang=fr")).text, /Une copie de vos données/);
  assert.equal((await copy(anna, "format=csv")).status, 400);
  assert.match((await server.get("/api/people/nobody/copy?format=html", privacy)).text, /holds nothing/);
});

/** How many entries the store posts under a word of a customer's name. */
const posted = (term: string): number => postedUnder(site, "term", "cards", "Customer", "name", term);

test("one erasure reaches every domain, and empties the index", async () => {
  const NAMES = /Müller-Weiß|ller-Wei|Anna Keller|Zorya/;
  assert.equal((await server.post("/api/people/anna/erase", support, { reason: "Case 1" })).status, 403);
  const size = await server.size();
  const rehearsed = (await server.post("/api/people/anna/erase", privacy, { reason: "Case 1", dryRun: true })).json;
  assert.deepEqual([rehearsed.domains.map((it: Json) => it.domain), rehearsed.otherDomains, await server.size()], [["cards"], 1, size]);
  assert.deepEqual([posted("mullerweiss"), posted("anna mullerweiss"), tracesIn(site.data, NAMES).length], [1, 1, 3]);

  assert.match(shell(site, documented("docs/person.md", "person erase")), /^cards:\n[^]*^Erased[^]*^invest:\n[^]*^Erased/m);
  assert.deepEqual([posted("mullerweiss"), posted("anna mullerweiss"), posted("okafor"), tracesIn(site.data, NAMES)], [0, 0, 1, []]);
  assert.deepEqual([posted("muller"), posted("weiss"), posted("anna muller weiss")], [0, 0, 0]);
  for (const text of ["Müller-Weiß", "anna@mail.example", "zorya", "+49170555"]) assert.deepEqual(await users(text, privacy), [], text);
  assert.equal(site.ok("person", "find", "Anna Keller"), "Nothing matches.");
  assert.deepEqual(await users("anna", privacy), ["anna"], "an id is never erased");
  site.ok("verify", site.data);
  site.ok("rebuild");
  assert.deepEqual([posted("mullerweiss"), posted("okafor")], [0, 1]);
});
