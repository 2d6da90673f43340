// An auditor's CSV of every decision, read to its end from a new server, whose peak resident memory is then taken.
// It uses the largest log of up to 100,000 decisions.

import assert from "node:assert/strict";
import { memory } from "../harness/memory.ts";
import { logOf } from "./logs.ts";
import { send, shown, stopwatch, target } from "./measure.ts";

export async function exportCsv(sizes: number[]): Promise<void> {
  const log = logOf(sizes.findLast((size) => size <= 100_000) ?? sizes[0]);
  await log.serving(async ({ url, child }) => {
    const elapsed = stopwatch();
    let [bytes, lines] = [0, 0];
    for await (const chunk of await send(`${url}/api/document/invest/decisions?format=csv`, log.auditor)) {
      bytes += chunk.length;
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
    }
    assert.ok(lines > log.size, `the file has only ${lines} lines`);
    console.log(`${shown(log.size)}: ${shown(bytes / 1e6)} MB in ${shown(elapsed() / 1000)} s`);
    target(`the server's peak memory for a CSV of ${shown(log.size)}`, memory(child.pid, "VmHWM"), "at most", 100, "MB");
  });
}
