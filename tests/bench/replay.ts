// A what-if on one account against our own full replay, both native.
// The what-if is `withoutEffect` over HTTP, leaving out the account's first deposit: the median of 21 accounts, sizes in turns.
// The full replay is `lineage verify DIR --log-only`, which also checks every hash: the median of 3 runs, in turns
// with the release's on its own import of the same history. Only this version has an index of heads to derive.

import assert from "node:assert/strict";
import { accountOf, effectOf, type Log, logOf, releasedLogs, servingAll } from "./logs.ts";
import { bytesOf, growth, inTurns, type Measured, measured, median, send, shown, stopwatch, target } from "./measure.ts";

function verify({ site, key, size }: Log): Measured {
  const run = measured(site, "verify", site.data, "--key", key, "--log-only");
  assert.match(run.stdout, new RegExp(`\\b${size} decided again`));
  return run;
}

/** Gives the median of their times. */
function tell(name: string, size: number, runs: Measured[]): number {
  const [ms, peak] = [median(runs.map((run) => run.ms)), median(runs.map((run) => run.peak))];
  const each = runs.map((run) => shown(run.ms / 1000)).join("; ");
  console.log(`${name} at ${shown(size)}: ${shown(ms / 1000)} s (${each}), ${shown((1000 * ms) / size)} µs a decision, ${shown(peak)} MB`);
  return ms;
}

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
  const audits = sizes.map((size, at) => {
    const peers = [logs[at], ...releasedLogs([size])];
    const rounds = Array.from({ length: 3 }, () => peers.map(verify));
    console.log(`A what-if at ${shown(size)}: ${shown(whatIfs[at])} ms`);
    const [ms, released] = peers.map((_, peer) => tell(peer ? "The release's audit" : "The audit", size, rounds.map((round) => round[peer])));
    if (released && size >= 100_000) target(`the audit at ${shown(size)}, over the release's`, released / ms, "at least", 2, "times as fast");
    if (size >= 100_000) target(`the full replay over a what-if at ${shown(size)}`, ms / whatIfs[at], "at least", 100, "times");
    return ms / size;
  });
  growth("the server's what-if", sizes, whatIfs, 1.5);
  growth("the audit's time a decision", sizes, audits, 1.5);
}
