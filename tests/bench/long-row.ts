// One account with as many decisions as the largest size, up to 100,000, against one with 100. Both are in one log, and take
// four decisions a day until the same day. The page is its holder's, timed as in `pages.ts`.
// A new order is `POST exec` until its durable reply: the median of 21, in turns.

import assert from "node:assert/strict";
import type { Json } from "../harness/lineage.ts";
import { accountOf, agentOf, holderOf, Log, ORDER, proposal } from "./logs.ts";
import { inTurns, shown, stopwatch, target } from "./measure.ts";
import { inChromium, visit } from "./tab.ts";

const SHORT = 100;
const END = Date.UTC(2025, 0, 6);
const STEP = 6 * 3_600_000;

function* histories(lengths: number[]): Generator<Json> {
  for (let left = Math.max(...lengths); left > 0; left--) {
    for (const [account, length] of lengths.entries()) {
      if (left <= length) yield proposal(account, length - left, END - left * STEP, 200 * length);
    }
  }
}

export async function longRow(sizes: number[]): Promise<void> {
  const lengths = [SHORT, Math.min(100_000, sizes[sizes.length - 1])];
  const log = new Log(histories(lengths));
  const report = (what: string, [short, long]: number[]): void => {
    console.log(`${what}: ${shown(short)} ms with ${SHORT} decisions, ${shown(long)} ms with ${shown(lengths[1])}`);
    target(`${what}, ${shown(lengths[1])} over ${SHORT}`, long / short, "at most", 3, "times");
  };
  await log.serving(async (server) => {
    await inChromium(async (page) => {
      const visits = [0, 1].map((account) => {
        const [url, token] = [`${server.url}/d/invest/Account/${accountOf(account)}`, log.token("investor", holderOf(account))];
        return async () => (await visit(page, url, token, log.key, "verdict")).ms;
      });
      report("the page's first verdict", await inTurns(visits, sizes[0] < 1_000 ? 1 : 7));
    });
    const orders = [0, 1].map((account) => {
      const [token, params] = [log.token("agent", agentOf(account)), { account: accountOf(account), asset: "bond", amount: 10 }];
      return async () => {
        const elapsed = stopwatch();
        const { status, text } = await server.post(`/api/agent/invest/exec/${ORDER}`, token, { params });
        assert.equal(status, 200, text);
        return elapsed();
      };
    });
    report("a new order", await inTurns(orders, 21));
  });
}
