// The index of heads on a real server: what it sends, checked by the TypeScript verifier and by `lineage verify`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type Bundle, readBundle, writeBundle } from "../harness/bundle.ts";
import { BINARY, ENGINE, type Json, type Server, Site } from "../harness/lineage.ts";
import { mock } from "../harness/net.ts";
import { unposting } from "../harness/postings.ts";
import { nothingNewer } from "../verifier/page.ts";
import { fetchBundles, verify } from "../verifier/verify.ts";

const ROW: [string, string] = ["Deal", "deal_42"];
const OF_ROW = "entity=Deal&id=deal_42&order=newest&index=1";
const OF_REFUSAL = "effectId=e29&index=1";

let site: Site, server: Server, key: string;
const tokens: Record<string, string> = {};

const tasks = (count: number, prefix = "t") => Array.from({ length: count }, (_, n) => ({
  id: prefix + n, at: "2026-06-01T09:00:00Z", user: "other", role: "customer", intent: "publish_task", params: { taskId: prefix + n, title: "Task", budget: 5 },
}));
const newer = (section: Json): Json => section.claims.find(({ claim }: Json) => claim === "nothingNewer");
const audit = (own: Site, target: string, ...more: string[]): Json[] => JSON.parse(own.ok("verify", target, "--json", ...more));
const revisions = async (of: Server): Promise<number> => Number((await of.get("/tlog/index/checkpoint")).text.split("\n")[1]);
/** Until the next second, in which another revision may be made. */
const nextSecond = (): Promise<void> => sleep(1010 - (Date.now() % 1000));

async function page(query: string, from = server): Promise<Buffer> {
  const { status, bytes, text } = await from.get(`/api/sealed/deals?${query}`, tokens.customer);
  assert.equal(status, 200, text);
  return bytes;
}

function dropping(bytes: Buffer, entry: number): Buffer {
  const bundle: Bundle = readBundle(bytes);
  bundle.runs = bundle.runs.filter(({ start }) => start !== entry);
  bundle.cover.items = bundle.cover.items.filter((item: number) => item !== entry);
  return writeBundle(bundle);
}

async function post(verb: string, role: string, body: Json, to = server): Promise<number> {
  const { status, text } = await to.post(`/api/agent/deals/${verb}`, tokens[role], body);
  assert.equal(status, 200, text);
  return (await to.size()) - 1;
}

before(async () => {
  site = new Site().tell("deals", "invest").importLines("deals", tasks(300));
  key = site.key();
  for (const [role, user] of [["customer", "user_x"], ["support", "sam"], ["auditor", "audrey"]]) tokens[role] = site.token("deals", role, user);
  server = await site.serve();
});

test("a page opened a second after a write is covered, by whichever server answers", async () => {
  const replica = await site.serve();
  const appeal = await post("appeal", "customer", { effectId: "e29", statement: "I was away" });
  const written = Math.floor(Date.now() / 1000);
  await nextSecond();
  for (const from of [replica, server]) {
    const [row, decision] = [await page(OF_ROW, from), await page(OF_REFUSAL, from)];
    assert.ok((await nothingNewer(key, "deals", row, ROW)) > written);
    assert.ok((await nothingNewer(key, "deals", decision)) > written);
    await assert.rejects(nothingNewer(key, "deals", dropping(row, appeal), ROW), { claim: "nothingNewer" });
    await assert.rejects(nothingNewer(key, "deals", dropping(decision, appeal)), { claim: "nothingNewer", entry: 29 });
  }
  await replica.stop();
});

test("readers get at most a revision a second, none without news, and none unless they ask", async () => {
  const [before, start] = [await revisions(server), Math.floor(Date.now() / 1000)];
  await Promise.all([page(OF_ROW), page(OF_ROW), page(OF_REFUSAL)]);
  assert.equal(await revisions(server), before);
  for (let round = 0; round < 8; round++) {
    await post("exec/publish_task", "customer", { params: { taskId: `quick${round}`, title: "Task", budget: 5 } });
    // Whether or not a revision was made for it, the page is proved.
    await nothingNewer(key, "deals", await page(OF_ROW), ROW);
  }
  // The server's own timer may add one.
  assert.ok((await revisions(server)) - before <= Math.floor(Date.now() / 1000) - start + 2);
  assert.equal(readBundle(await page("entity=Deal&id=deal_42")).cover.index, undefined);
  assert.equal(readBundle(await page("index=1")).cover.index, undefined, "a listing has no latest record");
});

test("a review, its decision, a reversal and an erasure leave every revision true, to both verifiers", async () => {
  const outcome = await post("review", "support", { effectId: "e29", outcome: "confirm", reason: "Fair" });
  await nextSecond();
  const reviewed = await page(OF_REFUSAL);
  await nothingNewer(key, "deals", reviewed);
  for (const entry of [outcome - 1, outcome]) await assert.rejects(nothingNewer(key, "deals", dropping(reviewed, entry)), { claim: "nothingNewer" });

  const reversal = await post("reverse", "support", { effectId: "e31", reason: "A slip" });
  site.ok("erase", "--domain", "deals", "--user", "user_y", "--reason", "Asked");
  const reversed = (await server.get("/api/sealed/deals?effectId=e31&index=1", tokens.auditor)).bytes;
  await nothingNewer(key, "deals", reversed);
  await assert.rejects(nothingNewer(key, "deals", dropping(reversed, reversal)), { claim: "nothingNewer", entry: 31 });

  const count = await revisions(server);
  const second: Json = await verify(key, "deals", fetchBundles(server.url, "deals", tokens.auditor, "index=1"));
  assert.deepEqual([second.verdict, second.revisions], ["verified", count]);
  for (const [token, reason] of [[tokens.auditor, `(${count} in all)`], [tokens.customer, "No later record of any row"]]) {
    const finding = newer(audit(site, server.url, "--token", token)[1]);
    assert.ok(finding.standing === "holds" && finding.reason.includes(reason) && Date.now() - Date.parse(finding.asOf) < 120_000, finding.reason);
  }
});

test("the second verifier fails a stale revision, one that is not the last, and one of another history", async () => {
  const { index: earlier } = readBundle(await page(OF_ROW)).cover;
  await post("exec/publish_task", "customer", { params: { taskId: "since", title: "Task", budget: 5 } });
  await nextSecond();
  const bundle = readBundle(await page(OF_ROW));
  const twin = new Site();
  twin.env.LINEAGE_KEY_FILE = join(site.data, "signing.key");
  const [token, other] = [twin.tell("deals").token("deals", "auditor", "audrey"), await twin.serve()];
  const { index: foreign } = readBundle((await other.get(`/api/sealed/deals?${OF_ROW}`, token)).bytes).cover;
  await other.stop();
  const served = (index: Json): Promise<number> => nothingNewer(key, "deals", writeBundle({ ...bundle, cover: { ...bundle.cover, index } }), ROW);
  await served(bundle.cover.index);
  await assert.rejects(served({ ...bundle.cover.index, proof: earlier.proof }), /not the last/);
  await assert.rejects(served(earlier), { claim: "nothingNewer" });
  await assert.rejects(served(foreign), /another history/);
});

test("evidence and an export carry it, and a file of an earlier size does not claim it", async () => {
  const standingOf = async (query: string, token: string): Promise<string> => {
    const { bytes } = await server.get(`/api/agent/deals/decisions?format=evidence&${query}`, token);
    return newer(audit(site, site.write("file.evidence", bytes))[0]).standing;
  };
  for (const query of ["entity=Deal&id=42", "effectId=e29"]) assert.equal(await standingOf(query, tokens.customer), "holds", query);
  assert.equal(await standingOf("", tokens.auditor), "holds");
  assert.equal(newer(audit(site, server.url, "--token", tokens.auditor, "--since", "file.evidence")[1]).standing, "holds");
  for (const query of ["", "entity=Deal&id=42&size=8"]) assert.equal(await standingOf(query, tokens.customer), "notChecked", query);
  site.ok("export", "public", "--domain", "deals", "--role", "auditor");
  assert.equal(newer(audit(site, "public")[1]).standing, "holds");
});

test("a relay that drops a row's newest record fails `verify`, and one that knows no index is told so", async () => {
  const relay = (change: (url: URL, bytes: Buffer) => Buffer | null): Promise<string> => mock(async (url) => {
    const { status, bytes } = await server.get(url.pathname + url.search, tokens.customer);
    const body = change(url, bytes);
    return body ? { status, body } : { status: 400, body: "there is no parameter index" };
  });
  const run = async (url: string): Promise<string> => (await promisify(execFile)(BINARY, ["verify", url, "--token", tokens.customer])).stdout;
  const shortened = (bytes: Buffer): Buffer => dropping(bytes, readBundle(bytes).cover.items.at(-1));
  await assert.rejects(run(await relay((url, bytes) => (url.searchParams.get("id") === ROW[1] ? shortened(bytes) : bytes))), { code: 3, stderr: /Nothing newer fails/ });
  assert.match(await run(await relay((url, bytes) => (url.searchParams.has("index") ? null : bytes))), /Nothing newer +not checked/);
});

test("a false revision that the server signs fails both verifiers", async () => {
  const own = new Site().tell("deals");
  const [customer, auditor, live] = [own.token("deals", "customer", "user_x"), own.token("deals", "auditor", "audrey"), await own.serve()];
  await live.post("/api/agent/deals/appeal", customer, { effectId: "e29", statement: "I was away" });
  // The index finds a decision by its postings, so now the appeal is counted in no cell.
  own.sql(unposting(own, 29));
  await nextSecond();
  const { status, stderr } = own.run("verify", live.url, "--token", auditor);
  assert.match(stderr, /Nothing newer fails at entry 32: revision \d+ of the index is false/);
  assert.equal(status, 3);
  const { claim, entry }: Json = await verify(own.key(), "deals", fetchBundles(live.url, "deals", auditor, "index=1"));
  assert.deepEqual([claim, entry], ["nothingNewer", 32]);
  await live.stop();
});

test(`damaged cells on ${ENGINE} cost no write and are never signed, and \`rebuild\` mends them`, async () => {
  const own = new Site().tell("deals");
  own.sql("DELETE FROM cell_hashes");
  own.importLines("deals", tasks(2));
  assert.match(own.run("verify", own.data).stderr, /derived tables differ from it: cell_hashes/);
  assert.match(newer(audit(own, own.data, "--log-only")[1]).reason, /covers 32 entries/);
  own.ok("rebuild");
  own.importLines("deals", tasks(1, "u"));
  assert.match(newer(audit(own, own.data)[1]).reason, /covers 35 entries/);
});

test("a backup and its restore keep the index, which then goes on", async () => {
  await server.stop();
  const [backup, restored] = [join(site.folder, "backup"), new Site()];
  site.ok("backup", backup);
  restored.ok("restore", backup, "--accept-going-back");
  const reasonOf = (own: Site): string => newer(audit(own, own.data, "--domain", "deals")[1]).reason;
  assert.equal(reasonOf(restored), reasonOf(site));
  const count = Number(/\((\d+) in all\)/.exec(reasonOf(site))?.[1]);
  assert.ok(reasonOf(restored.importLines("deals", tasks(1, "v"))).includes(`(${count + 1} in all)`));
});
