// SIGKILL under concurrent writes. LINEAGE_KILLS sets how many.

import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { test } from "node:test";
import type { Json } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";
import { assertKept, Broker, setting, times } from "./broker.ts";

test("kills lose nothing acknowledged, store no retry twice, and never fork the log", async (t) => {
  const [broker, kills] = [new Broker(1), setting("LINEAGE_KILLS", 8)];
  const [receipts, checkpoints, unanswered]: [Json[], string[], string[]] = [[], [], []];
  let [sent, cut] = [0, 0];
  for (let round = 0; round < kills; round++) {
    const server = await broker.site.serve("--rate-limit", "off");
    const writers = times(8, async () => {
      for (;;) {
        const id = unanswered.pop() ?? `deposit ${sent++}`;
        const answer = await broker.deposit(server, id).catch(() => undefined);
        if (!answer) return void (unanswered.push(id), cut++);
        assert.equal(answer.status, 200, answer.text);
        receipts.push(answer.json.receipt);
      }
    });
    const watcher = (async () => {
      for (let answer; (answer = await server.get("/tlog/checkpoint").catch(() => undefined)); ) checkpoints.push(answer.text);
    })();
    const goal = receipts.length + randomInt(1, 40);
    await Promise.race([until(() => receipts.length >= goal), writers]);
    await server.stop("SIGKILL");
    await Promise.all([writers, watcher]);
  }
  const server = await broker.site.serve();
  await assertKept(server, receipts, checkpoints);
  for (const id of unanswered) assert.equal((await broker.deposit(server, id)).status, 200);
  assert.equal(broker.cash(), 1 + sent);
  broker.audit();
  t.diagnostic(`${kills} kills, ${receipts.length} acknowledged, ${cut} cut off, ${new Set(checkpoints).size} checkpoints`);
});
