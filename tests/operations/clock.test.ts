// A log whose time ran ahead of the machine's, and `clock reset`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { type Bundle, readBundle, sha256, writeBundle } from "../harness/bundle.ts";
import { BINARY, type Json, type Server, type Site } from "../harness/lineage.ts";
import { mock } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { fetchBundles, verify } from "../verifier/verify.ts";
import { Broker, exec, ORDER } from "./broker.ts";

const YEAR_MS = 365 * 86_400_000;
const REASON = "The time server was wrong";
const bytes = (text: string | Buffer) => `x'${Buffer.from(text).toString("hex")}'`;
const isNear = (time: string, expected: number) => Math.abs(Date.parse(time) - expected) < 600_000;

/** What one write leaves behind on a machine whose clock is wrong. */
function setLogTime(site: Site, time: number): void {
  site.sql(`UPDATE meta SET value = ${bytes(new Date(time).toISOString())} WHERE name = ${bytes("time")}`);
}

async function secondsAhead(server: Server, admin: string): Promise<number> {
  return Number(/^lineage_log_clock_ahead_seconds (\d+)$/m.exec((await server.get("/metrics", admin)).text)?.[1]);
}

test("a log that is ahead says so, and a reset mends a running server", async () => {
  const broker = new Broker(5000);
  const { site } = broker;
  const [admin, bot, server] = [site.ok("token", "new", "--admin"), site.token("invest", "agent", "bot"), await site.serve()];
  assert.match(site.ok("clock", "reset", "--reason", REASON), /not ahead.*Nothing was logged/);
  assert.equal(await secondsAhead(server, admin), 0);

  setLogTime(site, Date.now() + YEAR_MS);
  assert.ok(isNear((await broker.deposit(server)).json.loggedAt, Date.now() + YEAR_MS));
  assert.ok((await secondsAhead(server, admin)) > YEAR_MS / 1000 - 600);
  await until(() => /"WARN".*lineage clock reset/.test(server.log));
  for (const verb of [["state", "--domain", "invest"], ["verify", site.data]]) assert.match(site.run(...verb).stderr, /lineage clock reset/);
  assert.match(site.run("clock", "reset", "--reason", " ").stderr, /`--reason` is empty/);

  const { reset } = JSON.parse(site.ok("clock", "reset", "--reason", REASON, "--by", "olga", "--json"));
  assert.ok(isNear(reset.from, Date.now() + YEAR_MS) && isNear(reset.to, Date.now()));
  const order = (await exec(server, bot, ORDER, { account: "acc", asset: "bond", amount: 10 })).json;
  assert.ok(order.status === "confirmed" && isNear(order.loggedAt, Date.now()));
  assert.equal(await secondsAhead(server, admin), 0);
  assert.equal(site.run("state", "--domain", "invest").stderr, "");

  assert.deepEqual(JSON.parse(site.ok("verify", server.url, "--token", broker.auditor, "--json"))[1].clockResets, [reset]);
  const evidence = site.write("invest.evidence", (await server.get("/api/agent/invest/decisions?format=evidence", broker.auditor)).bytes);
  site.ok("export", "exported", "--domain", "invest", "--as", "auditor");
  for (const target of [site.data, evidence, join(site.folder, "exported")]) {
    assert.match(site.ok("verify", target), /No gaps +holds.*Entry 5 set the log's clock back.*time server was wrong[^]*Verdict: verified/);
  }
  const second: Json = await verify(site.key(), "invest", fetchBundles(server.url, "invest", broker.auditor));
  assert.deepEqual([second.verdict, second.clockResets], ["verified", [5]]);
  site.ok("rebuild");
  broker.audit();
});

test("links follow the machine's clock, and a reset shortens one that was dated ahead", async () => {
  const { site, anna } = new Broker(1);
  const server = await site.serve();
  setLogTime(site, Date.now() + YEAR_MS);
  const link = async (expiresIn: number) => (await server.post("/api/agent/invest/links", anna, { role: "investor", user: "anna", expiresIn })).json;
  const brief = await link(1);
  assert.ok(isNear(brief.expiresAt, Date.now()));
  await until(async () => (await server.get("/api/agent/invest/world", brief.token)).status === 401);

  const digest = sha256((await link(60)).token);
  const [created, expires] = [0, 60_000].map((life) => new Date(Date.now() + YEAR_MS + life));
  const terms = { digest: `sha256:${digest.toString("hex")}`, domains: ["invest"], role: "investor", user: "anna", link: true, created, expires };
  site.sql(`UPDATE tokens SET terms = ${bytes(JSON.stringify(terms))} WHERE digest = ${bytes(digest)}`);
  site.ok("clock", "reset", "--reason", REASON);
  const listed = JSON.parse(site.ok("token", "list", "--json")).find(({ id }) => digest.toString("hex").startsWith(id));
  assert.ok(isNear(listed.expires, Date.now()), listed.expires);
});

test("time goes back only across a reset that was sent as it was logged", async () => {
  const broker = new Broker(1);
  const { site, auditor } = broker;
  const server = await site.serve();
  const assertFails = async (lie: (bundle: Bundle) => unknown, title: string, claim: string, entry: number) => {
    const url = await mock(async ({ pathname, search }) => {
      const { status, bytes: honest } = await server.get(pathname + search, auditor);
      if (!pathname.endsWith("/range")) return { status, body: honest };
      const bundle = readBundle(honest);
      lie(bundle);
      return { status, body: writeBundle(bundle) };
    });
    await assert.rejects(promisify(execFile)(BINARY, ["verify", url]), { code: 3, stderr: new RegExp(`${title} fails at entry ${entry}`) });
    const second: Json = await verify(site.key(), "invest", fetchBundles(url, "invest", auditor));
    assert.deepEqual([second.claim, second.entry], [claim, entry]);
  };
  setLogTime(site, Date.now() + YEAR_MS);
  await broker.deposit(server);
  site.ok("clock", "reset", "--reason", REASON);
  await assertFails(({ cover }) => delete cover.clockResets, "Nothing owed", "nothingOwed", 5);
  await assertFails(({ cover: { clockResets: [reset] } }) => (reset.envelope = reset.envelope.replace(/"at":"2/, '"at":"3')), "Intact", "intact", 5);
  await assertFails(({ cover: { clockResets: [reset] } }) => (reset.parts = `${reset.parts.slice(0, -2)}21`), "Intact", "intact", 5);

  // The operator turns the time back by hand, and then has a reset understate how far.
  setLogTime(site, Date.now() + YEAR_MS);
  await broker.deposit(server);
  site.ok("backup", "ahead");
  setLogTime(site, Date.now());
  await broker.deposit(server);
  await assertFails(() => {}, "No gaps", "noGaps", 7);

  await server.stop();
  site.ok("restore", "ahead", "--accept-going-back");
  setLogTime(site, Date.now() + 3_600_000);
  site.ok("clock", "reset", "--reason", "An hour, no more");
  assert.match(site.run("verify", site.data).stderr, /No gaps fails at entry 7.*had reached/);
  const second: Json = await verify(site.key(), "invest", fetchBundles((await site.serve()).url, "invest", auditor));
  assert.deepEqual([second.claim, second.entry], ["noGaps", 7]);
});
