// One heavy request hurts nobody else. Work is counted by the server's metrics, and nothing is timed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Answer, type Server, Site } from "../harness/lineage.ts";
import { tracesIn } from "../harness/traces.ts";
import { until } from "../harness/wait.ts";
import { times } from "./broker.ts";
import { importing, inFolder, metric, NEIGHBOUR, note, NOTES, proposals, STOCK, visit } from "./heavy.ts";

const MiB = 1 << 20;
const N = "/api/agent/notes";

/** A served log with one heavy domain and its neighbour. */
class Street {
  readonly site: Site;
  readonly ann: string;
  readonly staff: string;
  readonly #neighbour: string;
  readonly #admin: string;
  server!: Server;

  constructor(domain: string, source: string, site = new Site()) {
    this.site = site.addDomain(source).addDomain(NEIGHBOUR);
    this.ann = site.token(domain, "user", "ann");
    this.staff = site.token(domain, "staff", "sam");
    this.#neighbour = site.token("neighbour", "user", "nina");
    this.#admin = site.ok("token", "new", "--admin");
  }

  async serve(): Promise<this> {
    this.server = await this.site.serve("--rate-limit", "off");
    return this;
  }

  async tick(text = ""): Promise<void> {
    const answer = await this.server.post("/api/agent/neighbour/exec/tick", this.#neighbour, { params: { text } });
    assert.equal(answer.status, 200, answer.text);
  }

  metric(name: string): Promise<number> {
    return metric(this.server, this.#admin, name);
  }

  /** The bytes that a request, which must succeed, reads from the store: outside the write lock, and under it. */
  async cost(request: () => Promise<Answer>): Promise<{ answer: Answer; outside: number; locked: number }> {
    const read = () => Promise.all(["read", "write"].map((kind) => this.metric(`store_read_bytes_total{in="${kind}"}`)));
    const before = await read();
    const answer = await request();
    assert.equal(answer.status, 200, answer.text);
    const after = await read();
    return { answer, outside: after[0] - before[0], locked: after[1] - before[1] };
  }

  /** Another process begins a transaction, and ends it when the result is called. */
  async holdOpen(begin: string): Promise<() => Promise<unknown>> {
    const shell = spawn("sqlite3", ["-cmd", ".timeout 60000", join(this.site.data, "lineage.sqlite")]);
    shell.stdin.write(`${begin}; SELECT count(*) FROM entries;\n`);
    await once(shell.stdout, "data");
    return () => (shell.stdin.end("COMMIT;\n"), once(shell, "exit"));
  }
}

async function notes(count: number, step: typeof note, site?: Site): Promise<Street> {
  const street = new Street("notes", NOTES, site);
  await importing(street.site, "notes", inFolder(street.site, count, step));
  return street.serve();
}

test("writes that wait hold no thread, and then share commits", async () => {
  const street = await notes(0, note, new Site(null));
  const [reads, writes] = ["read", "write"].map((kind) => () => street.metric(`store_transactions_total{in="${kind}"}`));
  const release = await street.holdOpen("BEGIN IMMEDIATE");
  const [readsBefore, writesBefore] = [await reads(), await writes()];
  const waiting = times(60, () => street.tick());
  await until(async () => (await reads()) > readsBefore + 60);
  assert.equal((await street.server.get("/readyz")).status, 200);
  await release();
  await waiting;
  assert.ok((await writes()) - writesBefore < 45);
});

test("a decision of many steps is made outside the lock, once, and an import's too", async () => {
  const street = new Street("stock", STOCK);
  const ITEMS = 150;
  const file = proposals(street.site, ITEMS + 2, (at) => (at === ITEMS - 1 ? ["audit_stock", {}] : ["add", { sku: `sku ${at}` }]));
  assert.match(await importing(street.site, "stock", file), /152 taken \(0 of them rejections\)/);
  await street.serve();
  const audit = () => street.server.post("/api/agent/stock/exec/audit_stock", street.ann, { id: "once", params: {} });
  const { answer, outside, locked } = await street.cost(audit);
  assert.ok(locked < outside / 3, `${locked} bytes under the lock, and ${outside} outside`);
  assert.deepEqual(answer.json.proposer, { id: "ann", role: "user" });
  assert.equal((await audit()).json.entryIndex, answer.json.entryIndex);
  street.site.ok("verify", street.site.data);
});

test("a reversal's replay is outside the lock, though its domain is written to all the while", async () => {
  const street = await notes(400, visit);
  let isOver = false;
  const visits = times(3, async () => {
    for (let isLast = false; !isLast; isLast = isOver) {
      assert.equal((await street.server.post(`${N}/exec/visit`, street.ann, { params: { folder: "f" } })).status, 200);
    }
  });
  const reversal = await street.server.post(`${N}/reverse`, street.staff, { effectId: "d1", reason: "A mistake" });
  isOver = true;
  await visits;
  assert.equal(reversal.status, 200, reversal.text);
  const { outside, locked } = await street.cost(() => street.server.post(`${N}/reverse`, street.staff, { effectId: "d2", reason: "Another" }));
  assert.ok(locked < outside / 5, `${locked} bytes under the lock, and ${outside} outside`);
  street.site.ok("verify", street.site.data);
});

test("for a user with ten times the rows, a filter on status and an erasure read at most 15 times as much", async () => {
  const costs = [];
  for (const rows of [40, 400]) {
    const street = await notes(rows, note);
    const { server, ann, staff, site } = street;
    await street.cost(() => server.post(`${N}/reverse`, staff, { effectId: "d0", reason: "A mistake" }));
    const filter = await street.cost(() => server.get(`${N}/decisions?limit=500&where=${encodeURIComponent("row.status = 'reversed'")}`, ann));
    assert.equal(filter.answer.json.lineage.length, rows + 1);
    const erasure = await street.cost(() => server.post(`${N}/erase`, staff, { user: "ann", reason: "Case 1" }));
    assert.deepEqual(tracesIn(site.data, /private \d+/), []);
    assert.ok(erasure.locked < erasure.outside / 5, `${erasure.locked} bytes under the lock, and ${erasure.outside} outside`);
    costs.push([filter.outside, erasure.outside, erasure.locked]);
  }
  for (const at of [0, 1, 2]) assert.ok(costs[1][at] <= 15 * costs[0][at], JSON.stringify(costs));
});

for (const restarts of [false, true]) {
  test(`an erasure during a long read has its receipt, and the server cleans the journal${restarts ? " after a kill" : ""}`, async () => {
    const street = await notes(0, note, new Site(null));
    const written = await street.server.post(`${N}/exec/note`, street.ann, { params: note(7)[1] });
    const release = await street.holdOpen("BEGIN");
    const { status, json } = await street.server.post(`${N}/erase`, street.staff, { entity: "Note", id: written.json.effectId, reason: "Case 2" });
    assert.deepEqual([status, json.journalClean, json.receipt.entryIndex], [200, false, written.json.entryIndex + 1]);
    await street.tick();
    assert.match(street.site.run("erase", "--domain", "notes", "--user", "ann", "--reason", "Case 3").stderr, /A long read keeps old copies/);
    if (restarts) {
      await street.server.stop("SIGKILL");
      await street.serve();
    }
    assert.equal(await street.metric("journal_clean"), 0);
    assert.deepEqual(tracesIn(street.site.data, /private 7/), ["private 7"]);
    await release();
    await until(async () => (await street.metric("journal_clean")) === 1);
    assert.deepEqual(tracesIn(street.site.data, /private 7/), []);
    assert.equal((await street.server.post(`${N}/erase`, street.staff, { user: "ann", reason: "Case 4" })).json.journalClean, true);
  });
}

test("the journal is emptied though two clients never stop filtering", async () => {
  const street = await notes(600, visit, new Site(null));
  const journal = () => statSync(join(street.site.data, "lineage.sqlite-wal")).size;
  let isOver = false;
  const polls = times(2, async () => {
    for (let isLast = false; !isLast; isLast = isOver) {
      assert.equal((await street.server.get(`${N}/decisions?where=${encodeURIComponent("row.intentId = 'none'")}`, street.staff)).status, 200);
    }
  });
  for (let emptied = 0; emptied < 2; emptied++) {
    // The journal may be emptied between two looks, so stop at the first that finds it over its limit or shorter.
    for (let last = 0, size = journal(); size >= last && size <= 32 * MiB; [last, size] = [size, journal()]) await street.tick("x".repeat(500_000));
    await until(() => journal() < 32 * MiB);
  }
  isOver = true;
  await polls;
});

test("what-ifs take turns, and past the client's patience get a 429", async () => {
  const street = await notes(1500, visit);
  const server = await street.site.serve("--client-timeout", "1", "--rate-limit", "off");
  const whatIf = () => server.get(`${N}/decisions?entity=Folder&id=f&limit=1&withoutEffect=d1&mode=replay`, street.staff);
  const answers = await times(400, whatIf);
  assert.deepEqual(new Set(answers.map(({ status }) => status)), new Set([200, 429]));
  const refused = answers.find(({ status }) => status === 429);
  assert.match(refused?.json.error.message, /too many long requests/);
  assert.equal(refused?.headers.get("retry-after"), "5");
  assert.equal((await whatIf()).json.counterfactual.state.visits, 1499);
});
