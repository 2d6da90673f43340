// Two servers and the CLI on one log, all after the same money. LINEAGE_RACES sets how many rounds.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { BINARY, type Json } from "../harness/lineage.ts";
import { assertKept, Broker, exec, ORDER, setting, times } from "./broker.ts";

/** Asks for 10 until all three are refused. Gives every decision, in log order. */
async function race(broker: Broker, user: string, role: string, intent: string, more: Json): Promise<Json[]> {
  const { site } = broker;
  const [token, params, receipts] = [site.token("invest", role, user), { account: "acc", amount: 10, ...more }, [] as Json[]];
  const servers = await times(2, () => site.serve());
  let isOver = false;
  let begin = () => {};
  const begun = new Promise<void>((resolve) => (begin = resolve));
  const command = (async () => {
    for (let run = 0, isLast = false; !isLast; run++) {
      isLast = isOver;
      const lines = [0, 1, 2].map((line) => JSON.stringify({ id: `cli-${run}-${line}`, at: new Date(), user, role, intent, params }));
      const args = ["import", "proposals", site.write("race.jsonl", lines.join("\n")), "--domain", "invest"];
      await promisify(execFile)(BINARY, args, { env: site.env }).finally(begin);
    }
  })();
  await begun;
  await times(8, async (client) => {
    for (let status = 200; status === 200; ) {
      const answer = await exec(servers[client % 2], token, intent, params);
      status = answer.status;
      assert.ok(status === 200 || status === 409, answer.text);
      receipts.push(answer.json.receipt);
    }
  }).finally(() => (isOver = true));
  await command;
  for (const server of servers) await assertKept(server, receipts);
  const { lineage, next } = (await servers[0].get("/api/document/invest/decisions?limit=500", broker.auditor)).json;
  assert.equal(next, null);
  await Promise.all(servers.map((server) => server.stop()));
  broker.audit();
  return lineage.filter((item: Json) => item.intentId === intent && item.status === "confirmed");
}

for (let round = 1; round <= setting("LINEAGE_RACES", 1); round++) {
  test(`a balance is spent exactly once (round ${round})`, async () => {
    const broker = new Broker(1005);
    assert.equal((await race(broker, "anna", "investor", "withdraw", {})).length, 100);
    assert.equal(broker.cash(), 5);
  });

  test(`a daily limit is spent exactly once (round ${round})`, async () => {
    const broker = new Broker(1_000_000);
    const orders = await race(broker, "bot", "agent", ORDER, { asset: "bond" });
    // The domain's day may end during the race.
    const days = orders.map((order) => new Date(order.at).toLocaleDateString("en", { timeZone: "Europe/Berlin" }));
    const counts = [...new Set(days)].map((day) => days.filter((other) => other === day).length);
    assert.equal(Math.max(...counts), 100);
    assert.equal(broker.cash(), 1_000_000 - 10 * orders.length);
  });
}
