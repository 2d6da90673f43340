// The server's peak memory while it streams every decision as CSV. Linux only.
// Usage: LINEAGE_BIN=../target/release/lineage node --import tsx bench/csv.ts [DECISIONS]

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Site } from "../harness/lineage.ts";

const count = Number(process.argv[2] ?? 100_000);
const deposit = { at: "2026-06-01T09:00:00Z", user: "anna", role: "investor", intent: "deposit", params: { account: "acc_anna", amount: 1 } };
const site = new Site().tell("invest").importLines("invest", Array.from({ length: count }, (_, n) => ({ ...deposit, id: `d${n}` })));
const [server, token, start] = [await site.serve(), site.token("invest", "auditor", "audrey"), performance.now()];
const { text, bytes } = await server.get("/api/document/invest/decisions?format=csv", token);
const seconds = (performance.now() - start) / 1000;
const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"))?.[1]) * 1024;
assert.ok(text.includes(`,d${count - 1},`) && text.includes(",summary,"));
console.log(`${count} decisions: ${(bytes.length / 1e6).toFixed(0)} MB of CSV in ${seconds.toFixed(1)} s, server peak ${(peak / 1e6).toFixed(0)} MB`);
