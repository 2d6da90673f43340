// A mixed load. LINEAGE_LOAD_SECONDS sets how long; memory is held to be flat only in a run of two minutes or more.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Answer } from "../harness/lineage.ts";
import { memory } from "../harness/memory.ts";
import { Broker, exec, ORDER, setting, times } from "./broker.ts";

test("a mixed load ends with no 5xx, bounded memory and a clean audit", async (t) => {
  const [broker, seconds] = [new Broker(1), setting("LINEAGE_LOAD_SECONDS", 5)];
  const { site, anna, auditor } = broker;
  const [bot, clerk] = [site.token("invest", "agent", "bot"), site.token("invest", "operations", "olga")];
  const server = await site.serve("--rate-limit", "off", "--request-log", "off");
  const [end, samples] = [Date.now() + seconds * 1000, [] as number[]];
  let [accounts, requests] = [0, 0];
  const expect = async (status: number, asked: Promise<Answer>) => {
    const answer = await asked;
    requests++;
    assert.equal(answer.status, status, answer.text + server.log);
    return answer.json;
  };
  const sampler = setInterval(() => samples.push(memory(server.child.pid, "RssAnon")), seconds * 10).unref();
  await times(8, async () => {
    do {
      const account = `acc${accounts++}`;
      const row = `entity=Account&id=${account}`;
      await expect(200, exec(server, clerk, "recompute_risk_score", { account: "acc", score: 1 }));
      await expect(200, exec(server, anna, "open_account", { accountId: account, name: "Anna Keller" }));
      const { effectId } = await expect(200, exec(server, anna, "deposit", { account, amount: 100 }));
      const terms = { agentId: "bot", maxAmount: 50, dailyLimit: 80, assets: ["bond"], expiresAt: "2200-01-01T00:00:00Z" };
      await expect(200, exec(server, anna, "delegate_to_agent", { account, ...terms }));
      await expect(200, exec(server, bot, ORDER, { account, asset: "bond", amount: 50 }));
      await expect(409, exec(server, bot, ORDER, { account, asset: "bond", amount: 51 }));
      await expect(400, exec(server, anna, "deposit", { account }));
      await expect(200, server.post("/api/agent/invest/record", clerk, { intent: "call", status: "noted", subject: { entity: "Account", id: account } }));
      await expect(200, server.get(`/api/sealed/invest?${row}`, anna));
      await expect(200, server.get(`/api/document/invest/decisions?${row}&format=${accounts % 16 ? "json" : "pdf"}`, anna));
      await expect(200, server.get(`/api/document/invest/decisions?${row}&mode=replay&withoutEffect=${effectId}`, auditor));
      await expect(200, server.get("/api/document/invest/decisions?order=newest&limit=20", auditor));
      await expect(200, server.get("/tlog/checkpoint"));
      if (accounts % 50 === 8) await expect(200, server.post("/api/agent/invest/reverse", clerk, { effectId, reason: "It bounced" }));
    } while (Date.now() < end);
  });
  clearInterval(sampler);
  const quarter = (number: number) => Math.max(...samples.slice((samples.length * (number - 1)) / 4, (samples.length * number) / 4));
  const peak = memory(server.child.pid, "VmHWM");
  t.diagnostic(`${requests} requests in ${seconds} s; heap by quarter ${[1, 2, 3, 4].map((n) => quarter(n).toFixed(0))} MB; peak ${peak.toFixed(0)} MB`);
  assert.ok(peak < 200, `${peak} MB`);
  if (seconds >= 120) assert.ok(quarter(4) < quarter(2) * 1.1 + 10, "memory kept growing");
  assert.equal(await server.stop(), 0);
  broker.audit();
});
