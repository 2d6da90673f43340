// `verify --follow`: its rounds, what it keeps, and its fault files.

import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { history } from "../bench/logs.ts";
import { type Bundle, readBundle, writeBundle } from "../harness/bundle.ts";
import { Lender } from "../harness/lender.ts";
import { BINARY, type Json, readProject, readProjectLines, type Run, type Server, Site } from "../harness/lineage.ts";
import { mock } from "../harness/net.ts";
import { Signer, textOf } from "../harness/notes.ts";
import { unposting } from "../harness/postings.ts";
import { tracesIn } from "../harness/traces.ts";
import { until } from "../harness/wait.ts";
import { claimOf, startWitness, witnessed } from "../harness/witness.ts";

const task = (id: string): Json => ({
  id, at: "2026-06-01T09:00:00Z", user: "other", role: "customer", intent: "publish_task", params: { taskId: id, title: "Task", budget: 5 },
});

const WALLETS = `domain: wallets
entities: {Wallet: {owner: [holder], fields: {holder: text, cash: {type: number, personal: true}}}}
intents:
  open: {params: {}, effects: [{add: Wallet, set: {holder: me.id, cash: 100}}]}
  pay: {params: {from: Wallet}, effects: [{replace: from.cash, with: from.cash - 1}]}
roles: {holder: {can: [open, pay], sees: {Wallet: {rows: own, fields: all}}}, auditor: {audits: true}}`;
const by = (id: string, intent: string, params: Json): Json => ({ id, at: "2026-06-01T09:00:00Z", user: "bob", role: "holder", intent, params });
const hex = (text: string): string => `x'${Buffer.from(text).toString("hex")}'`;

/** A log, its server, and a monitor's folder. */
class Watched {
  readonly site: Site;
  readonly state: string;
  readonly domain: string;
  readonly token: string;
  server!: Server;

  constructor(site: Site, domain: string) {
    [this.site, this.domain, this.state] = [site, domain, join(site.folder, "monitor")];
    this.token = site.token(domain, "auditor", "audrey");
  }

  static async of(site: Site, domain = "deals"): Promise<Watched> {
    const watched = new Watched(site, domain);
    watched.server = await site.serve();
    return watched;
  }

  args(url = this.server.url, token = this.token): string[] {
    return ["verify", url, "--follow", "--state", this.state, "--token", token];
  }

  round(): Json {
    return JSON.parse(this.site.ok(...this.args(), "--once", "--json"));
  }

  /** Starts one that stays, and gives the lines that it has printed so far. */
  stay(url?: string): { child: ChildProcess; rounds: () => Json[] } {
    const child = spawn(BINARY, [...this.args(url), "--every", "1", "--json"]);
    let printed = "";
    child.stdout.on("data", (chunk) => (printed += chunk));
    return { child, rounds: () => printed.split("\n").slice(0, -1).map((line) => JSON.parse(line)) };
  }

  /** The address of a relay that changes each bundle of the range. */
  relay(change: (bundle: Bundle) => void): Promise<string> {
    return mock(async (url) => {
      const { status, bytes } = await this.server.get(url.pathname + url.search, this.token);
      if (!url.pathname.endsWith("/range")) return { status, body: bytes };
      const bundle = readBundle(bytes);
      change(bundle);
      return { status, body: writeBundle(bundle) };
    });
  }

  async post(verb: string, role: string, user: string, body: Json): Promise<Json> {
    const { status, text, json } = await this.server.post(`/api/agent/${this.domain}/${verb}`, this.site.token(this.domain, role, user), body);
    assert.equal(status, 200, text);
    return json;
  }
}

function assertExits({ status, stderr, stdout }: Run, code: number, words: RegExp): void {
  assert.match(stderr + stdout, words);
  assert.equal(status, code);
}

/** Not `spawnSync`, since a relay of this process must answer meanwhile. */
const runBeside = (args: string[]): Promise<Run> =>
  new Promise((resolve) => execFile(BINARY, args, (error, stdout, stderr) => resolve({ status: Number(error?.code ?? 0), stdout, stderr })));

test("a day's check costs a day's decisions, however long the log", async (t) => {
  const costs: Json[] = [];
  for (const steps of [4, 40]) {
    const lines = [...history(50, steps + 1)];
    const site = new Site().addDomain(readProject("public/demo/invest.yaml")).importLines("invest", lines.slice(0, -50));
    const watched = await Watched.of(site, "invest");
    const first = watched.round();
    site.importLines("invest", lines.slice(-50));
    const day = watched.round();
    assert.deepEqual([first.counts.replayed, day.from, day.counts.records, day.counts.replayed, day.requests], [50 * steps, first.size, 50, 50, 1]);
    assert.deepEqual(day.claims.filter(({ standing }: Json) => standing === "holds").map(({ claim }: Json) => claim),
      ["intact", "logged", "noGaps", "complete", "notRewritten", "replayed", "nothingNewer"]);
    t.diagnostic(`${first.size} entries: first ${first.bytesFetched} fetched, ${first.bytesSaved} saved; then ${day.bytesFetched} and ${day.bytesSaved}`);
    costs.push(day);
    assert.match(site.ok(...watched.args(), "--once"), /^invest: nothing new since entry \d+\. The index is true as of/);
    await watched.server.stop();
  }
  for (const cost of ["bytesFetched", "bytesSaved"]) assert.ok(costs[1][cost] < 1.25 * costs[0][cost], cost);
});

test("each step of a story, in a run of its own, passes as the whole does", async () => {
  const lines = readProjectLines("public/demo/invest.proposals.jsonl");
  const watched = await Watched.of(new Site().addDomain(readProject("public/demo/invest.yaml")), "invest");
  let replayed = 0;
  for (let start = 0; start < lines.length; start += 4) {
    watched.site.importLines("invest", lines.slice(start, start + 4));
    replayed += watched.round().counts.replayed;
  }
  assert.equal(replayed, 34);
  await watched.server.stop();
});

test("a case and an erasure span runs, and the erased values leave the folder", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const personal = /Build a shop website|mend the checkout|One image is missing/;
  watched.round();
  await watched.post("appeal", "customer", "user_x", { effectId: "e29", statement: "I was away" });
  watched.round();
  await watched.post("review", "support", "sam", { effectId: "e29", outcome: "confirm", reason: "Fair" });
  assert.equal(watched.round().counts.replayed, 1);
  const held = tracesIn(watched.state, personal);

  await watched.post("erase", "support", "sam", { user: "user_x", reason: "Asked" });
  const left = tracesIn(watched.site.data, personal);
  assert.ok(held.length > left.length, `the monitor held ${held}, and the log keeps ${left}`);
  watched.round();
  assert.deepEqual(tracesIn(watched.state, personal), left);
  watched.site.importLines("deals", [task("later")]);
  assert.equal(watched.round().counts.replayed, 1);
  await watched.server.stop();
});

test("a correction and a hold outlast a restart, and an erasure that breaks the hold is caught", async () => {
  const watched = await Watched.of(new Lender("secondReviewer: true").site, "lender");
  const correction = await watched.post("correct", "reviewer", "rita", { effectId: "unscored", params: { score: 620 }, reason: "The bureau answered" });
  const hold = await watched.post("holds", "reviewer", "rita", { user: "bob", reason: "A lawsuit" });
  watched.round();
  await watched.post("review", "reviewer", "rolf", { effectId: "unscored", outcome: "confirm", reason: "Agreed", correction: correction.effectId });
  assert.equal(watched.round().counts.replayed, 1);
  watched.site.sql(`DELETE FROM members WHERE id = ${hex(hold.id)}`);
  await watched.post("erase", "reviewer", "rita", { user: "bob", reason: "Asked" });
  assertExits(watched.site.run(...watched.args(), "--once"), 3, /which the hold .* covered[^]*fault-lender\.evidence proves it/);
  await watched.server.stop();
});

test("a record that reads an erased value passes after a restart", async () => {
  const watched = await Watched.of(new Site().addDomain(WALLETS).importLines("wallets", [by("w", "open", {})]), "wallets");
  watched.round();
  watched.site.ok("erase", "--domain", "wallets", "--user", "bob", "--reason", "Asked");
  watched.round();
  watched.site.importLines("wallets", [by("p", "pay", { from: "w" })]);
  assert.equal(watched.round().counts.decided, 1);
  await watched.server.stop();
});

test("an erasure in the middle of a round, or of a plain audit, is no fault", async () => {
  for (const flags of [["--follow", "--once"], []]) {
    // Bob's wallets come after the first 256 entries, which are all that the first reply holds.
    const lines = Array.from({ length: 261 }, (_, n) => ({ ...by(`w${n}`, "open", {}), user: n < 258 ? "ann" : "bob" }));
    const watched = await Watched.of(new Site().addDomain(WALLETS).importLines("wallets", lines), "wallets");
    const relay = await mock(async (url) => {
      const { status, bytes } = await watched.server.get(url.pathname + url.search, watched.token);
      if (!url.pathname.endsWith("/range") || Number(url.searchParams.get("from")) > 0) return { status, body: bytes };
      watched.site.ok("erase", "--domain", "wallets", "--user", "bob", "--reason", "Asked");
      const first = readBundle(bytes);
      return { status, body: writeBundle({ ...first, runs: first.runs.slice(0, 1) }) };
    });
    const state = flags.length > 0 ? ["--state", watched.state] : [];
    assertExits(await runBeside(["verify", relay, "--token", watched.token, ...flags, ...state]), 0, /entries 0 to 262 check out|The bytes of 263 records/);
    await watched.server.stop();
  }
});

test("it follows a change of key, and holds the log to a policy", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const { site } = watched;
  const { fullKey } = JSON.parse(site.ok("key", "next", "next.key", "--json"));
  site.ok(...watched.args(), "--once", "--key", fullKey);
  site.ok("key", "rotate", "next.key");
  site.importLines("deals", [task("after")]);
  const round = watched.round();
  assert.deepEqual([round.verdict, round.keyGiven, round.counts.replayed], ["verified", true, 1]);
  site.ok(...watched.args(), "--once", "--key", fullKey);
  const policy = site.write("policy", `witness absent ${new Site().key()}\nquorum absent\n`);
  assertExits(site.run(...watched.args(), "--once", "--policy", policy), 3, /Witnessed fails/);
  await watched.server.stop();
});

test("it tells of each change of key, and confirms a rotation only if an earlier round met the commitment", async () => {
  const early = await Watched.of(new Site().tell("deals"));
  const [{ site, server }, old] = [early, early.site.key()];
  const run = (state: string) => site.ok("verify", server.url, "--follow", "--once", "--token", early.token, "--key", old, "--state", state);
  run("late");
  site.ok("key", "next", "next.key");
  assert.match(run("early"), /Entry 32 names the log's next key/);
  site.ok("key", "rotate", "next.key");
  assert.match(run("early"), /Entry 33 changes the log's key to .*had committed the log/);
  assert.match(run("late"), /Entry 32 .*Entry 33 .*That change is unconfirmed/);
  site.ok("key", "rename", "log.example/2");
  assert.match(run("early"), /Entry 34 changes the log's origin to log\.example\/2.*signed by the key that you gave.*log\.example\/2 took over/);
  assert.match(run("late"), /That change is unconfirmed.*log\.example\/2 took over/);
  await server.stop();
});

test("a forged succession: a commitment that is logged, but kept from the checkpoint", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  watched.round();
  watched.site.ok("key", "next", "next.key");
  const silent = await watched.relay((bundle) => (bundle.checkpoint = bundle.checkpoint.replace(/— lineage-key\/v1 .*\n/, "")));
  assertExits(await runBeside([...watched.args(silent), "--once"]), 3, /Logged fails at entry 32: a forged succession/);
  await watched.server.stop();
});

test("a thief's commitment is proved by its signature", async () => {
  const watched = await Watched.of(new Site(null).tell("deals"));
  const { site, state } = watched;
  const old = site.key();
  site.ok("backup", "stolen");
  site.ok("key", "next", "next.key");
  const committed = site.ok("key", "--full");
  watched.round();
  await watched.server.stop();
  site.ok("key", "next", "thief.key", "--data", "stolen");
  site.ok("key", "rotate", "thief.key", "--data", "stolen");
  watched.server = await site.serve("--data", "stolen");
  assertExits(site.run(...watched.args(), "--once"), 3, /a forged succession[^]*proves it to anyone, and/);
  const file = join(state, "fault-deals.json");
  assertExits(site.run("verify", file, "--key", old), 3, /has named two next keys/);
  assertExits(site.run("verify", file, "--key", new Site(null).key()), 1, /does not prove/);

  // With no earlier round, the commitment is only in the key that was given.
  const first = ["verify", watched.server.url, "--follow", "--once", "--token", watched.token, "--state", "new", "--key", committed];
  assertExits(site.run(...first), 3, /anyone who gives the key with its commitment/);
  assertExits(site.run("verify", "new/fault-deals.json", "--key", committed), 3, /a forged succession/);
  for (const key of [[], ["--key", old]]) assertExits(site.run("verify", "new/fault-deals.json", ...key), 1, /does not prove/);
  await watched.server.stop();
});

test("a loss is proved by the log's own statement, and can be accepted by its origin", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const { site, state } = watched;
  const old = site.key();
  site.ok("backup", "backup");
  site.importLines("deals", [task("forgotten")]);
  watched.round();
  await watched.server.stop();
  // The second restore has lost the store too, and so names no entry as lost.
  const bare = new Site();
  for (const restored of [site, bare]) restored.ok("restore", join(site.folder, "backup"), "--accept-going-back", "--new-origin", "log.example/2");
  const other = await bare.serve();
  watched.server = await site.serve();
  for (const url of [other.url, watched.server.url]) {
    for (const flags of [[], ["--accept-loss", "log.example/3"]]) {
      assertExits(site.run(...watched.args(url), "--once", ...flags), 3, /proves it to anyone[^]*add --accept-loss log\.example\/2/);
    }
    assertExits(site.run("verify", join(state, "fault-deals.json"), "--key", old), 3, /signed for 33, and then that it was restored to 32/);
  }
  await other.stop();
  assertExits(site.run(...watched.args(), "--once", "--accept-loss", "log.example/2"), 0, /The loss is accepted[^]*entries 0 to 32 check out/);
  assert.deepEqual(tracesIn(state, /forgotten/), []);
  site.importLines("deals", [task("forgotten")]);
  const round = watched.round();
  assert.deepEqual([round.verdict, round.from], ["verified", 33]);

  const policy = site.write("policy", `witness a ${new Signer("a.example").key(4)}\nquorum a\n`);
  const awaiting = [...watched.args(), "--once", "--policy", policy];
  assertExits(site.run(...awaiting), 0, /not yet witnessed/);
  assertExits(site.run(...awaiting, "--witnessed-within", "0"), 1, /warning: .*lack the log's new key/);
  await watched.server.stop();
});

test("a stale log, which a relay goes on serving, is not passed as today's", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const keyFile = readFileSync(join(watched.site.data, "signing.key"), "utf8");
  const index = Signer.of(keyFile.replace(/^PRIVATE\+KEY\+[^+]+/, "$&/index"));
  const frozen = await watched.relay(({ cover }) => {
    const text = textOf(cover.index.checkpoint);
    cover.index.checkpoint = index.sign(text) + index.cosign(text, Math.floor(Date.now() / 1000) - 3600);
  });
  watched.round();
  assertExits(await runBeside([...watched.args(frozen), "--once"]), 1, /warning: deals: The proof is stale/);
  assertExits(await runBeside(["verify", frozen]), 0, /Nothing newer +not checked +The proof is stale/);
  await watched.server.stop();
});

test("old cosignatures do not vouch for new entries, and a split view is proved to anyone", async () => {
  const site = new Site(null).tell("deals");
  const watched = new Watched(site, "deals");
  const witness = await startWitness(site, "a", site.key());
  const policy = ["--policy", site.write("policy", `${witness.line}\nquorum a\n`)];
  watched.server = await site.serve(...policy);
  await witnessed(watched.server);
  const strict = [...watched.args(), "--once", ...policy, "--witnessed-within", "0"];
  assert.equal(claimOf(JSON.parse(site.ok(...strict, "--json")), "witnessed").standing, "holds");

  await witness.server.stop();
  site.importLines("deals", [task("unseen")]);
  const patient = JSON.parse(site.ok(...watched.args(), "--once", ...policy, "--json"));
  assert.deepEqual([claimOf(patient, "witnessed").standing, patient.awaited.size], ["notChecked", 33]);
  assertExits(site.run(...strict), 1, new RegExp(`no quorum has cosigned the 33 entries that were seen at ${patient.awaited.since}`));

  const [log, cosigner] = [Signer.of(readFileSync(join(site.data, "signing.key"), "utf8")), new Signer("b.example")];
  const other = `${log.name}\n20\n${Buffer.alloc(32).toString("base64")}\n`;
  const split = await watched.relay(({ cover }) => (cover.witnessing.cosigned = [{ checkpoint: log.sign(other) + cosigner.cosign(other), proof: [] }]));
  const theirs = site.write("theirs", `witness b ${cosigner.key(4)}\nquorum b\n`);
  assertExits(await runBeside([...watched.args(split), "--once", "--policy", theirs]), 3, /a split view[^]*proves it to anyone/);
  assertExits(site.run("verify", join(watched.state, "fault-deals.json"), "--key", site.key()), 3, /two histories of its first 20/);
  await watched.server.stop();
});

test("one that stays follows the log through an outage, keeps others out, and loses nothing to a kill", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  let failures = 1;
  const flaky = await mock(async (url) => {
    if (url.searchParams.has("since") && failures-- > 0) return { status: 503, body: "" };
    const { status, bytes } = await watched.server.get(url.pathname + url.search, watched.token);
    return { status, body: bytes };
  });
  const { child, rounds } = watched.stay(flaky);
  try {
    await until(() => rounds().length === 1);
    watched.site.importLines("deals", [task("a"), task("b")]);
    assert.deepEqual([(await until(() => rounds()[1])).counts.records, failures < 1], [2, true]);
    assertExits(await runBeside([...watched.args(), "--once"]), 1, /another monitor is using it/);
  } finally {
    child.kill("SIGKILL");
  }
  await once(child, "exit");
  for (const ms of [20, 60, 100, 150, 250]) {
    watched.site.importLines("deals", Array.from({ length: 60 }, (_, n) => task(`k${ms}-${n}`)));
    const doomed = watched.stay().child;
    await sleep(ms);
    doomed.kill("SIGKILL");
    await once(doomed, "exit");
  }
  const last = watched.round();
  assert.deepEqual([last.verdict, last.size, last.from >= 34], ["verified", 334, true]);
  await watched.server.stop();
});

test("a fork exits 3, with a file that holds no record and that anyone can confirm", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const { site, state } = watched;
  watched.round();
  const twin = new Site();
  mkdirSync(twin.data);
  cpSync(join(site.data, "signing.key"), join(twin.data, "signing.key"));
  twin.tell("deals").importLines("deals", [task("more")]);
  const [token, other] = [twin.token("deals", "auditor", "audrey"), await twin.serve()];
  assertExits(site.run(...watched.args(other.url, token), "--once"), 3, /Not rewritten fails[^]*fault-deals\.json proves it to anyone/);
  await other.stop();
  assert.equal(watched.round().verdict, "verified", "the fault was not saved as the state");
  await watched.server.stop();

  const file = join(state, "fault-deals.json");
  assertExits(new Site(null).run("verify", file, "--key", site.key()), 3, /has signed two histories of its first 32 entries/);
  assertExits(site.run("verify", file, "--key", new Site().key()), 1, /does not prove a fault/);
  // Nobody can frame a log with two checkpoints that agree.
  const framed = JSON.parse(readFileSync(file, "utf8"));
  framed.fork.later = framed.fork.earlier;
  assertExits(site.run("verify", site.write("framed.json", JSON.stringify(framed))), 1, /does not prove a fault/);
});

test("a decision made on a changed row is proved by that row's evidence alone", async () => {
  const watched = await Watched.of(new Site().tell("invest"), "invest");
  const { site } = watched;
  watched.round();
  site.sql(`UPDATE rows SET data = (SELECT data FROM rows WHERE id = ${hex("acc_ben")}) WHERE id = ${hex("acc_anna")}`);
  const params = { account: "acc_anna", amount: 1 };
  await watched.server.post("/api/agent/invest/exec/deposit", site.token("invest", "investor", "ben"), { params });
  assertExits(site.run(...watched.args(), "--once"), 3, /fails at entry 35[^]*fault-invest\.evidence proves it to anyone/);
  await watched.server.stop();
  assertExits(new Site(null).run("verify", join(watched.state, "fault-invest.evidence"), "--key", site.key()), 3, /^Account acc_anna in invest|FAILS/m);
  assert.ok(readFileSync(join(watched.state, "fault-invest.evidence")).includes('"scope":"row"'));
});

test("a false revision is proved by the domain's evidence", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  watched.round();
  await watched.post("appeal", "customer", "user_x", { effectId: "e29", statement: "I was away" });
  // The index finds a decision by its postings, so now the appeal is counted in no cell.
  watched.site.sql(unposting(watched.site, 29));
  await sleep(1010 - (Date.now() % 1000));
  assertExits(watched.site.run(...watched.args(), "--once"), 3, /of the index is false[^]*fault-deals\.evidence proves it/);
  await watched.server.stop();
  assertExits(watched.site.run("verify", join(watched.state, "fault-deals.evidence")), 3, /Nothing newer fails at entry 32/);
});

test("what only a relay garbled is not passed off as proved", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const garbling = await mock(async (url) => {
    const { status, bytes } = await watched.server.get(url.pathname + url.search, watched.token);
    if (url.pathname.endsWith("/range")) return { status, body: writeBundle({ ...readBundle(bytes), runs: [] }) };
    return { status, body: url.searchParams.has("format") ? Buffer.from(bytes.map((byte, at) => (at === 99 ? byte ^ 1 : byte))) : bytes };
  });
  assertExits(await runBeside([...watched.args(garbling), "--once"]), 3, /No gaps fails[^]*only this monitor's word/);
  assertExits(watched.site.run("verify", join(watched.state, "fault-deals.json")), 1, /only a monitor's word/);
  await watched.server.stop();
});

test("a wrong place, token or folder is named", async () => {
  const watched = await Watched.of(new Site().tell("deals"));
  const { site, server } = watched;
  assertExits(site.run(...watched.args(site.data), "--once"), 1, /--follow takes a server's address/);
  assertExits(site.run("verify", server.url, "--follow"), 1, /--token of a role that audits/);
  assertExits(site.run(...watched.args(server.url, site.token("deals", "customer", "user_x"))), 1, /a role that audits the domain/);
  assertExits(site.run("verify", server.url, "--once"), 1, /--follow/);
  site.write("monitor/monitor.sqlite", "not a database, though it is long enough to be taken for one");
  assertExits(site.run(...watched.args(), "--once"), 1, /monitor: .*not a database/);
  await server.stop();
});
