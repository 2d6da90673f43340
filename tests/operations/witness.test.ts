// `lineage witness`, asked by a log that the test plays by hand.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sha256 } from "../harness/bundle.ts";
import { type Answer, type Server, Site } from "../harness/lineage.ts";
import { Signer, textOf } from "../harness/notes.ts";
import { startWitness } from "../harness/witness.ts";
import { setting, times } from "./broker.ts";

const log = new Signer("log.example");
const HASH = sha256(log.name).toString("hex");

/** A history is named by its last leaf, and shares all others with the rest. */
function leaves(size: number, last = `${size - 1}`): Buffer[] {
  return Array.from({ length: size }, (_, at) => sha256(Buffer.of(0), at === size - 1 ? last : `${at}`));
}

const split = (size: number) => 2 ** Math.floor(Math.log2(size - 1));

function root(hashes: Buffer[]): Buffer {
  if (hashes.length < 2) return hashes[0] ?? sha256();
  return sha256(Buffer.of(1), root(hashes.slice(0, split(hashes.length))), root(hashes.slice(split(hashes.length))));
}

/** RFC 6962, section 2.1.2. */
function proof(old: number, hashes: Buffer[], isWhole = true): Buffer[] {
  if (old === 0 || old >= hashes.length) return isWhole ? [] : [root(hashes)];
  const [left, right] = [hashes.slice(0, split(hashes.length)), hashes.slice(split(hashes.length))];
  return old <= left.length ? [...proof(old, left, isWhole), root(right)] : [...proof(old - left.length, right, false), root(left)];
}

function note(hashes: Buffer[], signer = log): string {
  return signer.sign(`${signer.name}\n${hashes.length}\n${root(hashes).toString("base64")}\n`);
}

function add(server: Server, old: number, hashes: Buffer[], signed = note(hashes), path = proof(old, hashes)): Promise<Answer> {
  return server.post("/add-checkpoint", undefined, `old ${old}\n${path.map((hash) => `${hash.toString("base64")}\n`).join("")}\n${signed}`);
}

test("it gives each of the protocol's answers, and keeps the evidence of a fork", async () => {
  const site = new Site(null);
  const { server } = await startWitness(site, "a", log.key());
  const status = async (answer: Promise<Answer>) => (await answer).status;
  assert.equal(await status(server.get(`/${HASH}/checkpoint`)), 404);
  assert.equal(await status(add(server, 0, leaves(3), note(leaves(3), new Signer("other.example")))), 404);
  assert.equal(await status(add(server, 0, leaves(3), note(leaves(3), new Signer(log.name)))), 403);
  assert.equal(await status(add(server, 0, leaves(3), note(leaves(3)).replace("\n3\n", "\n4\n"))), 403);
  assert.equal(await status(add(server, 4, leaves(3))), 400);
  assert.equal(await status(add(server, 0, leaves(3), note(leaves(3)), [sha256()])), 422);
  assert.equal(await status(add(server, 0, [], log.sign(`${log.name}\n0\n${sha256("x").toString("base64")}\n`))), 422);
  for (const body of ["", "old 0\n", `old 00\n\n${note([])}`, `old 0\nAA==\n\n${note([])}`, "old 0\n\nnothing", Buffer.of(255)]) {
    assert.equal(await status(server.post("/add-checkpoint", undefined, body)), 400);
  }

  assert.equal(await status(add(server, 0, [])), 200);
  const first = await add(server, 0, leaves(3), note(leaves(3)) + new Signer("spam.example").cosign("x\n"));
  const own = Signer.of(readFileSync(join(site.folder, "witness-a/witness.key"), "utf8"));
  const seconds = Number(Buffer.from(first.text.split(" ")[2], "base64").readBigUInt64BE(4));
  assert.equal(first.text, own.cosign(textOf(note(leaves(3))), seconds));
  assert.equal((await server.get(`/${HASH}/checkpoint`)).text, note(leaves(3)) + first.text);
  assert.equal(statSync(join(site.folder, "witness-a/witness.key")).mode & 0o777, 0o600);
  const behind = await add(server, 0, leaves(7));
  assert.deepEqual([behind.status, behind.headers.get("content-type"), behind.text], [409, "text/x.tlog.size", "3\n"]);
  assert.equal(await status(add(server, 3, leaves(7))), 200);
  assert.equal(await status(add(server, 7, leaves(7))), 200);

  const [fork, grown] = [leaves(7, "other"), [...leaves(7, "other"), sha256("more")]];
  assert.deepEqual([await status(add(server, 7, fork)), await status(add(server, 7, grown))], [422, 422]);
  for (const [kind, offered] of [["forks", fork], ["unproved", grown]] as const) {
    const folder = join(site.folder, "witness-a/logs", HASH, kind);
    const read = (file: string) => readFileSync(join(folder, ...readdirSync(folder), file), "utf8");
    assert.equal(read("offered.checkpoint"), note(offered));
    assert.ok(read("cosigned.checkpoint").startsWith(note(leaves(7))));
    const [one, other] = ["offered", "cosigned"].map((name) => join(folder, ...readdirSync(folder), `${name}.checkpoint`));
    const checked = (key: string) => site.run("verify", one, "--since", other, "--key", key);
    assert.equal(checked(log.key()).status, kind === "forks" ? 3 : 1);
    assert.match(checked(log.key()).stderr, kind === "forks" ? /two histories of its first 7/ : /prove no fault/);
    assert.equal(checked(new Signer(log.name).key()).status, 1);
  }

  writeFileSync(join(site.folder, "witness-a/logs", HASH, "checkpoint"), "damaged");
  assert.equal(await status(add(server, 0, fork)), 500);
  assert.equal(await server.stop(), 0);
  assert.match(site.run("witness", "--data", "witness-a", "--name", "b.example", "--print-key").stderr, /name is a\.example, and cannot change/);
});

test("of many histories that race through two processes, one is cosigned", async () => {
  const site = new Site(null);
  const servers = (await times(2, () => startWitness(site, "a", log.key()))).map(({ server }) => server);
  const answers = await times(24, (number) => add(servers[number % 2], 0, leaves(5, `history ${number}`)));
  assert.deepEqual(answers.map(({ status }) => status).toSorted(), [200, ...Array(23).fill(409)]);
  const winner = answers.findIndex(({ status }) => status === 200);
  assert.ok((await servers[0].get(`/${HASH}/checkpoint`)).text.startsWith(note(leaves(5, `history ${winner}`))));
  await Promise.all(servers.map((server) => server.stop()));
});

test("killed at any moment, it forgets nothing that it cosigned", async () => {
  const site = new Site(null);
  let cosigned = 0;
  for (let kill = 0; kill <= setting("LINEAGE_KILLS", 8); kill++) {
    const { server } = await startWitness(site, "a", log.key());
    let size = kill === 0 ? 0 : Number((await add(server, 0, [])).text);
    assert.ok(size === cosigned || size === cosigned + 1, `${size} are held, and ${cosigned} were cosigned`);
    let killed: Promise<unknown> | undefined;
    for (let answer; (answer = await add(server, size, leaves(size + 1)).catch(() => undefined)); ) {
      assert.equal(answer.status, 200);
      cosigned = ++size;
      killed ??= new Promise((done) => setTimeout(done, (kill * 7) % 30)).then(() => server.stop("SIGKILL"));
    }
    await killed;
  }
});
