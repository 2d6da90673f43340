// Freezes what this version stores and answers, as the folder named by the argument. Run it once for each release.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Json, Site } from "../harness/lineage.ts";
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
const tokens = {
  auditor: site.token("deals", "auditor", "audrey", "--domain", "invest", "--domain", "notes"),
  customer: site.token("deals", "customer", "user_x"),
  support: site.token("deals", "support", "sam"),
  agent: site.token("invest", "agent", "bot_1"),
  app: site.token("notes", "app", "shop"),
  admin: site.ok("token", "new", "--admin"),
};
type Reader = keyof typeof tokens;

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
await ask("auditor", "/tlog/checkpoint");
for (const path of ["head", "log?limit=8", "objects/by-semantic-id/mission/incident/ci-failed"]) await ask("admin", `/v1/${path}`);
const evidence = await server.get("/api/document/deals/decisions?format=evidence", tokens.auditor);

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
writeFileSync(join(folder, "deals.evidence"), evidence.bytes);
writeFileSync(join(folder, "exchanges.jsonl"), [{ key: site.key(), tokens }, ...exchanges].map((line) => `${JSON.stringify(line)}\n`).join(""));
