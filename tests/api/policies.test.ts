// Edition 2 through the binary: the lender's cases, the manual's policy, and secrets by every route.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, readProject, readProjectLines, Site } from "../harness/lineage.ts";
import { blocksOf } from "../harness/manual.ts";
import { fetchBundles, verify } from "../verifier/verify.ts";

const cases = readProjectLines("tests/scenarios/loans.cases.jsonl");

test("every case of the lender passes, and both verifiers read its log, before and after an erasure", async () => {
  const site = new Site().addDomain(readProject("examples/loans.yaml")).importLines("loans", cases.map((one) => one.proposal));
  const { lineage } = JSON.parse(site.ok("decisions", "--domain", "loans"));
  const answers = lineage.map(({ status, reasons, values }: Json) => ({ status, reasons: reasons.map((reason: Json) => reason.name), values }));
  assert.deepEqual(answers, cases.map((one) => one.expected));

  const [auditor, applicant] = [site.token("loans", "auditor", "audrey"), site.token("loans", "applicant", "applicant_7")];
  const server = await site.serve();
  const audit = async () => {
    site.ok("verify", server.url, "--token", auditor, "--key", site.key());
    assert.equal((await verify(site.key(), "loans", fetchBundles(server.url, "loans", auditor))).verdict, "verified");
  };
  await audit();
  const notice = await server.get("/api/document/loans/decisions?effectId=a7&format=html&profile=adverse-action", applicant);
  assert.match(notice.text, /You must be 18\..*credit that you already have.*paid late.*job for long.*within limit/is);
  const reply = await server.get("/api/document/loans/decisions?effectId=a7&format=html&profile=gdpr-22", applicant);
  assert.match(reply.text, /What was worked out.*Monthly instalment.*€762\.70.*Row 2 of the table/s);

  for (const user of ["applicant_7", "applicant_9"]) site.ok("erase", "--domain", "loans", "--user", user, "--reason", "They asked");
  const [erased] = (await server.get("/api/document/loans/decisions?effectId=a7", auditor)).json.lineage;
  assert.deepEqual(Object.values(erased.values), Array.from({ length: 5 }, () => ({ erased: true })));
  await audit();
});

test("the policy in docs/policies.md gives the reply that the page shows", async () => {
  const site = new Site().addDomain(blocksOf("docs/policies.md", "yaml")[0]);
  const [request, shown] = blocksOf("docs/policies.md", "json").map((block) => JSON.parse(block));
  const token = site.token("leasing", "customer", "cy");
  const { status, json } = await (await site.serve()).post("/api/agent/leasing/exec/apply", token, request);
  assert.equal(status, 409);
  assert.deepEqual(Object.fromEntries(Object.keys(shown).map((key) => [key, json[key]])), shown);
});

test("no secret formula, table or constant reaches a customer by any route", async () => {
  const site = new Site().addDomain(readProject("tests/scenarios/secretive.yaml"));
  const [customer, auditor] = [site.token("secretive", "customer", "cy"), site.token("secretive", "auditor", "audrey")];
  const server = await site.serve("--rate-limit", "off");
  const ask = (params: Json) => server.post("/api/agent/secretive/exec/ask", customer, { params: { town: "Ely", since: "2020-01-01", ...params } });
  const replies = [await ask({ amount: 10 }), await ask({ amount: 20 }), await ask({ amount: 900_000 }), await ask({ amuont: 1 })];
  assert.deepEqual(replies.map((reply) => reply.status), [200, 200, 409, 400]);
  const [first, second, refused] = replies.map((reply) => reply.json.effectId);

  const subjects = ["", `effectId=${refused}`, `entity=Order&id=${second}`];
  const formats = ["json", "html", "csv", "evidence", "html&profile=gdpr-22", "html&profile=controls"];
  const paths = [
    ...subjects.map((subject) => `/api/sealed/secretive?${subject}`),
    ...subjects.flatMap((subject) => formats.map((format) => `/api/document/secretive/decisions?${subject}&format=${format}`)),
    `/api/document/secretive/decisions?${subjects[2]}&mode=replay&withoutEffect=${first}`,
    "/api/agent/secretive/world?",
  ];
  const { paths: routes } = (await server.get("/api/openapi.json")).json;
  const everyRoute = Object.keys(routes).filter((route) => routes[route].get && !/stream|events/.test(route));
  const others = everyRoute.map((route) => route.replace("{domain}", "secretive").replaceAll(/\{\w+\}/g, "0"));
  const read = async (token: string, asked: string[]) => {
    const answers = await Promise.all(asked.map((path) => server.get(path, token)));
    return { answers, text: answers.map(({ bytes }) => bytes.toString("latin1")).join() };
  };
  // A hash may hold four sevens, but not between two word boundaries with only two more digits.
  const marks = (text: string) => new Set(text.match(/MARK_\w+|\b777,?7\d\d\b/g));

  const own = await read(customer, paths);
  assert.deepEqual(paths.filter((path, at) => own.answers[at].status !== 200 && !path.includes("controls")), []);
  assert.match(own.text, /Cambridge/);
  const viewed = await read(auditor, paths.map((path) => `${path}&as=customer&viewer=cy`));
  const rest = await read(customer, [...others, "/api/document/secretive/decisions?where=row.amount%3ECeiling"]);
  const printed = site.ok("decisions", "--domain", "secretive", "--as", "customer", "--viewer", "cy");
  assert.deepEqual(marks([own.text, viewed.text, rest.text, printed, ...replies.map((reply) => reply.text)].join()), new Set());
  const all = marks((await read(auditor, paths)).text);
  for (const mark of ["MARK_town", "MARK_cell", "MARK_weights", "MARK_o", "777701", "777703", "777707", "777710"]) {
    assert.ok(all.has(mark), `the auditor should see ${mark}`);
  }

  const evidence = await server.get(`/api/document/secretive/decisions?effectId=${refused}&format=evidence`, customer);
  assert.match(site.ok("verify", site.write("refusal.evidence", evidence.bytes), "--key", site.key()), /as stated/);
});
