// A marked value in every hidden place reaches no wrong reader, in the bytes of any reply.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readBundle } from "../harness/bundle.ts";
import { Site } from "../harness/lineage.ts";

const DOMAIN = `
domain: clinic
entities:
  Desk: {fields: {code: text}}
  Case:
    owner: [patient]
    fields: {patient: text, summary: text, remark: text, desk: Desk, score: text}
roles:
  staff:
    can: [open_desk, file, annotate]
    reverses: true
    records: true
    sees: {Desk: {rows: all, fields: all}, Case: {rows: all, fields: all}}
  patient:
    can: [ask]
    sees: {Case: {rows: own, fields: [summary, desk]}}
  auditor: {audits: true}
intents:
  open_desk: {params: {name: text, code: text}, effects: [{add: Desk, id: name, set: {code: code}}]}
  file:
    params: {name: text, patient: text, summary: text, score: text, desk: Desk, aside: text}
    conditions: [{name: sane, check: summary != 'refuse'}]
    effects: [{add: Case, id: name, set: {patient: patient, summary: summary, score: score, desk: desk}}]
  annotate: {params: {case: Case, remark: text}, effects: [{replace: case.remark, with: remark}]}
  ask:
    params: {case: Case}
    conditions:
      - {name: desk_open, check: case.desk.code = 'open', reason: "The desk's code is {case.desk.code}."}
      - {name: ranked, check: case.score >= max(c.score for c in Case)}
      - {name: screened, check: case.remark != 'MARK_rule', secret: true, reason: Screened.}
`;

test("no mark reaches a patient", async () => {
  let count = 0;
  const line = (intent, params, user = "MARK_proposer", role = "staff") => ({ id: `e${++count}`, at: "2026-04-14T09:00:00Z", user, role, intent, params });
  const file = (name, patient, summary) => line("file", { name, patient, summary, score: "MARK_score", desk: "MARK_desk", aside: "MARK_param" });
  const site = new Site().addDomain(DOMAIN).importLines("clinic", [
    line("open_desk", { name: "MARK_desk", code: "MARK_code" }),
    file("mine", "pat", "my own summary"),
    file("MARK_other_id", "MARK_other_user", "MARK_other_summary"),
    file("MARK_attempt", "pat", "refuse"),
    line("annotate", { case: "mine", remark: "MARK_before" }),
    line("annotate", { case: "mine", remark: "MARK_after" }),
    line("ask", { case: "mine" }, "pat", "patient"),
    { ...line(undefined, undefined), reverse: "e6", reason: "Wrong" },
  ]);
  const [patient, auditor] = [site.token("clinic", "patient", "pat"), site.token("clinic", "auditor", "audrey")];
  const server = await site.serve("--rate-limit", "off");
  const subject = { entity: "Case", id: "mine", set: { score: "MARK_recorded" } };
  const recorded = { intent: "rescore", status: "noted", subject, params: { MARK_key: "MARK_value" }, id: "MARK_idempotency" };
  assert.equal((await server.post("/api/agent/clinic/record", site.token("clinic", "staff", "MARK_caller"), recorded)).status, 200);

  const queries = ["", "entity=Case&id=mine", ...Array.from({ length: count }, (_, n) => `effectId=e${n + 1}`)];
  const whatIfs = ["refold", "replay"].flatMap((mode) => ["e2", "e5", "e8"].map((id) => `entity=Case&id=mine&mode=${mode}&withoutEffect=${id}`));
  const formats = ["html", "csv", "evidence"].map((format) => `entity=Case&id=mine&format=${format}`);
  const paths = [
    ...queries.map((query) => `/api/sealed/clinic?${query}`),
    ...[...queries, ...whatIfs, ...formats].map((query) => `/api/document/clinic/decisions?${query}`),
    "/api/sealed/clinic/range", "/api/agent/clinic/world", "/api/session", "/tlog/tile/entries/000.p/10",
  ];
  const marks = async (token: string, refused: string[], suffix = "") => {
    const answers = await Promise.all(paths.map((path) => server.get(path + (path.includes("?") ? suffix : ""), token)));
    // A reply that failed would hold no mark either.
    assert.deepEqual(paths.filter((_, at) => answers[at].status !== 200), refused);
    const read = answers.filter((_, at) => !suffix || paths[at].includes("?")).map(({ bytes }) => bytes.toString("latin1")).join();
    assert.match(read, /my own summary/);
    return new Set(read.match(/MARK_[a-z]+/g));
  };
  // The patient does see e4, a refusal that would have added a row of theirs.
  const unseen = paths.filter((path) => /effectId=e[13]$/.test(path));
  assert.deepEqual(await marks(patient, [...unseen, "/api/sealed/clinic/range"]), new Set());
  assert.deepEqual(await marks(auditor, unseen, "&as=patient&viewer=pat"), new Set());
  const all = await marks(auditor, []);
  for (const mark of "desk code score param other attempt before after rule proposer recorded key value idempotency caller".split(" ")) {
    assert.ok(all.has(`MARK_${mark}`), `the auditor should see ${mark}`);
  }

  // With the seed, a reader could derive every salt and test guesses against a withheld digest.
  const { bytes } = await server.get("/api/sealed/clinic?effectId=e7", patient);
  const open = readBundle(bytes).runs.flatMap((run) => run.items).flatMap((item) => ("parts" in item ? item.parts : []));
  assert.ok(open.some((part) => part.digest));
  for (const part of open.filter((one) => one.salt)) assert.ok(bytes.includes(part.salt), "each salt is sent, not derived");
});
