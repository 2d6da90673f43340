import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertCovers } from "../harness/covers.ts";
import type { Json } from "../harness/lineage.ts";
import { documented } from "../harness/manual.ts";
import { listen } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { decisions, opened } from "./support.ts";

const POLICY = `package refunds
reasons contains "The amount is over the limit." if input.amount > 100
decision := {"allow": count(reasons) == 0, "reasons": reasons}
`;

const skip = spawnSync("opa", ["version"]).error !== undefined && "opa is not installed";

test("a real OPA uploads its decisions, and a retried upload is stored once", { skip }, async (t) => {
  const { site, app } = opened("authz");
  const server = await site.serve();
  // It passes each upload on, but loses the first acknowledgement, so that OPA sends that chunk again.
  const answers: Json[] = [];
  const relay = createServer(async (upload, reply) => {
    const headers = { "Content-Encoding": "gzip", Authorization: upload.headers.authorization ?? "" };
    const body = new Uint8Array(await buffer(upload));
    answers.push((await server.send(upload.url ?? "", undefined, { method: "POST", headers, body })).json);
    reply.writeHead(answers.length === 1 ? 503 : 200).end();
  });
  const config = documented("docs/intake.md", "decision_logs").replace("http://127.0.0.1:7644", await listen(relay));
  const socketPath = join(site.folder, "opa.sock");
  const flags = ["--server", "--addr", `unix://${socketPath}`, "--skip-version-check", "-c", site.write("opa.yaml", config)];
  const env = { PATH: process.env.PATH, LINEAGE_TOKEN: app };
  const opa = spawn("opa", ["run", ...flags, site.write("refunds.rego", POLICY)], { env, stdio: "ignore" });
  t.after(() => (opa.kill("SIGKILL"), relay.close().closeAllConnections()));
  await once(opa, "spawn");

  const ask = async (path: string, input: Json): Promise<Json> => {
    const asking = request({ socketPath, method: "POST", path: `/v1/data/refunds/${path}` });
    return json((await once(asking.end(JSON.stringify({ input })), "response"))[0]);
  };
  const refused = await until(() => ask("decision", { order: 1, customer: "c-17", amount: 420 }).catch(() => null));
  await ask("decision", { order: 2, customer: "c-18", amount: 20 });
  await ask("nothing", {});
  const total = (key: string): number => answers.reduce((sum, answer) => sum + answer[key], 0);
  await until(() => total("taken") === 3 && total("skipped") > 0);

  const items = decisions(site, "authz");
  const reasons = [{ text: "The amount is over the limit." }];
  assertCovers(items.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.entryIndex - b.entryIndex), [
    { intentId: "refunds/decision", status: "rejected", reasons, params: { decision_id: refused.decision_id } },
    { status: "confirmed", rows: [{ entity: "Order", id: "2" }] },
    { status: "noted", reasons: [{ name: "undefined" }], rows: [{ entity: "Policy", id: "refunds/nothing" }] },
  ]);
  const customer = await server.get("/api/agent/authz/decisions", site.token("authz", "owner", "c-17"));
  assertCovers(customer.json.lineage, [{ status: "rejected", reasons }]);
  assert.doesNotMatch(customer.text, /"amount"/);
});

test("settings name the outcome and reasons, and an odd event sinks no other", async () => {
  const { site, app, auditor } = opened("d");
  const server = await site.serve();
  const event = (id: string, more: Json): Json => ({ decision_id: id, timestamp: "2026-03-02T09:15:04.123456789Z", ...more });
  const events = [
    event("a", { result: { verdict: "deny", why: [{ name: "limit", msg: "Too much" }] }, bundles: { shop: { revision: "r41" } } }),
    event("b", { error: { message: "conflict" } }),
    event("c", { input: { name: "\ud800" }, result: { verdict: "permit" } }),
    { labels: {} },
  ];
  const path = `/api/agent/d/opa?${new URLSearchParams({ outcome: "result.verdict = 'permit'", reasons: "result.why" })}`;
  const { json } = await server.post(path, app, gzipSync(JSON.stringify(events)));
  assert.deepEqual(json, { taken: 3, skipped: 0, setAside: ["event 4: it has no `decision_id`"] });
  assertCovers(decisions(site, "d"), [
    { status: "rejected", reasons: [{ name: "limit", text: "Too much" }], ruleVersion: "shop@r41", at: events[0].timestamp },
    { status: "noted", reasons: [{ name: "error" }], params: { error: { message: "conflict" } } },
    { status: "confirmed", params: { input: { unparsed: '{"name":"\\ud800"}' } } },
  ]);
  assertCovers((await server.post("/api/agent/d/opa", app, events)).json, { taken: 0, skipped: 3 });

  const refusals: [string, string | undefined, Json, number, RegExp][] = [
    ["", app, gzipSync(`[${" ".repeat(17 << 20)}]`), 413, /unpacks to more than/],
    ["", app, gzipSync(JSON.stringify(events)).subarray(0, 60), 400, /not whole gzip/],
    ["", app, {}, 400, /array of events/],
    ["?subject=input.", app, [], 400, /`subject`/],
    ["?subjet=input.a", app, [], 400, /subjet/],
    ["", auditor, [], 403, /may not record/],
    ["", undefined, [], 401, /token/],
  ];
  for (const [query, token, body, status, message] of refusals) {
    const answer = await server.post(`/api/agent/d/opa${query}`, token, body);
    assert.equal(answer.status, status, answer.text);
    assert.match(answer.json.error.message, message);
  }
});
