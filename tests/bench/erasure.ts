// `POST erase` of one account's holder, until the reply: the median of up to 9 holders after one to warm up, sizes in turns.

import assert from "node:assert/strict";
import { HISTORY, holderOf, logOf, servingAll } from "./logs.ts";
import { growth, inTurns, shown, stopwatch } from "./measure.ts";

export async function erasure(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  const costs = await servingAll(logs, (servers) => {
    const cases = logs.map((log, at) => {
      const token = log.token("operations", "olga");
      return async (round: number) => {
        const elapsed = stopwatch();
        const { json, text } = await servers[at].post("/api/agent/invest/erase", token, { user: holderOf(log.account(round)), reason: "case 1" });
        assert.ok(json?.partCount > 0, text);
        return elapsed();
      };
    });
    return inTurns(cases, Math.min(9, sizes[0] / HISTORY - 1));
  });
  console.log(sizes.map((size, at) => `${shown(costs[at])} ms at ${shown(size)}`).join("; "));
  growth("erasing one user", sizes, costs, 1.5);
}
