// backup, restore, rebuild, and stores that were edited or are too new.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sha256 } from "../harness/bundle.ts";
import { BINARY, ENGINE, type Json, Site } from "../harness/lineage.ts";
import { insertBlock, unposting } from "../harness/postings.ts";
import { until } from "../harness/wait.ts";
import { assertKept, Broker, times } from "./broker.ts";

const bytes = (text: string) => `x'${Buffer.from(text).toString("hex")}'`;

test("a backup taken under writes is whole, private, and serves again once restored", async () => {
  const broker = new Broker(1);
  const [server, receipts, backup] = [await broker.site.serve(), [] as Json[], join(broker.site.folder, "backup")];
  const writers = times(4, async () => {
    while (receipts.length < 60) receipts.push((await broker.deposit(server)).json.receipt);
  });
  await until(() => receipts.length >= 10);
  const before = [...receipts];
  assert.match(broker.site.ok("backup", backup), /and the signing key$/);
  await writers;
  assert.deepEqual([statSync(backup).mode & 0o777, statSync(join(backup, "signing.key")).mode & 0o777], [0o700, 0o600]);
  assert.match(broker.site.run("backup", backup).stderr, /exists already/);
  broker.site.ok("verify", backup);

  const fresh = new Site();
  fresh.ok("restore", backup, "--accept-going-back");
  const restored = await fresh.serve();
  await assertKept(restored, before);
  assert.equal((await broker.deposit(restored)).status, 200);
  fresh.ok("verify", fresh.data);
});

test("restore says what it costs, changes nothing without the flag, and a reader sees the rewind", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  site.ok("backup", "backup");
  const server = await site.serve();
  const { receipt } = (await broker.deposit(server)).json;
  await server.stop();
  const refused = site.run("restore", "backup");
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /The backup has 4 entries\. The log here has 5\.[^]*erased[^]*--accept-going-back/);
  assert.equal(broker.cash(), 2);
  site.ok("restore", "backup", "--accept-going-back");
  assert.equal(broker.cash(), 1);
  broker.audit();
  assert.equal(site.run("verify", site.data, "--since", site.write("seen.txt", receipt.checkpoint)).status, 3);
});

test("restore refuses what is no backup, a damaged one, another log's place, and a missing key", () => {
  const { site } = new Broker(1);
  const restore = (into: Site, folder: string) => into.run("restore", folder, "--accept-going-back");
  assert.match(restore(site, "nowhere").stderr, /not a folder that `lineage backup` wrote/);
  assert.match(site.run("backup", "copy", "--data", "typo", "--database", "").stderr, /typo: it holds no log/);

  const copy = new Site(null);
  site.ok("backup", copy.data);
  const other = new Broker(7);
  assert.notEqual(restore(other.site, copy.data).status, 0);
  assert.equal(other.cash(), 7);
  copy.sql("DELETE FROM entries WHERE entry = 2");
  assert.equal(restore(site, copy.data).status, 3);
  site.ok("verify", site.data);

  assert.match(site.ok("backup", "keyless", "--key-file", join(site.data, "signing.key")), /but not the signing key$/);
  assert.ok(!existsSync(join(site.folder, "keyless/signing.key")));
  assert.match(restore(new Site(), join(site.folder, "keyless")).stderr, /needs its signing key/);
});

test("restore is refused while a server runs, and changes nothing", async () => {
  const broker = new Broker(1);
  broker.site.ok("backup", "backup");
  const server = await broker.site.serve();
  await broker.deposit(server);
  const refused = broker.site.run("restore", "backup", "--accept-going-back");
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /a server or another command has this log open; stop it first/);
  assert.equal((await broker.deposit(server)).status, 200);
  assert.equal(broker.cash(), 3);
  await server.stop("SIGKILL");
  broker.site.ok("restore", "backup", "--accept-going-back");
  assert.equal(broker.cash(), 1);
});

test("a backup that is stopped leaves no copy behind, or none after the next", async () => {
  const { site } = new Broker(1);
  const drafts = () => readdirSync(site.folder).filter((name) => name.startsWith("."));
  const stopMidway = async (signal: NodeJS.Signals) => {
    const child = spawn(BINARY, ["backup", "backup"], { cwd: site.folder, env: site.env });
    await until(() => drafts().some((draft) => existsSync(join(site.folder, draft, "data/lineage.sqlite"))));
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [null, signal]);
    assert.ok(!existsSync(join(site.folder, "backup")));
  };
  // Padding, so that there is a middle to stop in.
  site.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400000) INSERT INTO read_postings SELECT 7, i FROM n");
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    await stopMidway(signal);
    assert.deepEqual(drafts(), []);
  }
  await stopMidway("SIGKILL");
  assert.equal(drafts().length, 1);
  site.sql("DELETE FROM read_postings WHERE key = 7");
  site.ok("backup", "backup");
  assert.deepEqual(drafts(), []);
});

test("a store of a newer format is refused, and left as it was", () => {
  const { site } = new Broker(1);
  site.ok("backup", "backup");
  site.sql(`UPDATE meta SET value = ${bytes("999")} WHERE name = ${bytes("format")}`);
  const content = () => (ENGINE === "sqlite" ? readFileSync(join(site.data, "lineage.sqlite")) : site.sql("SELECT xmin, * FROM meta ORDER BY name"));
  const before = content();
  for (const verb of [["serve", "--listen", "127.0.0.1:0"], ["rebuild"], ["upgrade"], ["key"], ["token", "new", "--admin"], ["restore", "backup", "--accept-going-back"]]) {
    const { status, stderr } = site.run(...verb);
    assert.equal(status, 2);
    assert.match(stderr, /this store has format 999, and this Lineage reads format \d+; use a newer one/);
  }
  assert.deepEqual(content(), before);
});

test("a running server stops using a store that a newer release has taken over", async () => {
  const site = new Site().tell("deals");
  const [token, server] = [site.token("deals", "customer", "user_x"), await site.serve()];
  const setFormat = (format: string) => site.sql(`UPDATE meta SET value = ${bytes(format)} WHERE name = ${bytes("format")}`);
  const size = await server.size();
  const current = String(JSON.parse(site.ok("upgrade", "--json")).to);
  setFormat("999");
  const { status, json } = await server.post("/api/agent/deals/exec/cancel_deal", token, { params: { deal: "deal_42" } });
  assert.deepEqual([status, json.error.class], [503, "Unavailable"]);
  assert.equal((await server.get("/readyz")).status, 503);
  setFormat(current);
  assert.equal(await server.size(), size);
});

test("verify catches each edit to a derived table, and rebuild mends it", async (t) => {
  const site = new Site().tell("deals", "invest");
  const answers = () => ["deals", "invest"].flatMap((domain) => ["state", "decisions"].map((verb) => site.ok(verb, "--domain", domain, "--json")));
  const before = answers();
  site.ok("verify", site.data);
  const edits = {
    "a row's value": `UPDATE rows SET data = (SELECT data FROM rows WHERE id = ${bytes("deal_42")}) WHERE id = ${bytes("acc_anna")}`,
    "a row removed": `DELETE FROM rows WHERE id = ${bytes("deal_42")}`,
    "an entry's postings removed": () => unposting(site, 5),
    "a posting added": insertBlock("0", [{ key: 2n ** 63n - 1n, entry: 7n }]),
    "a block of postings misplaced": "UPDATE posting_blocks SET entry = entry + 1 WHERE key = (SELECT min(key) FROM posting_blocks)",
    "a block of postings before any entry": "UPDATE posting_blocks SET entry = -1 WHERE key = (SELECT min(key) FROM posting_blocks)",
    "a block of postings past any entry": `UPDATE posting_blocks SET entry = ${2n ** 63n - 1n} WHERE key = (SELECT min(key) FROM posting_blocks)`,
    "a block of postings garbled": "UPDATE posting_blocks SET block = x'ffff' WHERE key = (SELECT min(key) FROM posting_blocks)",
    "no postings": "DELETE FROM posting_blocks",
    "no levels of postings": "DELETE FROM posting_levels",
    "a group emptied": "DELETE FROM members WHERE key = (SELECT min(key) FROM members)",
    "no cells": "DELETE FROM cells",
    "a tile": "UPDATE tiles SET hashes = x'00'",
  };
  for (const [name, edit] of Object.entries(edits)) {
    await t.test(name, () => {
      site.sql(typeof edit === "string" ? edit : edit());
      const { status, stderr, stdout } = site.run("verify", site.data);
      assert.equal(status, 3);
      assert.match(stdout + stderr, /derived tables differ[^]*lineage rebuild/);
      site.ok("rebuild");
      site.ok("verify", site.data);
    });
  }
  site.sql("DROP TABLE members");
  site.ok("rebuild");
  assert.deepEqual(answers(), before);
});

test("rebuild does not cover up an edit to the log", async (t) => {
  const edits = {
    "parts swapped": "UPDATE entries SET parts = (SELECT parts FROM entries WHERE entry = 1) WHERE entry = 2",
    "a shape removed": "DELETE FROM shapes WHERE number = (SELECT max(number) FROM shapes)",
    "the last entry removed": "DELETE FROM entries WHERE entry = 3",
    "an entry added": "INSERT INTO entries SELECT 4, leaf, body, parts FROM entries WHERE entry = 2",
    "an entry repeated": "DELETE FROM entries WHERE entry = 3; INSERT INTO entries SELECT 3, leaf, body, parts FROM entries WHERE entry = 2",
  };
  for (const [name, edit] of Object.entries(edits)) {
    await t.test(name, () => {
      const broker = new Broker(9);
      broker.site.sql(edit);
      assert.equal(broker.site.run("rebuild").status, 3);
      assert.equal(broker.site.run("verify", broker.site.data).status, 3);
      assert.equal(broker.cash(), 9);
    });
  }
});

test("the derived tables check out after appeals, reviews and erasures, and a rebuild revives nothing", async () => {
  const site = new Site().tell("invest");
  const [server, anna, clerk] = [await site.serve(), site.token("invest", "investor", "anna"), site.token("invest", "operations", "oscar")];
  const post = async (route: string, token: string, body: Json) => {
    const { status, text } = await server.post(`/api/agent/invest/${route}`, token, body);
    assert.ok(status === 200 || (route === "review" && status === 409), text);
  };
  await post("appeal", anna, { effectId: "e11", statement: "Please look again" });
  await post("review", clerk, { effectId: "e11", outcome: "confirm", reason: "Looked again" });

  await post("erase", clerk, { user: "anna", reason: "She asked" });
  site.ok("verify", site.data);
  const answers = () => Promise.all(["decisions", "world", "reviews"].map(async (route) => (await server.get(`/api/agent/invest/${route}`, clerk)).text));
  const before = await answers();
  site.sql("DELETE FROM rows; DELETE FROM members; DELETE FROM posting_blocks");
  site.ok("rebuild");
  site.ok("verify", site.data);
  assert.deepEqual(await answers(), before);
  assert.doesNotMatch(site.ok("state", "--domain", "invest"), /Anna Keller/);
});

test("World's objects and references are checked, and rebuilt but for a payload", async () => {
  const site = new Site();
  await (await site.demo()).stop();
  site.ok("verify", site.data);
  for (const edit of ["DELETE FROM refs", "UPDATE objects SET name = x'00'"]) {
    site.sql(edit);
    assert.equal(site.run("verify", site.data).status, 3, edit);
    site.ok("rebuild");
    site.ok("verify", site.data);
  }
  site.sql("UPDATE objects SET payload = x'00'");
  assert.match(site.run("rebuild").stderr, /its object sha256:\w+ is missing or changed/);
});

test("whoever can write to the store, but lacks the key, gets no fork signed", async () => {
  const site = new Site().tell("invest");
  const [server, auditor, ben] = [await site.serve(), site.token("invest", "auditor", "aud"), site.token("invest", "investor", "ben")];
  const note = (await server.get("/tlog/checkpoint")).text.split("\n");
  assert.equal((await server.get("/api/sealed/invest/range?size=3", auditor)).status, 200);

  const leaves = Array.from({ length: Number(note[1]) }, (_, n) => sha256(`forged ${n}`));
  const root = (hashes: Buffer[]): Buffer => {
    const split = 2 ** Math.floor(Math.log2(hashes.length - 1));
    return hashes.length === 1 ? hashes[0] : sha256(Buffer.of(1), root(hashes.slice(0, split)), root(hashes.slice(split)));
  };
  site.sql(`UPDATE tiles SET hashes = x'${Buffer.concat(leaves).toString("hex")}'`);
  assert.equal((await server.get("/api/sealed/invest/range?size=3", auditor)).status, 500);
  site.sql(`UPDATE meta SET value = ${bytes(note.with(2, root(leaves).toString("base64")).join("\n"))} WHERE name = ${bytes("checkpoint")}`);
  assert.equal((await server.get("/api/sealed/invest/range?size=3", auditor)).status, 500);
  assert.equal((await server.post("/api/agent/invest/exec/deposit", ben, { params: { account: "acc_ben", amount: 1 } })).status, 500);
  await until(() => server.log.includes("the stored checkpoint"));
});
