// One heavy request hurts nobody else. Each case has a fresh log and a server capped at 1 GiB. While the heavy work runs,
// one client writes to another domain and a second asks `/readyz`, each again 10 ms after its last answer. The figure is
// the longest that a write took. The cases have their full sizes if the largest of `--sizes` is 100,000 or more, and
// shrink with it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { memory } from "../harness/memory.ts";
import { importing, inBackground, inFolder, largeEdit, NEIGHBOUR, note, NOTES, proposals, STOCK, visit, WALLET } from "../operations/heavy.ts";
import { send, shown, stopwatch, target } from "./measure.ts";

const N = "/api/agent/notes";
const WHAT_IF = `${N}/decisions?entity=Folder&id=f&limit=1&withoutEffect=d1&mode=replay`;
const where = (filter: string): string => `${N}/decisions?where=${encodeURIComponent(filter)}`;

/** One served log. */
class Case {
  readonly site: Site = new Site();
  readonly ann: string;
  readonly staff: string;
  readonly #neighbour: string;
  server!: Server;

  constructor(domain: string, source: string) {
    this.site.addDomain(source).addDomain(NEIGHBOUR);
    this.ann = this.site.token(domain, "user", "ann");
    this.staff = this.site.token(domain, "staff", "sam");
    this.#neighbour = this.site.token("neighbour", "user", "nina");
  }

  async serve(): Promise<this> {
    this.server = await this.site.serve("--rate-limit", "off", "--request-log", "off");
    execFileSync("prlimit", [`--pid=${this.server.child.pid}`, `--data=${1 << 30}`]);
    return this;
  }

  /** Reads the reply to its end without keeping it, since parsing here would hold up the probes. Gives its bytes. */
  async ask(path: string, token: string, body?: Json, statuses = [200]): Promise<number> {
    const reply = await send(this.server.url + path, token, {}, body && JSON.stringify(body));
    let bytes = 0;
    for await (const chunk of reply) bytes += chunk.length;
    assert.ok(statuses.includes(reply.statusCode ?? 0), `${path} answered ${reply.statusCode}`);
    return bytes;
  }

  async during(what: string, work: () => Promise<unknown>): Promise<void> {
    let isOver = false;
    const longest = async (probe: () => Promise<unknown>) => {
      let most = 0;
      for (let isLast = false; !isLast; await sleep(10)) {
        isLast = isOver;
        const elapsed = stopwatch();
        await probe();
        most = Math.max(most, elapsed());
      }
      return most;
    };
    const elapsed = stopwatch();
    const [write, ready] = await Promise.all([
      longest(() => this.ask("/api/agent/neighbour/exec/tick", this.#neighbour, { params: { text: "" } })),
      longest(() => this.ask("/readyz", "")),
      work().finally(() => (isOver = true)),
    ]);
    const peak = memory(this.server.child.pid, "VmHWM");
    console.log(`${what}: ${shown(elapsed() / 1000)} s; /readyz took up to ${shown(ready)} ms; server peak so far ${shown(peak)} MB`);
    target(`another domain's write, during ${what}`, write, "at most", 250, "ms");
  }
}

type Scaled = (full: number) => number;

async function slowRule(scaled: Scaled): Promise<Case> {
  const it = new Case("stock", STOCK);
  await importing(it.site, "stock", proposals(it.site, scaled(20_000), (at) => ["add", { sku: `sku ${at}` }]));
  await it.serve();
  await it.during("a slow rule", () => it.ask("/api/agent/stock/exec/audit_stock", it.ann, { params: {} }, [200, 422]));
  return it;
}

async function runningSum(scaled: Scaled): Promise<Case> {
  const it = await new Case("wallet", WALLET).serve();
  const file = proposals(it.site, scaled(5_000), () => ["pay", { amount: 1 }]);
  await it.during("an import of payments", () => importing(it.site, "wallet", file));
  await it.during("a reversal of the first payment", () => it.ask("/api/agent/wallet/reverse", it.staff, { effectId: "d0", reason: "A mistake" }));
  await it.during("an audit of the payments", () => inBackground(it.site, "verify", it.server.url, "--key", it.site.key(), "--token", it.staff));
  return it;
}

async function largeEdits(scaled: Scaled): Promise<Case> {
  const it = await new Case("notes", NOTES).serve();
  const file = inFolder(it.site, scaled(100), largeEdit);
  await it.during("an import of 1 MB edits", () => importing(it.site, "notes", file));
  const link = await it.server.post(`${N}/links`, it.ann, { role: "user", user: "ann", entity: "Folder", id: "f" });
  await it.during("their pages and documents", async () => {
    await it.ask("/api/sealed/notes?entity=Folder&id=f", link.json.token);
    for (const format of ["json", "html", "csv"]) await it.ask(`${N}/decisions?entity=Folder&id=f&format=${format}`, link.json.token);
    await it.ask(`${N}/decisions?entity=Folder&id=f&format=evidence`, link.json.token, undefined, [200, 422]);
    await it.ask(`${N}/decisions?format=evidence`, it.staff);
  });
  return it;
}

async function longRow(scaled: Scaled): Promise<Case> {
  const it = new Case("notes", NOTES);
  // Just within what one what-if may hold, and later just past it.
  const visits = scaled(49_990);
  await importing(it.site, "notes", inFolder(it.site, visits, visit));
  await it.serve();
  await it.during("16 what-ifs at once", () => Promise.all(Array.from({ length: 16 }, () => it.ask(WHAT_IF, it.staff, undefined, [200, 429]))));

  const reads = {
    "a what-if": () => it.ask(WHAT_IF, it.staff),
    "a backup": () => inBackground(it.site, "backup", "copy"),
    "`verify`": () => inBackground(it.site, "verify", it.site.data),
  };
  for (const [name, read] of Object.entries(reads)) {
    const folder = `folder for ${name}`;
    await it.ask(`${N}/exec/open`, it.ann, { params: { name: folder } });
    await it.ask(`${N}/exec/edit`, it.ann, { params: { folder, text: "private" } });
    const erase = () => it.ask(`${N}/erase`, it.staff, { entity: "Folder", id: folder, reason: "Case 1" });
    await it.during(`an erasure while ${name} reads`, () => Promise.all([read(), sleep(200).then(erase)]));
  }

  let journal = 0;
  const poll = async () => {
    for (let round = 0; round < scaled(30); round++) {
      await it.ask(where("row.intentId = 'none'"), it.staff);
      journal = Math.max(journal, statSync(join(it.site.data, "lineage.sqlite-wal"), { throwIfNoEntry: false })?.size ?? 0);
    }
  };
  await it.during("two clients that poll a filter", () => Promise.all([poll(), sleep(100).then(poll)]));
  console.log(`the journal meanwhile: up to ${shown(journal / 1e6)} MB`);

  let newest = "";
  for (let more = 0; more < 10; more++) newest = (await it.server.post(`${N}/exec/visit`, it.ann, { params: { folder: "f" } })).json.effectId;
  await it.during("a reversal of a long row's newest decision", () => it.ask(`${N}/reverse`, it.staff, { effectId: newest, reason: "A mistake" }));
  return it;
}

async function manyRows(scaled: Scaled): Promise<Case> {
  const it = new Case("notes", NOTES);
  await importing(it.site, "notes", inFolder(it.site, scaled(4_000), note));
  await it.serve();
  const sharer = it.site.token("notes", "sharer", "nobody");
  await it.during("a list for a role whose rule has `or`", () => it.ask(`${N}/decisions?limit=20`, sharer));
  await it.during("a reversal that fells all of a user's rows", () => it.ask(`${N}/reverse`, it.staff, { effectId: "d0", reason: "A mistake" }));
  await it.during("a filter on their status", () => it.ask(where("row.status = 'rejected'"), it.ann));
  await it.during("the erasure of that user", () => it.ask(`${N}/erase`, it.staff, { user: "ann", reason: "Case 2" }));
  return it;
}

async function manyVersions(scaled: Scaled): Promise<Case> {
  const it = new Case("notes", NOTES);
  for (let version = 1; version < scaled(300); version++) it.site.addDomain(`${NOTES}\ntitle: Version ${version}`);
  await importing(it.site, "notes", inFolder(it.site, 0, note));
  await it.serve();
  const bundle = (query: string) => it.ask(`/api/sealed/notes?effectId=d0${query}`, it.ann);
  await it.during("a bundle of a domain with many versions", async () => {
    const [all, needed] = [await bundle(""), await bundle("&versions=needed")];
    console.log(`one decision: ${shown(all / 1000)} KB with every version, and ${shown(needed / 1000)} KB with those that it needs`);
  });
  return it;
}

export async function neighbours(sizes: number[]): Promise<void> {
  const share = Math.min(1, Math.max(...sizes) / 100_000);
  const scaled = (full: number) => Math.max(2, Math.ceil(full * share));
  for (const run of [slowRule, runningSum, largeEdits, longRow, manyRows, manyVersions]) {
    const { server } = await run(scaled);
    assert.equal(await server.stop(), 0, server.log);
  }
}
