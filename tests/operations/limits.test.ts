// Past each limit the answer is a refusal, and the server stays small.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { before, test } from "node:test";
import { memory } from "../harness/memory.ts";
import { head, Wire } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { Broker, times } from "./broker.ts";

const [MB, DEPOSIT, RECORD] = [1 << 20, "/api/agent/invest/exec/deposit", "/api/agent/invest/record"];
const call = (params: string) => `{"intent":"call","status":"noted","subject":{"entity":"Account","id":"acc"},"params":{"x":${params}}}`;

let broker: Broker, clerk: string;
before(() => {
  broker = new Broker(1);
  clerk = broker.site.token("invest", "operations", "olga");
});

test("bodies past a limit are refused, many at once, under a cap on memory", async (t) => {
  const server = await broker.site.serve();
  // The cap is on address space for data, which counts each thread's unused stack too. What is resident is checked below.
  execFileSync("prlimit", [`--pid=${server.child.pid}`, `--data=${400 * MB}`]);
  const bodies: [string, string, number, RegExp][] = [
    [DEPOSIT, " ".repeat(8 * MB + 1), 413, /over the limit of 8388608 bytes/],
    [DEPOSIT, `{"params":[${"0,".repeat(4 * MB - 20)}0]}`, 413, /more than 200000 values/],
    [DEPOSIT, `{"params":${"[".repeat(100_000)}`, 400, /recursion limit/],
    [DEPOSIT, `{"params":[${'{"a":0},'.repeat(99_000)}0]}`, 400, /must be an object/],
    [RECORD, `[${Array(1001).fill(call("1"))}]`, 413, /at most 1000 decisions/],
  ];
  for (const [path, body, status, message] of bodies) {
    const answers = [await server.post(path, clerk, body), ...(await times(24, () => server.post(path, clerk, body)))];
    for (const answer of answers.filter((answer, at) => at === 0 || answer.status !== 429)) {
      assert.equal(answer.status, status, answer.text);
      assert.match(answer.json.error.message, message);
    }
  }
  const declared = new Wire(server, head("POST", DEPOSIT, clerk, `Content-Length: ${1000 * MB}`));
  await declared.closed;
  assert.match(declared.received, /^HTTP\/1.1 413/);
  const long = new Wire(server, head("GET", "/healthz", "0".repeat(100_000)));
  await long.closed;
  assert.match(long.received, /^HTTP\/1.1 431/);
  assert.equal((await broker.deposit(server)).status, 200);
  t.diagnostic(`peak ${memory(server.child.pid, "VmHWM").toFixed(0)} MB`);
  assert.ok(memory(server.child.pid, "VmHWM") < 200);
});

test("what real users bring is under the limits", async () => {
  const server = await broker.site.serve();
  const features = JSON.stringify({ note: ",[{\\\"".repeat(250), scores: Array(100).fill(0.5) });
  const { json } = await server.post(RECORD, clerk, `[${Array(1000).fill(call(features))}]`);
  assert.equal(json.results.filter((result) => result.receipt).length, 1000);
  const statuses = await times(300, async () => (await server.get("/api/session", clerk)).status);
  assert.deepEqual(new Set(statuses), new Set([200]));
});

test("rates are limited by token and by address, and `off` lifts both", async () => {
  const statuses = async (count: number, ask: () => Promise<{ status: number }>) => (await times(count, ask)).map(({ status }) => status).sort();
  const server = await broker.site.serve("--request-rate", "1");
  assert.deepEqual(await statuses(2, () => server.get("/api/session", clerk)), [200, 429]);
  const refused = await server.post(RECORD, clerk.toUpperCase(), call("1"));
  assert.equal(refused.json.error.class, "RateLimited");
  assert.ok(Number(refused.headers.get("retry-after")) > 0);
  assert.equal((await server.get("/api/session", broker.anna)).status, 200);
  assert.ok((await statuses(30, () => server.get("/tlog/checkpoint"))).includes(429));
  assert.equal((await server.get("/readyz")).status, 200);
  const free = await broker.site.serve("--request-rate", "1", "--rate-limit", "off");
  assert.deepEqual(new Set(await statuses(30, () => free.get("/api/session", clerk))), new Set([200]));
});

test("a client that stalls is let go, and its place goes to the next", async () => {
  const server = await broker.site.serve("--client-timeout", "1", "--max-connections", "3");
  const stalled = [new Wire(server, ""), new Wire(server, "GET /heal"), new Wire(server, `${head("POST", DEPOSIT, broker.anna, "Content-Length: 50")}{`)];
  const next = new Wire(server, head("GET", "/healthz", clerk, "Connection: close"));
  await next.closed;
  assert.match(next.received, /^HTTP\/1.1 200/);
  await Promise.all(stalled.map((wire) => wire.closed));
  assert.match(stalled[2].received, /^HTTP\/1.1 408[^]*RequestTimeout/);
});

test("a client that does not read is let go", async () => {
  const server = await broker.site.serve("--client-timeout", "1", "--max-connections", "1");
  const deaf = new Wire(server, head("GET", "/api/openapi.json", clerk).repeat(3000));
  deaf.socket.pause();
  await until(() => server.log.includes("openapi"));
  assert.equal((await server.get("/healthz")).status, 200);
  assert.ok(server.log.split("openapi").length < 3000, "it was served to the end");
  deaf.socket.destroy();
});
