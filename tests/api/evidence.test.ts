// Evidence files, `--since`, witnesses and the static export, through the CLI.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync, sign } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { sha256 } from "../harness/bundle.ts";
import { BINARY, type Json, Site } from "../harness/lineage.ts";
import { serveFolder } from "../harness/static.ts";

let site: Site, key: string;
const files: Record<string, string> = {};

const tasks = (count: number, prefix = "t") => Array.from({ length: count }, (_, n) => ({
  id: prefix + n, at: "2026-06-01T09:00:00Z", user: "other", role: "customer", intent: "publish_task", params: { taskId: prefix + n, title: "Quiet task", budget: 5 },
}));
const verified = (target: string, ...more: string[]) => JSON.parse(site.ok("verify", target, "--json", ...more));
const claim = (section, name: string) => section.claims.find((finding) => finding.claim === name);

function fails(args: string[], status: number, words: RegExp): void {
  const run = site.run(...args);
  assert.match(run.stderr, words);
  assert.equal(run.status, status);
}

function witness(name: string) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const body = Buffer.concat([Buffer.of(4), publicKey.export({ type: "spki", format: "der" }).subarray(-32)]);
  const id = sha256(`${name}\n`, body).subarray(0, 4);
  const cosign = (note: string, stated = 1_800_000_000n) => {
    const time = Buffer.alloc(8);
    time.writeBigUInt64BE(stated);
    const signature = sign(null, Buffer.from(`cosignature/v1\ntime 1800000000\n${note.split("\n\n")[0]}\n`), privateKey);
    return `${note}— ${name} ${Buffer.concat([id, time, signature]).toString("base64")}\n`;
  };
  return { key: `${name}+${id.toString("hex")}+${body.toString("base64")}`, cosign };
}

before(async () => {
  site = new Site().tell("deals", "invest").importLines("deals", tasks(300));
  key = site.key();
  const [auditor, customer] = [site.token("deals", "auditor", "audrey"), site.token("deals", "customer", "user_x")];
  const server = await site.serve();
  for (const [name, query, token] of [
    ["domain", "", auditor], ["early", "size=12", auditor], ["filtered", "entity=Deal&id=42&where=row.status='rejected'", auditor],
    ["row", "entity=Deal&id=42&limit=2", customer], ["decision", "effectId=e7", customer], ["list", "", customer],
    ["earlyRow", "entity=Deal&id=42&size=8", customer],
  ]) {
    const answer = await server.get(`/api/document/deals/decisions?format=evidence&${query}`, token);
    assert.equal(answer.status, 200, answer.text);
    files[name] = site.write(`${name}.evidence`, answer.bytes);
  }
  await server.stop();
});

test("with the server stopped, each kind of file verifies, and a list claims no more than it can", () => {
  const verdicts = Object.entries(files).map(([name, file]) => [name, verified(file, "--key", key)[0].verdict]);
  assert.deepEqual(Object.fromEntries(verdicts), {
    domain: "verified", early: "verified", filtered: "unchecked", row: "verified", decision: "verified", list: "unchecked", earlyRow: "verified",
  });
  const [whole] = verified(files.domain);
  assert.ok(whole.counts.replayed > 300);
  assert.match(claim(whole, "logged").reason, /the key that the file itself names/);
  const row = JSON.parse(site.ok("decisions", "--domain", "deals", "--entity", "Deal", "--id", "42"));
  assert.equal(verified(files.row)[0].records, row.lineage.length);
  // It has no index, so it names only its newest record.
  const newest = row.lineage.findLast(({ entryIndex }: Json) => entryIndex < 8).entryIndex;
  assert.match(verified(files.earlyRow)[0].title, new RegExp(`as of entry ${newest}$`));
  assert.match(site.ok("verify", files.earlyRow), /\nWhether newer records were left out was not checked\.\nVerdict: verified$/);
  assert.doesNotMatch(site.ok("verify", files.row), /left out was not checked/);
});

test("a file holds nothing that its reader may not see", () => {
  const holds = (name: string, text: string) => readFileSync(files[name]).includes(text);
  assert.deepEqual([holds("domain", "Quiet task"), holds("list", "Quiet task"), holds("domain", "acc_anna")], [true, false, false]);
});

test("an altered, a cut-off, a newer and a foreign file each say which", () => {
  const bytes = readFileSync(files.row);
  const check = (content: Uint8Array | string, status: number, words: RegExp) => fails(["verify", site.write("bad", content)], status, words);
  for (const at of [0, 17, 25, 40, bytes.length >> 1, bytes.length - 5]) check(bytes.map((byte, n) => (n === at ? byte ^ 2 : byte)), 3, /was altered/);
  check(Buffer.concat([bytes, Buffer.from("\n")]), 3, /was altered/);
  for (const length of [0, 10, 500, bytes.length - 1]) check(bytes.subarray(0, length), 1, /is cut off/);
  const start = Buffer.from(bytes.subarray(0, 26)).fill(2, 17, 18);
  check(Buffer.concat([start, sha256(start).subarray(0, 8), bytes.subarray(34)]), 1, /format 2, which is newer/);
  check('{"error": {"class": "SessionAbsent", "message": "this needs a token"}}', 1, /not a Lineage evidence file/);
  fails(["verify", files.row, "--key", new Site().key()], 3, /signed by another key/);
});

test("after an erasure, new files verify without the value", async () => {
  const own = new Site().tell("deals");
  const [auditor, server] = [own.token("deals", "auditor", "audrey"), await own.serve()];
  const fetched = async (query: string) => (await server.get(`/api/agent/deals/decisions?format=evidence&${query}`, auditor)).bytes;
  assert.ok((await fetched("")).includes("mend the checkout"));
  await server.post("/api/agent/deals/erase", own.token("deals", "support", "sam"), { user: "user_x", reason: "Asked" });
  for (const query of ["", "entity=Deal&id=42", "effectId=e18", "entity=Deal&id=42&size=25"]) {
    const bytes = await fetched(query);
    assert.ok(!bytes.includes("mend the checkout"));
    const { status, stderr } = own.run("verify", own.write("erased", bytes));
    assert.equal(status, 0, `${query}: ${stderr}`);
  }
  assert.match(String(await fetched("size=25")), /erased parts of entry \d+, so `size` must be above/);
});

test("a live log extends a file, and one rebuilt under the same key or another does not", async () => {
  const rebuilt = new Site();
  mkdirSync(rebuilt.data);
  cpSync(join(site.data, "signing.key"), join(rebuilt.data, "signing.key"));
  assert.equal(rebuilt.tell("deals", "invest").importLines("deals", tasks(310)).key(), key);
  const [live, other, stranger] = await Promise.all([site.importLines("deals", tasks(3, "u")).serve(), rebuilt.serve(), new Site().tell("deals").serve()]);
  const report = site.write("report.json", site.ok("verify", files.row, "--json"));
  for (const since of [files.row, files.domain, report]) {
    assert.equal(claim(verified(live.url, "--since", since)[0], "notRewritten").standing, "holds");
    fails(["verify", other.url, "--since", since], 3, /does not extend/);
    fails(["verify", stranger.url, "--since", since], 3, /not signed by the key/);
  }
});

test("the files that the operator writes from the folder verify", () => {
  for (const [query, verdict] of [["--entity Deal --id 42", "verified"], ["--effect-id e7", "verified"], ["--sample 3", "unchecked"]]) {
    const args = ["decisions", "--domain", "deals", "--format", "evidence", ...query.split(" ")];
    const [section] = verified(site.write("own.evidence", execFileSync(BINARY, args, { env: site.env })), "--key", key);
    assert.deepEqual([section.verdict, claim(section, "complete").standing], [verdict, "holds"]);
    assert.match(section.title, /as shown to the operator/);
  }
});

test("a file of another domain than the one named, and a report of a newer format, are refused", () => {
  fails(["verify", files.row, "--domain", "invest"], 1, /of the domain deals, not of "invest"/);
  const newer = site.write("newer.json", JSON.stringify([{ ...verified(files.row, "--domain", "deals")[0], version: 2 }]));
  fails(["verify", files.row, "--since", newer], 1, /report has format 2/);
});

test("a whole domain's file is proved against an earlier one; a row's says that it cannot be", () => {
  assert.equal(claim(verified(files.domain, "--since", files.early)[0], "notRewritten").standing, "holds");
  fails(["verify", files.row, "--since", files.early], 1, /holds no proof/);
  fails(["verify", files.row, "--since", site.write("notes", "hello")], 1, /notes: this is not an evidence file/);
});

test("a given witness must have cosigned, and others are passed over", () => {
  const [known, unknown] = [witness("known.example"), witness("unknown.example")];
  const note: string = verified(files.row)[0].checkpoint;
  const since = site.write("cosigned", known.cosign(unknown.cosign(note, 1n)).replaceAll("\n", "\r\n"));
  for (const target of [files.row, site.data]) {
    const [first] = verified(target, "--since", since, "--witness", known.key);
    assert.match(claim(first, "notRewritten").reason, /known\.example cosigned the first \d+ entries/);
    fails(["verify", target, "--since", since, "--witness", unknown.key], 3, target === files.row ? /signature by unknown\.example\S* is wrong/ : /cosignature by unknown\.example/);
    fails(["verify", target, "--witness", known.key], 3, /cosignature by known\.example/);
    fails(["verify", target, "--witness", key], 1, /a log's key, not a witness's/);
  }
});

test("an export holds no part unless a role is named", () => {
  const holds = (folder: string, text: string) => readdirSync(join(site.folder, folder), { recursive: true, withFileTypes: true })
    .some((file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(text));
  site.ok("export", "bare");
  site.ok("export", "own", "--domain", "deals", "--role", "customer", "--user", "user_x");
  const [mine, theirs] = ["Build a shop website", "Quiet task"];
  assert.deepEqual([holds("bare", mine), holds("bare", theirs), holds("own", mine), holds("own", theirs)], [false, false, true, false]);
  const [tree, ...rest] = verified("bare", "--key", key);
  assert.deepEqual([tree.verdict, claim(tree, "logged").standing, rest], ["unchecked", "holds", []]);
  fails(["export", "own"], 1, /is not empty/);
  fails(["export", "new", "--role", "auditor"], 1, /--domain \(deals, invest\)/);
  fails(["export", "new", "--role", "nobody", "--domain", "deals"], 1, /no role "nobody"/);
});

test("an export verifies from a plain web host, and not once a file of it is swapped or altered", async (t) => {
  site.ok("export", "full", "--domain", "deals", "--role", "auditor");
  const host = await serveFolder(site.folder);
  t.after(host.stop);
  assert.equal(verified(`${host.url}/full/`, "--key", key, "--since", files.row)[1].verdict, "verified");
  cpSync(files.early, join(site.folder, "full/deals.evidence"));
  fails(["verify", `${host.url}/full`], 3, /of another checkpoint/);
  const tile = join(site.folder, "full/tlog/tile/0/000");
  writeFileSync(tile, readFileSync(tile).reverse());
  fails(["verify", "full"], 3, /does not match the leaves/);
});

test("an export whose file is only a selection fails, and one whose file is cut off or gone names it", () => {
  site.ok("export", "part", "--domain", "deals", "--role", "auditor");
  assert.match(site.ok("verify", "part"), /Verdict: verified$/);
  assert.equal(claim(verified("part", "--since", files.early)[1], "notRewritten").standing, "holds");
  fails(["verify", "part", "--domain", "invest"], 1, /holds no records of the domain "invest"/);
  const file = join(site.folder, "part/deals.evidence");
  for (const query of ["--effect-id e7", "--entity Deal --id 42", "--as customer --viewer user_x --size 20"]) {
    writeFileSync(file, execFileSync(BINARY, ["decisions", "--domain", "deals", "--format", "evidence", ...query.split(" ")], { env: site.env }));
    fails(["verify", "part"], 3, /only a selection/);
  }
  writeFileSync(file, readFileSync(file).subarray(0, 900));
  fails(["verify", "part"], 1, /deals\.evidence: .*cut off/);
  rmSync(file);
  fails(["verify", "part"], 1, /the export lacks deals\.evidence/);
});

test("an address that is not a log's says what to give", async () => {
  const server = await site.serve();
  fails(["verify", `${server.url}/audit`], 1, /without a page's path/);
  fails(["verify", server.url.replace("http://", "")], 1, /an address starts with/);
});
