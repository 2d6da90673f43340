// `key next`, `key rotate`, a thief with the old key, and a new origin.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readBundle, writeBundle } from "../harness/bundle.ts";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { line, Signer, textOf } from "../harness/notes.ts";
import { until } from "../harness/wait.ts";
import { claimOf, startWitness, witnessed } from "../harness/witness.ts";
import { readKey } from "../verifier/note.ts";
import { openCheckpoint } from "../verifier/tree.ts";
import { fetchBundles, verify } from "../verifier/verify.ts";
import { assertKept, Broker, times } from "./broker.ts";

const ROW = "/api/document/invest/decisions?entity=Account&id=acc&format=evidence";

function report(site: Site, ...args: string[]): Json[] {
  return JSON.parse(site.ok("verify", "--json", ...args));
}

/** How each section came by its key. */
function sources(site: Site, ...args: string[]): string {
  return [...new Set(report(site, ...args).map((section) => claimOf(section, "logged").key))].join();
}

function fails(site: Site, args: string[], status: number, told: RegExp): void {
  const run = site.run(...args);
  assert.match(run.stderr, told);
  assert.equal(run.status, status);
}

async function evidence(broker: Broker, server: Server, name: string): Promise<string> {
  return broker.site.write(name, (await server.get(ROW, broker.anna)).bytes);
}

function secondOpinion(broker: Broker, server: Server, key: string): Promise<Json> {
  return verify(key, "invest", fetchBundles(server.url, "invest", broker.auditor, "index=1"));
}

test("the key changes under two running servers, and what was made before still verifies", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const servers = [await site.serve(), await site.serve()];
  const [server, old] = [servers[0], site.key()];
  const before = await evidence(broker, server, "before.evidence");
  fails(site, ["key", "rotate", join(site.data, "signing.key")], 1, /the log's key already/);
  const { fullKey: committed, next } = JSON.parse(site.ok("key", "next", "next.key", "--json"));
  assert.deepEqual([site.key(), site.ok("key", "--full"), committed], [old, committed, `${old},${next}`]);
  assert.equal(statSync(join(site.folder, "next.key")).mode & 0o777, 0o600);
  assert.match(site.ok("key", "next", "next.key"), /already commits/);
  fails(site, ["key", "next", "other.key"], 1, /only `lineage key rotate` changes/);
  const committedAt = site.write("seen", (await server.get("/tlog/checkpoint")).text);
  const link = await server.post("/api/agent/invest/links", broker.anna, { role: "investor", user: "anna" });
  assert.equal(new URLSearchParams(new URL(link.json.url).hash.slice(1)).get("next"), next);
  const stranger = new Site();
  stranger.key();
  fails(site, ["key", "rotate", join(stranger.data, "signing.key")], 1, /committed to another key/);

  const receipts: Json[] = [];
  let isRotated = false;
  const writers = times(2, async (number) => {
    for (let after = 0; after < 3; after += Number(isRotated)) receipts.push((await broker.deposit(servers[number])).json.receipt);
  });
  await until(() => receipts.length > 2);
  site.ok("key", "rotate", "next.key");
  isRotated = true;
  await writers;
  await assertKept(server, receipts);
  await openCheckpoint(receipts.at(-1).checkpoint, readKey(site.key())!);
  await assert.rejects(openCheckpoint(receipts.at(-1).checkpoint, readKey(old)!));

  const [live, after] = [[server.url, "--token", broker.auditor], await evidence(broker, server, "after.evidence")];
  for (const target of [live, [after]]) {
    assert.equal(sources(site, ...target, "--key", committed), "successor");
    assert.equal(sources(site, ...target, "--key", old), "unconfirmed");
    assert.equal(sources(site, ...target, "--key", site.key()), "given");
  }
  assert.equal(sources(site, ...live, "--key", old, "--since", committedAt), "successor");
  assert.equal(sources(site, ...live, "--key", old, "--since", after), "unconfirmed");
  assert.equal(claimOf(report(site, ...live, "--key", site.key(), "--since", before)[1], "notRewritten").standing, "holds");
  assert.equal(sources(site, before, "--key", old), "given");
  assert.equal(sources(site, before, "--key", site.ok("key", "--full")), "retired");
  fails(site, ["verify", before, "--key", site.key()], 3, /signed by another key.*key --full/);
  assert.equal((await secondOpinion(broker, server, committed)).keys.succession, "confirmed");
  assert.equal((await secondOpinion(broker, server, old)).keys.succession, "unconfirmed");
  site.ok("why", "1", "--addr", server.url, "--token", broker.auditor, "--key", committed);
  assert.match(site.ok("reads", "verify", "--domain", "invest", "--key", committed), /signed with the given key/);
  assert.equal(claimOf(report(site, ...live, "--key", committed)[1], "nothingNewer").standing, "holds");
  await Promise.all(servers.map((each) => each.stop()));

  site.ok("backup", "backup");
  rmSync(join(site.folder, "backup/signing.key"));
  assert.match(site.ok("verify", "backup", "--key", committed), /Verdict: verified\nThe stored state and indexes are what the log gives/);
});

test("a server with a key file of its own signs nothing until it has the new key, and import ids stay", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  site.ok("init", "loans");
  const csv = site.write("loans.csv", "loan\n1\n");
  const maps = ["intent='apply'", "status='noted'", "subject.entity='Loan'", "subject.id=loan"];
  const load = () => JSON.parse(site.ok("import", "csv", csv, "--domain", "loans", "--json", "--map", ...maps));
  assert.equal(load().taken, 1);
  copyFileSync(join(site.data, "signing.key"), join(site.folder, "own.key"));
  const server = await site.serve("--key-file", "own.key");
  shell(site, documented("docs/keys.md", "key next next.key") + documented("docs/keys.md", "key rotate"));
  const refused = await broker.deposit(server);
  assert.deepEqual([refused.status, /lacks the signing key/.test(refused.text)], [503, true]);
  fails(site, ["key", "--key-file", "own.key"], 2, /has changed its key/);
  copyFileSync(join(site.folder, "next.key"), join(site.folder, "own.key"));
  assert.equal((await broker.deposit(server)).status, 200);
  await server.stop();
  site.ok("key", "rotate", "after.key");
  site.env.LINEAGE_SIGNING_KEY = readFileSync(join(site.folder, "after.key"), "utf8");
  assert.deepEqual([load().taken, broker.cash()], [0, 2]);
});

test("both keys sign for a time, for a reader who knows only the old one", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const [server, old] = [await site.serve(), site.key()];
  site.ok("key", "next", "next.key");
  site.ok("key", "rotate", "next.key", "--both-for", "1h");
  const { checkpoint } = (await broker.deposit(server)).json.receipt;
  for (const key of [old, site.key()]) await openCheckpoint(checkpoint, readKey(key)!);
  const file = await evidence(broker, server, "both.evidence");
  assert.ok(readFileSync(file, "latin1").includes(`"key":"${old}","scope"`));
  assert.equal(sources(site, file, "--key", site.key()), "given");

  const between = site.key();
  site.ok("key", "next", "after.key");
  site.ok("key", "rotate", "after.key", "--both-for", "0");
  const later = (await broker.deposit(server)).json.receipt.checkpoint;
  for (const key of [old, between]) await assert.rejects(openCheckpoint(later, readKey(key)!));
  await server.stop();
});

test("a forged succession fails", async () => {
  const broker = new Broker(1, new Site(null));
  const { site } = broker;
  const old = Signer.of(readFileSync(join(site.data, "signing.key"), "utf8"));
  site.ok("backup", "stolen");
  site.ok("key", "next", "next.key");
  const committed = site.ok("key", "--full");
  const honest = await site.serve();
  const seen = site.write("seen", (await honest.get("/tlog/checkpoint")).text);
  const bundle = readBundle((await honest.get("/api/sealed/invest/range", broker.auditor)).bytes);
  await honest.stop();

  // The thief has a copy from before the commitment, and makes another.
  const stolen = ["--data", "stolen"];
  site.ok("key", "next", "thief.key", ...stolen);
  site.ok("key", "rotate", "thief.key", ...stolen);
  const server = await site.serve(...stolen);
  const file = await evidence(broker, server, "forged.evidence");
  for (const reader of [[server.url, "--key", committed], [file, "--key", committed], [server.url, "--key", old.key(), "--since", seen]]) {
    fails(site, ["verify", ...reader], 3, /Logged fails: a forged succession/);
  }
  assert.match((await secondOpinion(broker, server, committed)).reason, /a forged succession/);
  await server.stop();

  // Or keeps the true history, and states another commitment than the one that is logged, or none.
  const statement = old.sign(`lineage-key/v1\nentry 4\ntime 2026-01-01T00:00:00Z\nkey ${old.key()}\nnext ${new Signer("x").commitment()}\n`);
  for (const stated of [line("lineage-key/v1", Buffer.alloc(4), Buffer.from(statement)), ""]) {
    const checkpoint = old.sign(textOf(bundle.checkpoint)) + stated;
    rmSync(join(site.folder, "site"), { recursive: true, force: true });
    site.ok("export", "site");
    site.write("site/tlog/checkpoint", checkpoint);
    fails(site, ["verify", "site", "--key", old.key()], 3, /Logged fails at entry 4: a forged succession/);
    const outcome: Json = await verify(old.key(), "invest", [writeBundle({ ...bundle, checkpoint })]);
    assert.deepEqual([outcome.claim, outcome.entry], ["logged", 4]);
  }
});

test("a restored log goes on under a new origin, which its witness takes and its readers see", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const old = site.key();
  const first = await startWitness(site, "a", old);
  site.ok("backup", "backup");
  let server = await site.serve("--policy", site.write("policy", `${first.line}\nquorum a\n`));
  const kept = await evidence(broker, server, "kept.evidence");
  await times(3, () => broker.deposit(server));
  const later = await evidence(broker, server, "lost.evidence");
  const lost = site.write("lost", await witnessed(server));
  await Promise.all([server.stop(), first.server.stop()]);

  const restore = ["restore", join(site.folder, "backup"), "--accept-going-back", "--new-origin"];
  fails(site, [...restore, old.split("+")[0]], 1, /has signed as .* before/);
  fails(site, [...restore, "two words"], 1, /cannot name a log/);
  const foreign = site.write("foreign", new Signer(old.split("+")[0]).sign(textOf(readFileSync(lost, "utf8"))));
  fails(site, [...restore, "log.example/2", "--last", foreign], 1, /--last: the checkpoint is not signed/);
  assert.equal(broker.cash(), 4);
  assert.match(new Site().ok(...restore, "log.example/2", "--last", lost), /ended at 7 entries/);
  assert.match(site.ok(...restore, "log.example/2"), /goes on as log\.example\/2\. It says that \S+ ended at 7 entries/);

  assert.equal(sources(site, later, "--key", site.ok("key", "--full")), "formerOrigin");
  assert.match(site.ok("verify", later, "--key", site.ok("key", "--full")), /an origin that the log has since left\. A restore may have lost/);

  const witness = await startWitness(site, "a", site.key());
  const policy = site.write("policy", `${witness.line}\nquorum a\n`);
  server = await site.serve();
  assert.match(site.ok("verify", server.url, "--policy", policy), /Witnessed +not checked +The log is not yet witnessed/);
  assert.equal((await verify(old, "invest", fetchBundles(server.url, "invest", broker.auditor, "index=1"), readFileSync(policy, "utf8"))).verdict, "verified");
  await server.stop();
  server = await site.serve("--policy", policy);
  await broker.deposit(server);
  await witnessed(server);
  const file = await evidence(broker, server, "new.evidence");
  const live = [server.url, "--token", broker.auditor];
  for (const reader of [[...live, "--key", old, "--since", kept], [...live, "--key", site.key()], [file, "--key", old]]) {
    const section = report(site, ...reader, "--policy", policy).at(-1);
    const [{ from, to, kept: shared, lastSize }] = claimOf(section, "logged").continues;
    assert.deepEqual([section.verdict, from, to, shared, lastSize], ["verified", old.split("+")[0], "log.example/2", 4, 7]);
    assert.equal(claimOf(section, "witnessed").standing, "holds");
  }
  fails(site, ["verify", server.url, "--since", lost], 3, /was restored to 4 entries, and goes on as log\.example\/2/);
  assert.deepEqual((await secondOpinion(broker, server, old)).keys.origins, [{ from: old.split("+")[0], kept: 4, lastSize: 7 }]);

  site.ok("key", "rename", "log.example/3");
  assert.equal((await broker.deposit(server)).json.receipt.checkpoint.split("\n")[0], "log.example/3");
  assert.equal(claimOf(report(site, ...live, "--key", old, "--since", file)[0], "notRewritten").standing, "holds");
  await Promise.all([server.stop(), witness.server.stop()]);
  broker.audit();
});
