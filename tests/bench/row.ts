// What the server does for one account, with no browser and no audit, so that it can run on the largest logs: the bundle of its
// row, for its holder and for an auditor, and a what-if that leaves out its first deposit. The median of 21 accounts, sizes in turns.

import { accountOf, effectOf, holderOf, type Log, logOf, servingAll } from "./logs.ts";
import { bytesOf, growth, inTurns, send, shown, stopwatch } from "./measure.ts";

const bundle = (account: number): string => `/api/sealed/invest?entity=Account&id=${accountOf(account)}`;
const whatIf = (account: number): string =>
  `/api/document/invest/decisions?entity=Account&id=${accountOf(account)}&withoutEffect=${effectOf(account, 1)}&mode=replay`;
const auditor = (log: Log): string => log.auditor;

const CASES = [
  ["a row's bundle, for its holder", bundle, (log: Log, account: number) => log.token("investor", holderOf(account))],
  ["a row's bundle, for an auditor", bundle, auditor],
  ["a what-if on a row", whatIf, auditor],
] as const;

export async function row(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  await servingAll(logs, async (servers) => {
    for (const [turn, [what, path, tokenFor]] of CASES.entries()) {
      const cases = logs.map((log, at) => async (round: number) => {
        const account = log.account(100 * turn + round);
        const [token, elapsed] = [tokenFor(log, account), stopwatch()];
        await bytesOf(await send(servers[at].url + path(account), token));
        return elapsed();
      });
      const costs = await inTurns(cases, sizes[0] < 1_000 ? 1 : 21);
      console.log(`${what}: ${sizes.map((size, at) => `${shown(costs[at])} ms at ${shown(size)}`).join("; ")}`);
      growth(what, sizes, costs, 1.5);
    }
  });
}
