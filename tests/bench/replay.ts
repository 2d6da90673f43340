// A what-if on one account against our own full replay, both native.
// The what-if is `withoutEffect` over HTTP, leaving out the account's first deposit: the median of 21 accounts, sizes in turns.
// The full replay is `lineage verify DIR --log-only`, which also checks every hash: the median of 3 runs, or one run past 100,000.

import assert from "node:assert/strict";
import { accountOf, effectOf, logOf, servingAll } from "./logs.ts";
import { bytesOf, growth, inTurns, measured, median, send, shown, stopwatch, target } from "./measure.ts";

export async function replay(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  const whatIfs = await servingAll(logs, (servers) => {
    const cases = logs.map((log, at) => async (round: number) => {
      const [account, elapsed] = [log.account(round), stopwatch()];
      const query = `entity=Account&id=${accountOf(account)}&withoutEffect=${effectOf(account, 1)}&mode=replay`;
      await bytesOf(await send(`${servers[at].url}/api/document/invest/decisions?${query}`, log.auditor));
      return elapsed();
    });
    return inTurns(cases, 21);
  });
  const audits = logs.map(({ site, key, size }, at) => {
    const runs = Array.from({ length: size > 100_000 ? 1 : 3 }, () => measured(site, "verify", site.data, "--key", key, "--log-only"));
    assert.match(runs[0].stdout, new RegExp(`\\b${size} decided again`));
    const [ms, peak] = [median(runs.map((run) => run.ms)), median(runs.map((run) => run.peak))];
    console.log(`${shown(size)}: a what-if ${shown(whatIfs[at])} ms; the audit ${shown(ms / 1000)} s, ${shown((1000 * ms) / size)} µs a decision, ${shown(peak)} MB`);
    if (size >= 100_000) target(`the full replay over a what-if at ${shown(size)}`, ms / whatIfs[at], "at least", 100, "times");
    return ms / size;
  });
  growth("the server's what-if", sizes, whatIfs, 1.5);
  growth("the audit's time a decision", sizes, audits, 1.5);
}
