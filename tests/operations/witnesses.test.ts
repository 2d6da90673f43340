// `serve --policy` against honest, slow, down and lying witnesses, and what readers then say.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { readBundle, writeBundle } from "../harness/bundle.ts";
import { BINARY, type Json, type Server, Site } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { freePort, mock } from "../harness/net.ts";
import { Signer } from "../harness/notes.ts";
import { until } from "../harness/wait.ts";
import { claimOf, mockWitness, quantumSigner, startWitness, witnessed } from "../harness/witness.ts";
import { fetchBundles, verify } from "../verifier/verify.ts";
import { Broker } from "./broker.ts";

const ROW = "/api/document/invest/decisions?entity=Account&id=acc&format=evidence";

function report(site: Site, ...args: string[]): Json[] {
  return JSON.parse(site.run("verify", "--json", ...args).stdout);
}

function secondOpinion(broker: Broker, server: Server, policy?: string): Promise<Json> {
  return verify(broker.site.key(), "invest", fetchBundles(server.url, "invest", broker.auditor, "index=1"), policy);
}

test("a quorum vouches for the log, its evidence and its export, and a newer record is not yet witnessed", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const [a, b] = [await startWitness(site, "a", site.key()), await startWitness(site, "b", site.key())];
  const text = `log ${site.key()}\n${a.line}\n${b.line}\ngroup both all a b\nquorum both\n`;
  const policy = site.write("policy", text);
  // Two servers of one log ask the same witnesses.
  const [server, other] = [await site.serve("--policy", policy), await site.serve("--policy", policy)];
  await broker.deposit(other);
  await witnessed(server);
  await server.get("/api/sealed/invest?entity=Account&id=acc&index=1", broker.anna);
  await witnessed(server, "/tlog/index");
  await other.stop();
  const size = await server.size();
  const before = site.write("before.evidence", (await server.get(ROW, broker.anna)).bytes);
  site.ok("export", "site", "--domain", "invest", "--role", "auditor");
  for (const target of [[server.url, "--token", broker.auditor], [site.data], [before], ["site"]]) {
    for (const section of report(site, ...target, "--policy", policy)) {
      const { standing, vouched } = claimOf(section, "witnessed");
      const names = vouched.by.map(({ name }: Json) => name);
      assert.deepEqual([standing, vouched.size, names, vouched.policyGiven], ["holds", size, ["a.example", "b.example"], true], target[0]);
      assert.ok(Math.abs(Date.parse(vouched.by[0].at) - Date.now()) < 600_000);
      assert.equal(claimOf(section, "logged").key, "given");
    }
  }
  assert.match(site.ok("verify", before), /Witnessed +holds .*a\.example vouched for .*has seen [1-9]\d* of the \d+ revisions.*the operator's word/);
  assert.match(site.ok("verify", before, "--witness", a.key, "--witness", b.key, "--witness", a.key), /Not rewritten +holds[^]*Witnessed +holds .*the one that you gave/);
  assert.ok(!(await server.get("/api/session")).text.includes(a.server.url));
  assert.match((await server.get("/metrics", site.ok("token", "new", "--admin"))).text, new RegExp(`witnessed_entries ${size}\n`));

  await b.server.stop();
  await broker.deposit(server);
  const after = site.write("after.evidence", (await server.get(ROW, broker.anna)).bytes);
  assert.match(site.ok("verify", after, "--policy", policy), new RegExp(`Witnessed +not checked +Entry ${size} is not yet witnessed`));
  assert.match(site.ok("verify", server.url, "--policy", policy), /Witnessed +not checked .*The last 1 are not yet witnessed/);
  for (const token of [broker.auditor, broker.anna]) {
    const domain = report(site, server.url, "--token", token, "--policy", policy)[1];
    assert.deepEqual([domain.verdict, claimOf(domain, "witnessed").standing], ["verified", "notChecked"]);
  }
  // A fork could show the same cosignature.
  for (const target of [server.url, after]) {
    const behind = site.run("verify", target, "--witness", b.key);
    assert.equal(behind.status, 1);
    assert.match(behind.stdout, new RegExp(`Not rewritten +not checked .*b\\.example cosigned the first ${size} entries`));
    assert.match(behind.stdout, /Witnessed +not checked .*not yet witnessed.*the one that you gave/);
  }
  assert.match(site.ok("verify", server.url, "--witness", b.key, "--since", before), /Not rewritten +holds/);
  assert.equal((await secondOpinion(broker, server, text)).witnessed, size);

  const stranger = `witness c ${new Signer("c.example").key(4)}\nquorum c\n`;
  const refused = site.run("verify", server.url, "--policy", site.write("stranger", stranger));
  assert.deepEqual([refused.status, /Witnessed fails: no quorum of your policy/.test(refused.stderr)], [3, true]);
  assert.equal((await secondOpinion(broker, server, stranger)).claim, "witnessed");
  await Promise.all([server.stop(), a.server.stop()]);
});

test("slow, down and lying witnesses hold up no write and no other witness, and each is named", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  let hanging = 0;
  const troubles: Record<string, [(signer: Signer, text: string) => [number, string] | undefined, RegExp?]> = {
    honest: [(signer, text) => [200, `${new Signer("other.example").cosign(text)}${signer.cosign(text)}`]],
    slow: [() => void hanging++],
    down: [() => undefined, /no answer/],
    forger: [(signer, text) => [200, signer.cosign(`x${text}`)], /no valid cosignature/],
    babbler: [() => [200, "— ".repeat(1 << 20)], /no valid cosignature/],
    prophet: [(signer, text) => [200, signer.cosign(text, 2 ** 40)], /yet to come/],
    ahead: [() => [409, "999999\n"], /cosigned 999999 entries, more than the log has/],
    stuck: [() => [409, "1\n"], /another history/],
    forked: [() => [422, ""], /another history/],
    stranger: [() => [404, ""], /does not know the log .* Give it the key/],
    doubter: [() => [403, ""], /does not accept the log's signature/],
    broken: [() => [500, ""], /HTTP 500/],
  };
  let text = "";
  for (const [name, [answer]] of Object.entries(troubles)) {
    const signer = new Signer(`${name}.example`);
    const url = name === "down" ? `http://127.0.0.1:${freePort()}` : await mockWitness((checkpoint) => answer(signer, checkpoint));
    // A key of type 1 stands for its cosignatures too.
    text += `witness ${name} ${signer.key(1)} ${url}\n`;
  }
  const policy = site.write("policy", `${text}group one any ${Object.keys(troubles).join(" ")}\nquorum one\n`);
  const server = await site.serve("--policy", policy, "--request-log", "off");
  await until(() => hanging > 0);
  for (let count = 0; count < 5; count++) assert.equal((await broker.deposit(server)).status, 200);
  await witnessed(server);
  assert.ok(!server.log.includes("slow.example"), "all of that was done before the slow witness was given up on");
  for (const [name, [, told]] of Object.entries(troubles)) {
    if (told) await until(() => server.log.split("\n").some((entry) => entry.includes(`"${name}.example"`) && told.test(entry)));
  }
  const [tree] = report(site, server.url, "--policy", policy);
  assert.deepEqual(claimOf(tree, "witnessed").vouched.by.map(({ name }: Json) => name), ["honest.example"]);
  assert.equal(await server.stop(), 0);
});

test("an ML-DSA-44 witness counts, and its false cosignature does not", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const { key, cosign } = quantumSigner("quantum.example");
  const text = `witness q ${key} ${await mockWitness((checkpoint) => [200, cosign(checkpoint)])}\nquorum q\n`;
  const policy = site.write("policy", text);
  const server = await site.serve("--policy", policy);
  const [checkpoint, signature] = (await witnessed(server)).split(/(?<=\n)\n/);
  assert.match(site.ok("verify", server.url, "--policy", policy), /holds .*quantum\.example vouched .* at 2023-11-14T22:13:20Z/);
  assert.equal((await secondOpinion(broker, server, text)).witnessed, await server.size());
  const forged = site.write("forged", `${checkpoint}\n${signature.split("\n")[0]}\n${cosign(checkpoint, 99)}`);
  assert.match(site.run("verify", server.url, "--policy", policy, "--since", forged).stderr, /Witnessed fails: .*quantum\.example is wrong/);
  await server.stop();
});

test("a split view fails, and the witness refuses it and keeps the proof", async () => {
  const broker = new Broker(1, new Site(null));
  const { site } = broker;
  const twin = new Site(null);
  cpSync(site.data, twin.data, { recursive: true });
  const witness = await startWitness(site, "a", site.key());
  const text = `${witness.line}\nquorum a\n`;
  const policy = site.write("policy", text);
  const server = await site.serve("--policy", policy);
  await broker.deposit(server, "shown-to-all");
  const note = await witnessed(server);
  await server.stop();

  const plain = await twin.serve();
  await broker.deposit(plain, "shown-to-one");
  await plain.stop();
  const forked = await twin.serve("--policy", policy);
  await until(() => forked.log.includes("another history"));
  await until(() => witness.server.log.includes("a fork: the log signed two trees of one size"));
  assert.match(site.run("verify", forked.url, "--policy", policy).stderr, /Witnessed fails: no quorum/);

  // The operator hands the one reader the cosignature that the other history got.
  twin.sql(`ATTACH '${join(site.data, "lineage.sqlite")}' AS shown; REPLACE INTO meta SELECT * FROM shown.meta WHERE CAST(name AS TEXT) LIKE 'cosigned %'`);
  const evidence = site.write("one.evidence", (await forked.get(ROW, broker.anna)).bytes);
  for (const target of [forked.url, evidence]) {
    const run = site.run("verify", target, "--policy", policy);
    assert.deepEqual([run.status, /Witnessed fails: a split view: a\.example cosigned/.test(run.stderr)], [3, true], run.stderr);
  }
  assert.equal((await secondOpinion(broker, forked, text)).reason, "a split view");
  assert.equal(site.run("verify", forked.url, "--since", site.write("seen", note)).status, 3);
  await Promise.all([forked.stop(), witness.server.stop()]);
});

test("a split view of the index alone fails", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const witness = new Signer("a.example");
  const text = `witness a ${witness.key(4)} ${await mockWitness((checkpoint) => [200, witness.cosign(checkpoint)])}\nquorum a\n`;
  const server = await site.serve("--policy", site.write("policy", text));
  const [origin, size] = (await witnessed(server, "/tlog/index")).split("\n");
  await witnessed(server);
  const other = `${origin}\n${size}\n${Buffer.alloc(32).toString("base64")}\n`;
  const lie = (bytes: Buffer) => {
    const bundle = readBundle(bytes);
    bundle.cover.witnessing.cosigned.push({ checkpoint: `${other}\n${witness.cosign(other)}`, proof: [] });
    return writeBundle(bundle);
  };
  const relay = await mock(async (url) => {
    const { status, bytes } = await server.get(url.pathname + url.search, broker.auditor);
    return { status, body: url.pathname.endsWith("/range") ? lie(bytes) : bytes };
  });
  const run = promisify(execFile)(BINARY, ["verify", relay]);
  await assert.rejects(run, { code: 3, stderr: /Witnessed fails: a split view: a\.example cosigned \d+ entries of \S+\/index/ });
  const outcome: Json = await verify(site.key(), "invest", fetchBundles(relay, "invest", "", "index=1"), text);
  assert.equal(outcome.reason, "a split view");
  await server.stop();
});

test("a policy that cannot serve stops the server, and says where", () => {
  const site = new Site();
  const other = new Signer("w.example").key(4);
  const problems: [string, RegExp][] = [
    [`witness w ${other}\nquorum w\n`, /policy: the witness w\.example needs its address/],
    [`witness w ${site.key()} http://127.0.0.1:1\nquorum w\n`, /has the log's own key/],
    [`log ${new Signer("other.example").key()}\nquorum none\n`, /do not name this log's key/],
    ["\n\nquorum w\n", /policy: line 3: no earlier line defines "w"/],
  ];
  for (const [text, told] of problems) {
    const run = site.run("serve", "--listen", "127.0.0.1:0", "--policy", site.write("policy", text));
    assert.equal(run.status, 2);
    assert.match(run.stderr, told);
  }
});

test("the manual's witness and policy work as printed, but for their ports", () => {
  const { site } = new Broker(1);
  const [own, log] = [`127.0.0.1:${freePort()}`, `127.0.0.1:${freePort()}`];
  const printed = documented("docs/witnesses.md", "lineage witness") + documented("docs/witnesses.md", "serve --policy");
  const script = printed
    .replace('"$KEY" &', `"$KEY" --listen ${own} >/dev/null 2>&1 &`)
    .replace("policy &", `policy --listen ${log} >/dev/null 2>&1 &`)
    .replace("127.0.0.1:7645", own)
    .replaceAll("127.0.0.1:7644", log);
  assert.match(shell(site, `trap 'kill $(jobs -p)' EXIT\nKEY=$(lineage key)\n${script}`), /Witnessed +holds .*witness\.example\.org vouched/);
});
