// `lineage verify` against honest and altered logs.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { BINARY, ENGINE, type Server, Site } from "../harness/lineage.ts";
import { liar, listen } from "../harness/net.ts";

let site: Site, server: Server, auditor: string;
const deposit = (n: number) => ({
  id: `d${n}`, at: "2026-05-01T09:00:00Z", user: "ben", role: "investor", intent: "deposit", params: { account: "acc_ben", amount: n + 1 },
});
const standings = (section) => Object.fromEntries(section.claims.map(({ claim, standing }) => [claim, standing]));

before(async () => {
  site = new Site().tell("deals", "invest").importLines("invest", Array.from({ length: 300 }, (_, n) => deposit(n)));
  auditor = site.token("invest", "auditor", "audrey");
  server = await site.serve();
});

test("an auditor's claims hold, over several tiles", () => {
  const [, invest] = JSON.parse(site.ok("verify", server.url, "--token", auditor, "--key", site.key(), "--json"));
  assert.deepEqual(standings(invest), {
    intact: "holds", logged: "holds", noGaps: "holds", complete: "holds",
    notRewritten: "notChecked", replayed: "holds", confirmedOutside: "notChecked",
    nothingNewer: "holds", witnessed: "notChecked",
  });
  assert.equal(invest.counts.replayed, 334);
});

test("a restricted reader checks what they see, and anyone checks the tree", () => {
  const [, own] = JSON.parse(site.ok("verify", server.url, "--token", site.token("invest", "agent", "bot_1"), "--json"));
  assert.equal(own.verdict, "verified");
  assert.match(own.claims[5].reason, /as stated/);
  const [tree, ...rest] = JSON.parse(site.ok("verify", server.url, "--json"));
  assert.deepEqual([tree.verdict, standings(tree).logged, tree.domainsNotRead, rest], ["unchecked", "holds", ["deals", "invest"], []]);
});

test("each public tile is held to the leaves", async () => {
  const flip = (bytes: Buffer) => Buffer.from(bytes.map((byte, at) => (at === 10 ? byte ^ 1 : byte)));
  const lies: [RegExp, (bytes: Buffer) => Buffer, RegExp][] = [
    [/tile\/0\/000$/, flip, /the tile 0\/000 does not match the leaves/],
    [/tile\/0\/001/, flip, /the tile 0\/001\.p\/\d+ does not match the leaves/],
    [/tile\/1\//, flip, /the tile 1\/000\.p\/1 does not match the leaves/],
    [/tile\/entries\/001/, flip, /the tile 0\/001\.p\/\d+ does not match the leaves/],
    [/tile\/entries\/000/, (bytes) => Buffer.concat([bytes, Buffer.alloc(2)]), /the bundle entries\/000 cannot be read/],
  ];
  for (const [path, alter, stderr] of lies) {
    const url = await liar(server, ({ pathname }, body) => (path.test(pathname) ? alter(body) : undefined));
    await assert.rejects(promisify(execFile)(BINARY, ["verify", url]), { code: 3, stderr });
  }
});

test("a tile or a checkpoint that is cut short is not checked, and is no fault", async () => {
  for (const path of [/tile\/0\/000$/, /tile\/1\//, /tile\/entries\/001/, /checkpoint/]) {
    const url = await liar(server, ({ pathname }, body) => (path.test(pathname) ? body.subarray(0, body.length >> 1) : undefined));
    await assert.rejects(promisify(execFile)(BINARY, ["verify", url]), { code: 1, stderr: /is cut short/ });
  }
});

test("a wrong key exits 3, and an unreachable server 1", async () => {
  assert.equal(site.run("verify", server.url, "--key", new Site().key()).status, 3);
  const gone = await site.serve();
  await gone.stop();
  assert.equal(site.run("verify", gone.url).status, 1);
});

test("a log must extend the checkpoint that was seen before", async () => {
  const [honest, fork] = [new Site().tell("invest"), new Site()];
  honest.ok("backup", "backup");
  fork.ok("restore", join(honest.folder, "backup"), "--accept-going-back");
  const served = await honest.importLines("invest", [deposit(1)]).serve();
  const seen = honest.write("seen", (await served.get("/tlog/checkpoint")).text);
  honest.importLines("invest", [deposit(2)]);
  assert.match(honest.ok("verify", served.url, "--since", seen), /Not rewritten +holds/);
  const forked = fork.importLines("invest", [deposit(3), deposit(4)]).run("verify", fork.data, "--since", seen);
  assert.equal(forked.status, 3);
  assert.match(forked.stdout, /Not rewritten +FAILS/);

  // One face for the public tree, and another for the records.
  const [other, token] = [await fork.serve(), fork.token("invest", "auditor", "audrey")];
  const twoFaced = createServer(async ({ url }, reply) => reply.end((await (url.startsWith("/tlog") ? served.get(url) : other.get(url, token))).bytes));
  await assert.rejects(promisify(execFile)(BINARY, ["verify", await listen(twoFaced)]), { code: 3, stderr: /Not rewritten fails/ });
});

test("an edit to a stored record is named by its entry", () => {
  for (const [column, from, to, claim] of [["parts", "acc_anna", "acc_anne", "Intact"], ["body", "rejected", "referred", "Logged"]]) {
    const edited = new Site().tell("invest");
    assert.match(edited.ok("verify", edited.data), /Replayed +holds/);
    const stored = (name: string, row: string) => edited.sql(`SELECT ${ENGINE === "postgres" ? `encode(${name}, 'hex')` : `hex(${name})`} FROM ${row}`);
    const changed = (hex: string) => Buffer.from(Buffer.from(hex, "hex").toString("latin1").replaceAll(from, to), "latin1").toString("hex");
    let edit = changed(stored(column, "entries WHERE entry = 11"));
    if (column === "body") {
      // The status is in the shape that the second byte names. This entry is given a shape of its own.
      edited.sql(`INSERT INTO shapes VALUES (127, x'${changed(stored("shape", `shapes WHERE number = ${parseInt(edit.slice(2, 4), 16)}`))}')`);
      edit = `807f${edit.slice(4)}`;
    }
    edited.sql(`UPDATE entries SET ${column} = x'${edit}' WHERE entry = 11`);
    const { status, stderr } = edited.run("verify", edited.data);
    assert.equal(status, 3);
    assert.match(stderr, new RegExp(`${claim} fails at entry 11`));
  }
});

test("a server cannot pass off a lesser check as an auditor's", async () => {
  const refusing = createServer(async ({ url }, reply) =>
    url.includes("/range") ? reply.writeHead(403).end() : reply.end((await server.get(url, auditor)).bytes));
  await assert.rejects(promisify(execFile)(BINARY, ["verify", await listen(refusing)]), { code: 1, stderr: /refused a full audit/ });
});

test("a verb that works on the folder refuses an address", () => {
  for (const verb of [["key"], ["token", "list"], ["export", "site"], ["rebuild"], ["init", "shop"]]) {
    assert.match(site.run("--addr", server.url, ...verb).stderr, /leave out --addr/);
  }
});

test("rules that were edited in the database fail Intact at their entry, and not as an outage", async () => {
  const edited = new Site().tell("deals", "invest");
  const [token, key] = [edited.token("invest", "auditor", "audrey"), edited.key()];
  const stored = edited.sql(`SELECT ${ENGINE === "postgres" ? "encode(body, 'hex')" : "hex(body)"} FROM entries WHERE entry = 0`);
  const changed = Buffer.from(Buffer.from(stored, "hex").toString().replace("amount <= 500", "amount <= 900"));
  edited.sql(`UPDATE entries SET body = x'${changed.toString("hex")}' WHERE entry = 0`);
  const served = await edited.serve();
  for (const target of [[served.url, "--token", token], [edited.data]]) {
    const { status, stdout, stderr } = edited.run("verify", ...target, "--key", key, "--json");
    const [report] = JSON.parse(stdout);
    assert.deepEqual([status, report.key, report.size], [3, key, await served.size()]);
    assert.ok(report.checkpoint.startsWith(`${key.split("+")[0]}\n`));
    assert.match(stderr, /Intact fails at entry 0/);
  }
});

test("every report has a date, and a failed one names the log, the key and the checkpoint", async () => {
  const [wrong, checkpoint] = [new Site().key(), (await server.get("/tlog/checkpoint")).text];
  const file = site.write("invest.evidence", (await server.get("/api/document/invest/decisions?format=evidence", auditor)).bytes);
  for (const target of [server.url, file]) {
    const [report] = JSON.parse(site.run("verify", target, "--key", wrong, "--json").stdout);
    assert.deepEqual([report.verdict, report.origin, report.key, report.checkpoint], ["failed", checkpoint.split("\n")[0], wrong, checkpoint]);
    assert.ok(Math.abs(Date.parse(report.checkedAt) - Date.now()) < 600_000, report.checkedAt);
  }
});
