// An auditor's `where` over HTTP, on the `invest` logs. Each filter matches the same few decisions at every size: those of one
// day, long after the rest, which are imported first. A figure is the median of 21 requests, sizes in turns; the release's is one request.

import assert from "node:assert/strict";
import type { Server } from "../harness/lineage.ts";
import { accountOf, effectOf, holderOf, type Log, logOf, releasedLogs, servingAll } from "./logs.ts";
import { growth, inTurns, shown, stopwatch } from "./measure.ts";

const ACCOUNTS = [0, 1, 2, 3];
/** With how many it matches. */
const FILTERS: [string, string, number][] = [
  ["time", "row.at >= '2025-06-01T00:00:00Z' and row.at < '2025-06-02T00:00:00Z'", 16],
  ["status", "row.status = 'reversed'", 4],
  ["intent", "row.intentId = 'revoke_mandate'", 4],
  ["reason", "row.failedCheck = 'positive'", 4],
  ["proposer", "row.proposer = 'oscar'", 8],
];

function addRareDecisions({ site }: Log): void {
  const lines = ACCOUNTS.flatMap((number) => {
    const [account, at] = [accountOf(number), "2025-06-01T12:00:00Z"];
    const [holder, oscar] = [{ at, user: holderOf(number), role: "investor" }, { at, user: "oscar", role: "operations" }];
    return [
      { ...holder, id: `revoked-${number}`, intent: "revoke_mandate", params: { mandate: effectOf(number, 2) } },
      { ...holder, id: `negative-${number}`, intent: "deposit", params: { account, amount: -1 } },
      { ...oscar, id: `scored-${number}`, intent: "recompute_risk_score", params: { account, score: 1 } },
      { ...oscar, id: `undone-${number}`, reverse: `scored-${number}`, reason: "A mistake" },
    ];
  });
  site.importLines("invest", lines);
}

async function timed(server: Server, log: Log, filter: string, matches: number): Promise<number> {
  const elapsed = stopwatch();
  const { json, text } = await server.get(`/api/document/invest/decisions?where=${encodeURIComponent(filter)}`, log.auditor);
  assert.equal(json.lineage?.length, matches, text.slice(0, 300));
  return elapsed();
}

export async function filters(sizes: number[]): Promise<void> {
  const [logs, released] = [sizes.map(logOf), releasedLogs(sizes)];
  [...logs, ...released].forEach(addRareDecisions);
  await servingAll([...logs, ...released], async (servers) => {
    for (const [what, filter, matches] of FILTERS) {
      const costs = await inTurns(logs.map((log, at) => () => timed(servers[at], log, filter, matches)), sizes[0] < 1_000 ? 1 : 21);
      console.log(`${what}: ${sizes.map((size, at) => `${shown(costs[at])} ms at ${shown(size)}`).join("; ")}`);
      for (const [at, log] of released.entries()) {
        console.log(`Release 0.1.0: ${shown(await timed(servers[logs.length + at], log, filter, matches))} ms at ${shown(log.size)}`);
      }
      growth(`a filter on ${what}`, sizes, costs, 1.5);
    }
  });
}
