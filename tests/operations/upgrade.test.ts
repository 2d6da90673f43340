// A store that release 0.1.0 wrote, under each kind of verb. The failures and kills at each statement are tested in Rust.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { ENGINE, newFolder, readProject, ROOT, Site } from "../harness/lineage.ts";

const frozen = (name: string) => readFileSync(join(ROOT, "tests/frozen/0.1.0", name));

/** The release's tables as it made them in PostgreSQL, with the frozen store's rows. */
function fillDatabase(site: Site): void {
  const schema = readProject("server/ledger/src/store/migrations/1-first.sql");
  site.sql(schema.replaceAll("BLOB", "BYTEA").replaceAll("INTEGER", "BIGINT").replaceAll(" WITHOUT ROWID", ""));
  const file = site.write("frozen.sqlite", gunzipSync(frozen("store.sqlite.gz")));
  const dump = execFileSync("sqlite3", [file, ".dump --data-only"], { encoding: "utf8", maxBuffer: 1 << 30 });
  const input = dump.replaceAll(/\bx'(\w*)'/gi, "'\\x$1'");
  execFileSync("psql", ["-Xq1", "-v", "ON_ERROR_STOP=1", "-f", "-", site.env.LINEAGE_DATABASE], { input });
}

function released(site = new Site()): Site {
  mkdirSync(site.data);
  site.write("data/signing.key", frozen("store.test-key"));
  if (site.env.LINEAGE_DATABASE) fillDatabase(site);
  else site.write("data/lineage.sqlite", gunzipSync(frozen("store.sqlite.gz")));
  site.env.TMPDIR = newFolder();
  return site;
}

function formatOf(site: Site): number {
  const value = site.env.LINEAGE_DATABASE ? "convert_from(value, 'UTF8')" : "value";
  return Number(site.sql(`SELECT ${value} FROM meta WHERE name = x'${Buffer.from("format").toString("hex")}'`));
}

test(`verbs that read leave it as it is on ${ENGINE}, and answer as they do after the upgrade`, () => {
  const site = released();
  const verbs = [["key"], ["state", "--domain", "deals"], ["decisions", "--domain", "deals", "--json"], ["token", "list"]];
  const before = verbs.map((verb) => site.ok(...verb));
  const { status, stdout, stderr } = site.run("verify", site.data);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Replayed +holds/);
  assert.match(stderr, /older format 1, so a copy is read/);
  assert.equal(formatOf(site), 1);
  assert.deepEqual(readdirSync(site.env.TMPDIR), []);

  assert.match(site.ok("upgrade"), /^Upgraded the store from format 1 to \d+$/);
  assert.match(site.ok("upgrade"), /already$/);
  assert.deepEqual(verbs.map((verb) => site.ok(...verb)), before);
  assert.match(site.ok("verify", site.data), /Nothing newer +holds[^]*The stored state and indexes are what the log gives/);
});

test("a verb that writes upgrades it, but not with the wrong key", () => {
  const [site, stranger] = [released(), new Site(null)];
  stranger.key();
  assert.equal(site.run("token", "new", "--admin", "--key-file", join(stranger.data, "signing.key")).status, 2);
  assert.equal(formatOf(site), 1);
  assert.match(site.run("token", "new", "--admin").stderr, /upgrading the store from format 1/);
  assert.ok(formatOf(site) > 1);
});

test("one whose postings are lost or damaged is upgraded all the same", () => {
  for (const damage of ["DROP TABLE postings", "INSERT INTO postings VALUES (7, -1)"]) {
    const site = released();
    site.sql(damage);
    site.ok("upgrade");
    assert.match(site.ok("verify", site.data), /The stored state and indexes are what the log gives/);
  }
});

test("its backup keeps format 1, through a check and a restore", () => {
  const [site, backup] = [released(), new Site(null)];
  site.ok("backup", backup.data);
  assert.equal(formatOf(site), 1);
  backup.ok("verify", backup.data);
  for (const target of [site, new Site()]) {
    target.ok("restore", backup.data, "--accept-going-back");
    assert.match(target.ok("verify", target.data), /The stored state and indexes are what the log gives/);
  }
  assert.equal(formatOf(backup), 1);
});
