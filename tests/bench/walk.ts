// `lineage why` from a record's digest, on the `invest` logs: the whole process, with every check.
// The median of 21 accounts' first deposits, sizes in turns.

import assert from "node:assert/strict";
import { effectOf, logOf, servingAll } from "./logs.ts";
import { growth, inTurns, shown, stopwatch } from "./measure.ts";

export async function walk(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  const times = await servingAll(logs, (servers) => {
    const cases = logs.map((log, at) => async (round: number) => {
      const found = await servers[at].get(`/api/document/invest/decisions?effectId=${effectOf(log.account(round), 1)}`, log.auditor);
      const [{ record, entryIndex }, elapsed] = [found.json.lineage[0], stopwatch()];
      const { entry, verdict } = JSON.parse(log.site.ok("--addr", servers[at].url, "--token", log.auditor, "why", record, "--json"));
      assert.deepEqual([entry, verdict], [entryIndex, "verified"]);
      return elapsed();
    });
    return inTurns(cases, 21);
  });
  sizes.forEach((size, at) => console.log(`${shown(size)}: ${shown(times[at])} ms`));
  growth("a walk", sizes, times, 1.5);
}
