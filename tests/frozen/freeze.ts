// Freezes what this version stores and answers, as the folder named by the argument. Run it once for each release.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Json, readProject, Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const folder = join(import.meta.dirname, process.argv[2]);
mkdirSync(folder);

const site = new Site(null);
await (await site.demo("--origin", "frozen.example")).stop();
site.addDomain(`
domain: notes
open: true
roles:
  app: {records: true, sees: {"*": {rows: all, fields: all}}}
  auditor: {audits: true}
intents:
  screen: {params: {amount: number}, conditions: [{name: quiet, check: amount < 9000, secret: true, reason: Screened.}]}
`);
site.addDomain(`${readProject("examples/loans.yaml")}secondReviewer: true\nretention: {keep: 999 years}\n`);
site.ok("brand", "set", "--name", "Example Bank", "--contact", "help@bank.example", "--accent", "#0a7d55");
const tokens = {
  auditor: site.token("deals", "auditor", "audrey", "--domain", "invest", "--domain", "notes", "--domain", "loans"),
  applicant: site.token("loans", "applicant", "jonas"),
  underwriter: site.token("loans", "underwriter", "ursula"),
  colleague: site.token("loans", "underwriter", "ulrich"),
  customer: site.token("deals", "customer", "user_x"),
  support: site.token("deals", "support", "sam"),
  agent: site.token("invest", "agent", "bot_1"),
  app: site.token("notes", "app", "shop"),
  admin: site.ok("token", "new", "--admin"),
};
type Reader = keyof typeof tokens;

site.ok("key", "next", "next.key");
site.ok("key", "rotate", "next.key");
site.ok("backup", "backup");
site.ok("restore", "backup", "--accept-going-back", "--new-origin", "frozen.example/2");
// What one write leaves behind on a machine whose clock is a day ahead.
const bytes = (text: string): string => `x'${Buffer.from(text).toString("hex")}'`;
site.sql(`UPDATE meta SET value = ${bytes(new Date(Date.now() + 86_400_000).toISOString())} WHERE name = ${bytes("time")}`);
site.ok("clock", "reset", "--reason", "The time server was wrong");
// With no `--private-webhooks`, no server ever connects to it.
site.ok("webhook", "add", "http://127.0.0.1:9/unused", "--domain", "notes");

const server = await site.serve("--open-reads");
const exchanges: Json[] = [];
async function ask(reader: Reader, path: string, body?: Json): Promise<Json> {
  const { status, json, text } = await (body ? server.post(path, tokens[reader], body) : server.get(path, tokens[reader]));
  if (status >= 500) throw new Error(`${path}: ${text}`);
  // Wording may improve, and a receipt's checkpoint is always the newest.
  const passing = ["explanation", "account", "checkpoint", "message", "size"];
  const reply = JSON.parse(JSON.stringify(json ?? text, (key, value) => (passing.includes(key) ? undefined : value)));
  exchanges.push({ reader, path, body, status, reply });
  return json;
}

const subject = { entity: "Note", id: "n1", owner: "nina", set: { title: "First" } };
const recorded = { id: "r1", intent: "write", status: "noted", subject, params: { words: 3 }, reasons: [{ name: "a", text: "b" }] };
const publish = { id: "k1", params: { taskId: "task_9", title: "Paint a sign", budget: 70.5 } };
const { record } = await ask("app", "/api/agent/notes/record", recorded);
await ask("customer", "/api/agent/deals/exec/publish_task", publish);
await ask("customer", "/api/agent/deals/appeal", { effectId: "e29", statement: "I was in hospital." });
await ask("support", "/api/agent/deals/review", { effectId: "e29", outcome: "confirm", reason: "A fair reason." });
await ask("admin", "/v1/confirmations", { ref: record, source: "The paper file", finding: "It agrees.", result: "confirmed" });
await ask("support", "/api/agent/deals/erase", { effectId: "e18", reason: "Asked to." });
const ofCase = (reader: Reader, step: string, body: Json) => ask(reader, `/api/agent/loans/${step}`, { effectId: "jonas-1", ...body });
await ofCase("applicant", "appeal", { statement: "Those payments were on time." });
await ofCase("underwriter", "assign", {});
await ofCase("underwriter", "message", { text: "Please send the statement." });
const message = await ofCase("applicant", "message", { text: "Here it is.", attachments: [{ name: "statement.txt", content: "T24gdGltZQ==" }] });
const corrected = await ofCase("underwriter", "correct", { params: { latePayments: 0, utilisation: 0.2 }, reason: "The statement shows it." });
await ofCase("colleague", "review", { outcome: "confirm", reason: "Agreed.", correction: corrected.review.correction });
await ask("underwriter", "/api/agent/loans/holds", { user: "lucia", reason: "Matter 1" });
await ask("underwriter", "/api/agent/loans/erase", { user: "lucia", reason: "Request 2" });
if (exchanges.some(({ status }) => status !== 200)) throw new Error(JSON.stringify(exchanges));

// From here on nothing is logged, so each request can be sent again.
exchanges.length = 0;
await ask("app", "/api/agent/notes/record", recorded);
await ask("customer", "/api/agent/deals/exec/publish_task", publish);
await ask("customer", "/api/agent/deals/exec/publish_task", { ...publish, params: { ...publish.params, budget: 1 } });
await ask("customer", "/api/document/deals/decisions?entity=Deal&id=42");
await ask("customer", "/api/document/deals/decisions?entity=Deal&id=45");
await ask("customer", "/api/agent/deals/world");
await ask("agent", "/api/agent/invest/decisions?effectId=e11");
await ask("auditor", "/api/document/invest/decisions?entity=Account&id=acc_ben&withoutEffect=e23&mode=replay");
await ask("auditor", "/api/document/global/decisions?order=newest&limit=6");
await ask("applicant", "/api/document/loans/decisions?effectId=jonas-1");
await ask("applicant", `/api/agent/loans/attachments/${message.effectId}/0`);
await ask("applicant", "/api/brand/loans");
await ask("underwriter", "/api/agent/loans/holds");
await ask("underwriter", "/api/agent/loans/reviews");
await ask("auditor", "/api/agent/loans/outcomes");
await ask("auditor", "/tlog/checkpoint");
for (const path of ["head", "log?limit=8", "objects/by-semantic-id/mission/incident/ci-failed"]) await ask("admin", `/v1/${path}`);
for (const domain of ["deals", "loans"]) {
  const evidence = await server.get(`/api/document/${domain}/decisions?format=evidence`, tokens.auditor);
  writeFileSync(join(folder, `${domain}.evidence`), evidence.bytes);
}

const mirror = new Site(null);
const mirroring = await mirror.start("mirror", server.url, "--data", mirror.data);
await until(async () => (await mirroring.get("/v1/head")).text === (await server.get("/v1/head")).text);
await mirroring.stop();
await server.stop();

for (const [name, stopped] of Object.entries({ store: site, mirror })) {
  // The last connection to close moves the journal into the file.
  stopped.ok("verify", stopped.data);
  const { data } = stopped;
  writeFileSync(join(folder, `${name}.sqlite.gz`), gzipSync(readFileSync(join(data, "lineage.sqlite")), { level: 9 }));
  writeFileSync(join(folder, `${name}.test-key`), readFileSync(join(data, "signing.key")));
}
writeFileSync(join(folder, "exchanges.jsonl"), [{ key: site.key(), tokens }, ...exchanges].map((line) => `${JSON.stringify(line)}\n`).join(""));
