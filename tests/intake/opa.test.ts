import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertCovers } from "../harness/covers.ts";
import type { Json, Site } from "../harness/lineage.ts";
import { addressedTo, documented } from "../harness/manual.ts";
import { listen } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { decisions, opened } from "./support.ts";

const POLICY = `package refunds
reasons contains "The amount is over the limit." if input.amount > 100
decision := {"allow": count(reasons) == 0, "reasons": reasons}
`;

const skip = spawnSync("opa", ["version"]).error !== undefined && "opa is not installed";

const CONFIG = documented("docs/opa.md", "decision_logs");

/** Starts OPA, and gives the way to ask for a rule of the package `refunds`. */
async function startOpa(t: TestContext, site: Site, token: string, config: string, ...policies: string[]) {
  const socketPath = join(site.folder, "opa.sock");
  const flags = ["--server", "--addr", `unix://${socketPath}`, "--skip-version-check", "-c", site.write("opa.yaml", config)];
  const files = policies.map((policy, at) => site.write(`${at}.rego`, policy));
  const opa = spawn("opa", ["run", ...flags, ...files], { env: { PATH: process.env.PATH, LINEAGE_TOKEN: token }, stdio: "ignore" });
  t.after(() => opa.kill("SIGKILL"));
  const send = async (method: string, path: string, body?: string): Promise<Json> =>
    json((await once(request({ socketPath, method, path }).end(body), "response"))[0]);
  await until(() => send("GET", "/health").catch(() => null));
  return (rule: string, input: Json): Promise<Json> => send("POST", `/v1/data/refunds/${rule}`, JSON.stringify({ input }));
}

/** The records of these answers of OPA, once all have arrived. */
async function recordsOf(site: Site, answers: Json[]): Promise<Json[]> {
  const items = await until(() => [decisions(site, "authz")].find((all) => all.length === answers.length));
  return answers.map((answer) => items.find((item) => item.params.decision_id === answer.decision_id));
}

function nested(levels: number): Json {
  return JSON.parse(`${"[".repeat(levels)}${"]".repeat(levels)}`);
}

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
  t.after(() => relay.close().closeAllConnections());
  const ask = await startOpa(t, site, app, CONFIG.replace("http://127.0.0.1:7644", await listen(relay)), POLICY);
  const refused = await ask("decision", { order: 1, customer: "c-17", amount: 420 });
  await ask("decision", { order: 2, customer: "c-18", amount: 20 });
  await ask("nothing", {});
  const total = (key: string): number => answers.reduce((sum, answer) => sum + answer[key], 0);
  await until(() => total("taken") === 3 && total("skipped") > 0);

  const items = decisions(site, "authz");
  const reasons = [{ text: "The amount is over the limit." }];
  assertCovers(items.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.entryIndex - b.entryIndex), [
    { intentId: "refunds/decision", status: "rejected", reasons, params: { decision_id: refused.decision_id } },
    { status: "confirmed", rows: [{ entity: "Order", id: "2" }] },
    { status: "noted", reasons: [{ name: "undefined" }, { name: "no subject" }], rows: [{ entity: "Policy", id: "refunds/nothing" }] },
  ]);
  const customer = await server.get("/api/agent/authz/decisions", site.token("authz", "owner", "c-17"));
  assertCovers(customer.json.lineage, [{ status: "rejected", reasons }]);
  assert.doesNotMatch(customer.text, /"amount"/);
});

test("no event of a real OPA is too deep or too large, and each keeps its subject and its owner", { skip }, async (t) => {
  const { site, app } = opened("authz");
  const server = await site.serve();
  const ask = await startOpa(t, site, app, addressedTo(server, CONFIG), POLICY);
  // The third unpacks to 17 MiB, and the fourth is larger even when packed than any other route allows.
  const loads = [nested(126), randomBytes(40_000).toString("hex"), "x".repeat(17 << 20), randomBytes(9 << 20).toString("base64"), null];
  const answers: Json[] = [];
  for (const [order, bulk] of loads.entries()) answers.push(await ask("decision", { bulk, order, customer: "c-17", amount: 420 }));
  const items = await recordsOf(site, answers);
  const reasons = [{ text: "The amount is over the limit." }];
  assertCovers(items, loads.map((_, order) => ({ status: "rejected", reasons, rows: [{ entity: "Order", id: String(order) }] })));
  assert.deepEqual(items.map((item) => "unparsed" in item.params.input), [true, false, true, true, false]);
  assert.equal(items[1].params.input.bulk, loads[1]);
  assert.ok(items[2].params.input.bytes > 17 << 20);
  const own = await server.get("/api/agent/authz/decisions", site.token("authz", "owner", "c-17"));
  assert.equal(own.json.lineage.length, 5);
  await until(() => /kept as an excerpt/.test(server.log));
});

test("what a real OPA masks is said to be masked, and merges no rows", { skip }, async (t) => {
  const masks = `package system.log
mask contains "/result" if input.input.hide == "result"
mask contains {"op": "upsert", "path": "/result/allow", "value": true} if input.input.hide == "allow"
mask contains "/result/reasons" if input.input.hide == "reasons"
mask contains {"op": "upsert", "path": "/input/order", "value": "***"} if input.input.hide == "order"
mask contains {"op": "upsert", "path": "/input/customer", "value": "***"} if input.input.hide == "customer"
mask contains "/input/amount" if input.input.hide == "amount"
`;
  const { site, app } = opened("authz");
  const server = await site.serve();
  const ask = await startOpa(t, site, app, addressedTo(server, CONFIG), `${POLICY}deny if input.amount > 100`, masks);
  const answers: Json[] = [];
  for (const [order, hide] of ["result", "allow", "reasons", "order", "order", "customer", "amount"].entries()) {
    answers.push(await ask("decision", { hide, order, customer: "c-17", amount: 420 }));
  }
  answers.push(await ask("deny", { order: 7, customer: "c-17", amount: 420 }));
  const [given, masked] = [{ text: "The amount is over the limit." }, { name: "masked" }];
  assertCovers(await recordsOf(site, answers), [
    { status: "noted", reasons: [{ name: "masked", text: "The result was masked before it was logged." }] },
    { status: "noted", reasons: [given, masked] },
    { status: "rejected", reasons: [masked] },
    { status: "rejected", reasons: [given, masked], rows: [{ entity: "Order", id: `opa:${answers[3].decision_id}` }] },
    { rows: [{ id: `opa:${answers[4].decision_id}` }] },
    { reasons: [given, { text: "Whom this concerns was masked before it was logged." }] },
    { status: "rejected", reasons: [given] },
    { status: "confirmed" },
  ]);
  const seenBy = async (user: string): Promise<number> =>
    (await server.get("/api/agent/authz/decisions", site.token("authz", "owner", user))).json.lineage.length;
  assert.deepEqual([await seenBy("c-17"), await seenBy("***")], [7, 0]);
  await until(() => /a rule named like `deny`.*outcome=not\(result\)/.test(server.log));
});

test("the manual's setting for a set of denials works in a real OPA", { skip }, async (t) => {
  const { site, app } = opened("authz");
  const config = CONFIG.replace(/ {2}resource: .*\n/, documented("docs/opa.md", "len(result)"));
  const policy = `package refunds\ndeny contains "Too much." if input.amount > 100`;
  const ask = await startOpa(t, site, app, addressedTo(await site.serve(), config), policy);
  const items = await recordsOf(site, [await ask("deny", { amount: 420 }), await ask("deny", { amount: 20 })]);
  assertCovers(items, [{ status: "rejected", reasons: [{ text: "Too much." }] }, { status: "confirmed" }]);
});

test("our log says why a real OPA's upload was refused", { skip }, async (t) => {
  const { site, app } = opened("authz");
  const server = await site.serve();
  const ask = await startOpa(t, site, app, addressedTo(server, CONFIG).replace("input.order", "input.order+1"), POLICY);
  await ask("decision", {});
  await until(() => /an upload from OPA was refused.*`subject`.*percent-encoded/.test(server.log));
});

test("an event that the domain refuses, or that a setting cannot read, is stored and says so", async () => {
  const site = opened("other").site.addDomain(`
domain: d
open: true
roles: {app: {records: true}, auditor: {audits: true}}
entities: {Order: {fields: {amount: number}}}
intents: {pay: {params: {amount: number}}}`);
  const [server, app] = [await site.serve(), site.token("d", "app", "opa")];
  const outcome = "if(ends_with(path, 'deny'), not(result), len(result) = 0)";
  const query = new URLSearchParams({ entity: "Order", subject: "input.id", owner: "input.user", outcome, pseudonyms: "true" });
  const events = [
    { path: "pay", input: { id: 1 }, result: [] },
    { path: "p/deny", input: { id: 2, user: "u" }, result: true },
    { path: "p", input: { id: "hash-3" }, masked: ["/input/id"], result: [], timestamp: "soon" },
    { path: "p", input: { id: 4 }, result: ["x".repeat(600_000)] },
    { path: "p", input: { id: 5, "$serde_json::private::Number": "1" }, result: [{ code: 1 }, 2] },
    { path: "p", input: { id: 6 }, result: [], ...Object.fromEntries(Array.from({ length: 20 }, (_, at) => [at, "x".repeat(90_000)])) },
  ].map((event, at) => ({ decision_id: `${at}`, ...event }));
  const { json } = await server.post(`/api/agent/d/opa?${query}`, app, [...events, ...Array(21_000).fill(0)]);
  assert.equal(json.taken, 6);
  assert.deepEqual([json.setAside.length, json.setAside.at(-1)], [101, "and 20900 more"]);
  const noOwner = { name: "no owner" };
  assertCovers(decisions(site, "d"), [
    { intentId: "opa/pay", status: "confirmed", reasons: [noOwner], rows: [{ id: "1" }] },
    { status: "rejected", reasons: [{ name: "no subject" }], rows: [{ entity: "Policy", id: "p/deny" }] },
    { rows: [{ id: "hash-3" }], params: { timestamp: "soon" } },
    { status: "noted", reasons: [{ name: "no outcome" }, noOwner], params: { result: { bytes: 600_004 } } },
    { status: "rejected", rows: [{ id: "5" }] },
    { status: "confirmed", rows: [{ id: "6" }] },
  ]);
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
  assertCovers(json, { taken: 3, skipped: 0, setAside: ["event 4: it has no `decision_id`"] });
  assert.match(json.warnings.join(), /^1 event: a part was too large, too deep or not text/);
  assertCovers(decisions(site, "d"), [
    { status: "rejected", reasons: [{ name: "limit", text: "Too much" }], ruleVersion: "shop@r41", at: events[0].timestamp },
    { status: "noted", reasons: [{ name: "error" }], params: { error: { message: "conflict" } } },
    { status: "confirmed", params: { input: { unparsed: '{"name":"\\ud800"}' } } },
  ]);
  const again = (await server.post("/api/agent/d/opa", app, events)).json;
  assertCovers(again, { taken: 0, skipped: 3 });
  assert.match(again.warnings.join(), /^2 events: the `decision_id` is already stored/);

  const refusals: [string, string | undefined, Json, number, RegExp][] = [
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

/** Two events with this many MiB of spaces between them, packed. */
function padded(mebibytes: number): Buffer {
  const spaces = gzipSync(" ".repeat(1 << 20));
  return Buffer.concat([gzipSync('[{"decision_id":"first"},'), ...Array(mebibytes).fill(spaces), gzipSync('{"decision_id":"last"}]')]);
}

test("an upload is read up to a size, and the loss is told", async () => {
  const { site, app } = opened("d");
  const server = await site.serve("--opa-upload-mib", "2");
  const { json } = await server.post("/api/agent/d/opa", app, padded(3));
  assertCovers(json, { taken: 1, setAside: ["all after event 1: the upload unpacks to over 2 MiB"] });
  await until(() => /events from OPA are lost.*--opa-upload-mib/.test(server.log));
  assertCovers((await server.post("/api/agent/d/opa", app, padded(1))).json, { taken: 1, skipped: 1, setAside: [] });
});

test("an upload is read up to a time, and what was read is kept", async () => {
  const { site, app } = opened("d");
  const server = await site.serve("--client-timeout", "1", "--opa-upload-mib", "100000");
  const answer = await server.post("/api/agent/d/opa", app, padded(7000));
  assert.equal(answer.status, 408, answer.text);
  assert.match(answer.json.error.message, /as far as event 1; send it again/);
  assertCovers(decisions(site, "d"), [{ params: { decision_id: "first" } }]);
});
