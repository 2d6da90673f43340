// What only PostgreSQL has: moving there, TLS, keys apart from the data, and a database that goes away.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";
import { newDatabase, Postgres, psql } from "../harness/postgres.ts";
import { until } from "../harness/wait.ts";
import { assertKept, Broker, times } from "./broker.ts";

test("migrate keeps the root, the tokens and every answer, and closes the old copy", async () => {
  const [broker, database] = [new Broker(5, new Site(null)), newDatabase()];
  const site = broker.site.tell("deals");
  const old = await site.serve();
  assert.match(site.ok("migrate", "--database", database), /^Moved \d+ entries/);
  const moved = await site.serve("--database", database);
  for (const path of ["/tlog/checkpoint", "/tlog/index/checkpoint", "/api/document/invest/decisions", "/api/agent/invest/world"]) {
    const [before, after] = [await old.get(path, broker.auditor), await moved.get(path, broker.auditor)];
    assert.deepEqual([after.status, after.text], [200, before.text]);
  }
  assert.equal((await broker.deposit(moved)).status, 200);
  assert.equal((await broker.deposit(old)).status, 500);
  assert.match(site.run("token", "new", "--admin").stderr, /was moved to PostgreSQL/);
  await assert.rejects(site.serve(), /did not start/);
  assert.match(site.run("migrate", "--database", database).stderr, /holds a log already/);
  assert.match(site.run("migrate").stderr, /--database/);
  assert.match(site.run("migrate", "--data", "typo", "--database", newDatabase()).stderr, /typo: it holds no log/);
  site.env.LINEAGE_DATABASE = database;
  assert.equal(broker.cash(), 6);
  broker.audit();
});

test("a second server needs the same key, from a file or the environment, and no folder", () => {
  const first = new Site(newDatabase());
  const [key, file, second] = [first.key(), join(first.data, "signing.key"), new Site(first.env.LINEAGE_DATABASE)];
  const refused = second.run("key");
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /needs its signing key; give it with --key-file or LINEAGE_SIGNING_KEY/);
  assert.equal(second.ok("key", "--key-file", file), key);
  const stranger = new Site(null);
  stranger.key();
  assert.match(second.run("key", "--key-file", join(stranger.data, "signing.key")).stderr, /not the key of the log/);
  second.env.LINEAGE_SIGNING_KEY = readFileSync(file, "utf8").replace("\n", "\r\n");
  assert.equal(second.key(), key);
  assert.ok(!existsSync(second.data));
});

test("TLS is used and its certificate checked, and no error shows the password", async () => {
  const postgres = new Postgres({ tls: true });
  const plain = newDatabase(postgres.url);
  const database = plain.replace("lineage@", "lineage:hunter2@");
  const site = new Site(`${database}?sslmode=verify-full&sslrootcert=${join(postgres.folder, "server.crt")}`);
  const server = await site.serve();
  assert.equal(psql(plain, "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'lineage'"), "t");
  await server.stop();
  const refusals: [string, RegExp][] = [
    [`${database}?sslmode=require`, /certificate/],
    [`${database}?sslrootcert=${site.write("empty.pem", "")}`, /holds no PEM certificate/],
    [`${database}x?sslmode=disable`, /does not exist/],
    [`${newDatabase().replace("lineage@", "lineage:hunter2@")}?sslmode=verify-full`, /does not support TLS/],
    [database.replace("postgres:", "mysql:"), /write its URL as/],
  ];
  for (const [url, cause] of refusals) {
    const { status, stderr } = site.run("key", "--database", url);
    assert.equal(status, 2);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /hunter2/);
  }
});

test("dropped connections and a crash of the database lose nothing acknowledged", async () => {
  const postgres = new Postgres();
  const broker = new Broker(1, new Site(newDatabase(postgres.url)));
  const server = await broker.site.serve();
  const drop = () => broker.site.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'lineage'");
  drop();
  assert.equal((await broker.deposit(server)).status, 200, "an idle connection is replaced unnoticed");

  const receipts: Json[] = [];
  let [sent, failures, isOver] = [0, 0, false];
  const writers = times(6, async () => {
    while (!isOver) {
      const id = `deposit ${sent++}`;
      await until(async () => {
        const { status, json, text } = await broker.deposit(server, id);
        assert.ok([200, 500, 503].includes(status), text);
        return status === 200 ? receipts.push(json.receipt) : void failures++;
      });
    }
  });
  const progress = (goal = receipts.length + 10) => Promise.race([until(() => receipts.length >= goal), writers]);
  try {
    for (let round = 0; round < 5; round++) await progress().then(drop);
    await progress();
    postgres.crash();
    await until(() => failures > 0);
    assert.deepEqual([(await server.get("/healthz")).status, (await server.get("/readyz")).status], [200, 503]);
    postgres.start();
    await progress();
  } finally {
    isOver = true;
  }
  await writers;
  assert.equal((await server.get("/readyz")).status, 200);
  await assertKept(server, receipts);
  assert.equal(broker.cash(), 2 + sent);
  broker.audit();
});
