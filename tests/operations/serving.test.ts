// What an operator sees of a running server.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { type Server, Site } from "../harness/lineage.ts";
import { head, Wire } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { Broker, exec } from "./broker.ts";

let broker: Broker, server: Server;
before(async () => {
  broker = new Broker(1);
  server = await broker.site.serve();
});

test("health and readiness need no token", async () => {
  for (const path of ["/healthz", "/readyz"]) assert.equal((await server.get(path)).text, "ok\n");
});

test("metrics take an admin token, and count requests by route", async () => {
  const [fresh, admin] = [await broker.site.serve(), broker.site.ok("token", "new", "--admin")];
  assert.deepEqual([(await fresh.get("/metrics")).status, (await fresh.get("/metrics", broker.auditor)).status], [401, 403]);
  await broker.deposit(fresh);
  const { entryIndex } = (await broker.deposit(fresh)).json;
  const lines = (await fresh.get("/metrics", admin)).text.split("\n");
  const route = 'route="/api/agent/{domain}/exec/{intent}"';
  for (const line of [
    `lineage_http_requests_total{method="POST",${route},status="200"} 2`,
    `lineage_http_request_duration_seconds_count{${route}} 2`,
    `lineage_log_entries ${entryIndex + 1}`,
    "# EOF",
  ]) {
    assert.ok(lines.includes(line), `${line}\n${lines.join("\n")}`);
  }
});

test("the log is JSON, and holds no token, id or value", async () => {
  const fresh = await broker.site.serve();
  await exec(fresh, broker.anna, "open_account", { accountId: "acc_secret", name: "Secret Name" });
  await exec(fresh, broker.anna, "deposit", { account: "acc_secret", amount: "secret" });
  await fresh.get(`/api/document/invest/decisions?entity=Account&id=acc_secret&access_token=${broker.anna}`);
  await fresh.get("/secret/path");
  await until(() => fresh.log.split("\n").length > 4);
  const lines = fresh.log.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.map(({ method, status }) => `${method} ${status}`), ["POST 200", "POST 400", "GET 401", "GET 404"]);
  assert.doesNotMatch(fresh.log, new RegExp(`secret|${broker.anna}`, "i"));
});

test("the key is private, and tokens are stored only as hashes", () => {
  const { data } = broker.site;
  assert.deepEqual([statSync(data).mode & 0o777, statSync(join(data, "signing.key")).mode & 0o777], [0o700, 0o600]);
  broker.site.ok("backup", "copy");
  const copy = join(broker.site.folder, "copy");
  const stored = Buffer.concat(readdirSync(copy).map((name) => readFileSync(join(copy, name))));
  assert.ok(stored.includes('"user":"audrey"'));
  assert.ok(!stored.includes(broker.auditor) && !stored.includes(Buffer.from(broker.auditor, "hex")));
});

test("every reply has the security headers, and every refusal our envelope", async () => {
  const refusals = {
    MethodNotAllowed: await server.get("/api/agent/invest/record", broker.anna),
    BadRequest: await server.get("/api/sealed/%ff", broker.anna),
    NotFound: await server.get("/api/nothing"),
    SessionAbsent: await server.get("/api/sealed/invest"),
  };
  for (const [name, answer] of Object.entries(refusals)) assert.equal(answer.json?.error.class, name, answer.text);
  assert.equal(refusals.MethodNotAllowed.headers.get("allow"), "POST");
  for (const { headers } of [...Object.values(refusals), await server.get("/api/sealed/invest", broker.anna)]) {
    assert.equal(headers.get("x-content-type-options"), "nosniff");
    assert.equal(headers.get("referrer-policy"), "no-referrer");
    assert.equal(headers.get("cache-control"), "no-store");
    assert.match(headers.get("content-security-policy") ?? "", /default-src 'none'/);
  }
});

test("serving beyond loopback warns, unless TLS is in front", async () => {
  const logOf = async (...args: string[]) => {
    const empty = await new Site().serve(...args);
    await empty.stop();
    await until(() => empty.log.includes("stopping"));
    return empty.log;
  };
  assert.match(await logOf("--listen", "0.0.0.0:0"), /"WARN".*beyond loopback without TLS/);
  assert.doesNotMatch(await logOf("--listen", "0.0.0.0:0", "--public-url", "https://lineage.example"), /WARN/);
  assert.doesNotMatch(await logOf(), /WARN/);
});

for (const signal of ["SIGTERM", "SIGINT"] as const) {
  test(`${signal} lets a request under way finish, ends streams, and exits 0`, async () => {
    const [fresh, cash] = [await broker.site.serve(), broker.cash()];
    const body = JSON.stringify({ params: { account: "acc", amount: 1 } });
    const write = new Wire(fresh, head("POST", "/api/agent/invest/exec/deposit", broker.anna, `Content-Length: ${body.length}`, "Expect: 100-continue"));
    const stream = new Wire(fresh, head("GET", "/api/document/invest/decisions/stream", broker.auditor));
    await until(() => write.received.includes("100 Continue") && stream.received.includes("text/event-stream"));
    const stopped = fresh.stop(signal);
    await until(() => fresh.log.includes("stopping"));
    await assert.rejects(fresh.get("/healthz"));
    write.socket.write(body);
    await Promise.all([write.closed, stream.closed]);
    assert.match(write.received, /HTTP\/1.1 200/);
    assert.ok(stream.received.endsWith("0\r\n\r\n"), "the stream was cut, not ended");
    assert.equal(await stopped, 0);
    assert.equal(broker.cash(), cash + 1);
  });
}

test("a log that nobody reads holds up no request", async () => {
  const server = await new Site().serve();
  server.child.stderr.pause();
  for (let n = 0; n < 2_500; n++) assert.equal((await server.send("/tlog/checkpoint", undefined, { signal: AbortSignal.timeout(60_000) })).status, 200);
});
