// Pages in Chromium, from the app's first request for data until the verdict or the what-if's answer is in the document.
// That leaves out the app's own start, which no size changes and which would flatter each ratio; it is printed beside.
// Each figure is the median of 7 visits after one to warm the caches. Each visit is to another account, and the sizes take turns.
// The Reviews page lists the same number of open appeals at each size, which are lodged first.
// The what-if leaves out the account's first deposit, and is decided in the worker, whose start is counted.

import type { Server } from "../harness/lineage.ts";
import { accountOf, effectOf, holderOf, type Log, logOf, servingAll } from "./logs.ts";
import { growth, inTurns, median, shown } from "./measure.ts";
import { inChromium, visit } from "./tab.ts";

const row = (account: number): string => `/d/invest/Account/${accountOf(account)}`;
const holder = (log: Log, account: number): string => log.token("investor", holderOf(account));
const auditor = (log: Log): string => log.auditor;

const CASES = [
  ["a row, for its holder", row, holder, "verdict"],
  ["a row, for an auditor", row, auditor, "verdict"],
  ["one decision, for its holder", (account: number) => `/e/invest/${effectOf(account, 25)}`, holder, "verdict"],
  ["a what-if, for an auditor", (account: number) => `${row(account)}?without=${effectOf(account, 1)}`, auditor, "answer"],
  ["the Reviews page, for a reviewer", () => "/reviews", (log: Log) => log.token("operations", "rita"), "list"],
] as const;
const APPEALS = 10;

async function lodgeAppeals(log: Log, server: Server): Promise<void> {
  for (let round = 0; round < APPEALS; round++) {
    const account = log.account(round);
    await server.post("/api/agent/invest/appeal", holder(log, account), { effectId: effectOf(account, 30 + round), statement: "Why?" });
  }
}

export async function pages(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  await servingAll(logs, (servers) =>
    inChromium(async (page) => {
      for (const [at, log] of logs.entries()) await lodgeAppeals(log, servers[at]);
      for (const [what, path, token, end] of CASES) {
        const wholes = logs.map((): number[] => []);
        const cases = logs.map((log, at) => async (round: number) => {
          const account = log.account(round);
          const { ms, whole } = await visit(page, servers[at].url + path(account), token(log, account), log.key, end);
          if (round > 0) wholes[at].push(whole);
          return ms;
        });
        const costs = await inTurns(cases, sizes[0] < 1_000 ? 1 : 7);
        console.log(`${what}: ${sizes.map((size, at) => `${shown(costs[at])} ms at ${shown(size)} (${shown(median(wholes[at]))} with the start)`).join("; ")}`);
        growth(what, sizes, costs, 1.5);
      }
    }),
  );
}
