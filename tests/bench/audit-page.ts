// One audit of the largest log on the Audit page, in a new Chromium, with the server on the same machine.
// Memory is the peak resident size of the tab's process, which holds the worker too.
// A stall is the longest wait between two ticks of a 10 ms timer on the main thread, from the click to the verdict.

import assert from "node:assert/strict";
import { memory } from "../harness/memory.ts";
import { logOf } from "./logs.ts";
import { shown, target } from "./measure.ts";
import { unwatched } from "./unwatched.ts";

const AUDIT = `new Promise((done) => {
  let [begun, last, stall] = [0, 0, 0];
  setInterval(() => {
    const [now, verdict] = [performance.now(), document.querySelector("[data-verdict]:not([data-verdict=checking])")];
    const button = document.querySelector("form .primary");
    if (begun) stall = Math.max(stall, now - last);
    else if (button) button.click(), (begun = now);
    last = now;
    if (verdict) done({ verdict: verdict.dataset.verdict, text: document.body.textContent, ms: now - begun, stall });
  }, 10);
})`;

export async function auditPage(sizes: number[]): Promise<void> {
  const log = logOf(sizes[sizes.length - 1]);
  await log.serving(({ url }) =>
    unwatched(`${url}/audit#${new URLSearchParams({ token: log.auditor, key: log.key })}`, async (tab) => {
      const { verdict, text, ms, stall } = await tab.evaluate(AUDIT);
      assert.equal(verdict, "verified", text);
      assert.match(text, new RegExp(`\\D${log.size} decided again`));
      console.log(`${shown(log.size)}: ${shown(ms / 1000)} s, ${shown((1000 * log.size) / ms)} decisions a second`);
      target(`the tab's peak memory at ${shown(log.size)}`, Math.max(...(await tab.renderers()).map((pid) => memory(pid, "VmHWM"))), "at most", 512, "MB");
      target("the main thread's longest stall", stall, "at most", 100, "ms");
    }),
  );
}
