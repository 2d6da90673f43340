// The three costs of the index of heads.
//
// A page: the bytes that `index=1` adds to a reply, before compression, for 50 rows and 50 decisions. Each follows a write, so
// most need a consistency proof too.
// A write: 100 orders from 16 clients on accounts all over the log, and then the revision that covers them, which is the time of
// the page that asks for it less that of the same page again. It is the median of the rounds in which no other revision was made.
// An audit: `lineage verify URL` through a relay that passes `index=1` on, over the same through one that takes it out. Each
// `import` makes one revision, so the logs are imported 100 decisions at a time, and one at a time.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { BINARY, readProject, type Server, Site } from "../harness/lineage.ts";
import { mock } from "../harness/net.ts";
import { AGENTS, accountOf, agentOf, effectOf, HISTORY, history, type Log, logOf, ORDER } from "./logs.ts";
import { bytesOf, inTurns, median, send, shown, stopwatch, target } from "./measure.ts";

const ORDERS = 100;

async function costsOfServing(log: Log, server: Server, rounds: number): Promise<void> {
  const tokens = Array.from({ length: AGENTS }, (_, agent) => log.token("agent", agentOf(agent)));
  let next = 0;
  const order = async (): Promise<void> => {
    const account = log.account(next++);
    const body = JSON.stringify({ params: { account: accountOf(account), asset: "bond", amount: 10 } });
    const reply = await send(`${server.url}/api/agent/invest/exec/${ORDER}`, tokens[account % AGENTS], {}, body);
    assert.ok([200, 409].includes(reply.statusCode ?? 0));
    await reply.toArray();
  };
  const page = async (query: string): Promise<number> => bytesOf(await send(`${server.url}/api/sealed/invest?${query}`, log.auditor));
  const timed = async (work: () => Promise<unknown>): Promise<number> => {
    const elapsed = stopwatch();
    await work();
    return elapsed();
  };

  const added: number[] = [];
  for (let round = 0; round < 10 * rounds; round++) {
    const account = log.account(1_000 + round);
    await order();
    for (const query of [`entity=Account&id=${accountOf(account)}&order=newest`, `effectId=${effectOf(account, round % HISTORY)}`]) {
      added.push((await page(`${query}&index=1`)) - (await page(query)));
    }
  }
  console.log(`${shown(log.size)}: a page gains ${shown(median(added))} bytes in the median`);
  target(`the most that a page gains at ${shown(log.size)}`, Math.max(...added), "at most", 3_000, "bytes");

  const covering = (): Promise<number> => page(`effectId=${effectOf(0, 0)}&index=1`);
  const revisions = async (): Promise<string> => (await server.get("/tlog/index/checkpoint")).text;
  const shares: number[] = [];
  await sleep(1_000);
  await covering();
  while (shares.length < rounds) {
    const [before, end] = [await revisions(), next + ORDERS];
    const client = async (): Promise<void> => {
      while (end > next) await order();
    };
    const writing = await timed(() => Promise.all(Array.from({ length: 16 }, client)));
    await sleep(1_000);
    const isAlone = before === (await revisions());
    const revising = (await timed(covering)) - (await timed(covering));
    if (isAlone) shares.push((100 * revising) / writing);
  }
  target(`a revision over the ${ORDERS} writes that it covers, at ${shown(log.size)}`, median(shares), "at most", 10, "%");
}

/** In percent. */
async function costOfAuditing(size: number, perRevision: number): Promise<number> {
  const site = new Site().addDomain(readProject("public/demo/invest.yaml"));
  const lines = [...history(Math.ceil(size / HISTORY), HISTORY)].slice(0, size);
  for (let start = 0; start < size; start += perRevision) site.importLines("invest", lines.slice(start, start + perRevision));
  const [auditor, server] = [site.token("invest", "auditor", "aud"), await site.serve("--rate-limit", "off")];
  const cases = [true, false].map((hasIndex) => {
    const relay = mock(async (url) => {
      if (!hasIndex) url.searchParams.delete("index");
      const { status, bytes } = await server.get(url.pathname + url.search, auditor);
      return { status, body: bytes };
    });
    return async () => {
      const [url, elapsed] = [await relay, stopwatch()];
      const { stdout } = await promisify(execFile)(BINARY, ["verify", url, "--token", auditor]);
      assert.equal(/Nothing newer +holds/.test(stdout), hasIndex);
      return elapsed();
    };
  });
  const [withIndex, without] = await inTurns(cases, size < 1_000 ? 1 : 5);
  await server.stop();
  console.log(`${shown(size)} decisions, ${perRevision} to a revision: the audit takes ${shown(withIndex)} ms, and ${shown(without)} without the index`);
  return 100 * (withIndex / without - 1);
}

export async function newer(sizes: number[]): Promise<void> {
  for (const log of sizes.map(logOf)) await log.serving((server) => costsOfServing(log, server, log.size < 1_000 ? 1 : 5));
  const size = Math.min(100_000, sizes[sizes.length - 1]);
  target("the index in an audit, with a revision for each 100 decisions", await costOfAuditing(size, 100), "at most", 25, "%");
  console.log(`With a revision for each decision it adds ${shown(await costOfAuditing(size / 20, 1))} %`);
}
