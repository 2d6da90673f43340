// One audit of the largest log on the Audit page, in a new Chromium, with the server on the same machine. The release's own
// app and server do the same with their own import of that history, which has no index of heads to derive.
// Memory is the peak resident size of the tab's process, which holds the workers too.
// A stall is the longest wait between two ticks of a 10 ms timer on the main thread, from the click to the verdict.

import assert from "node:assert/strict";
import { memory } from "../harness/memory.ts";
import { type Log, logOf, releasedLogs } from "./logs.ts";
import { processorSeconds, shown, target } from "./measure.ts";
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

interface Audited {
  ms: number;
  /** In MB. */
  peak: number;
  stall: number;
  text: string;
}

function audit(name: string, log: Log): Promise<Audited> {
  return log.serving(({ url, child }) =>
    unwatched(`${url}/audit#${new URLSearchParams({ token: log.auditor, key: log.key })}`, async (tab) => {
      const { verdict, text, ms, stall } = await tab.evaluate(AUDIT);
      assert.equal(verdict, "verified", text);
      assert.match(text, new RegExp(`\\D${log.size} decided again`));
      const renderers = await tab.renderers();
      const peak = Math.max(...renderers.map((pid) => memory(pid, "VmHWM")));
      const [inTab, inServer] = [Math.max(...renderers.map(processorSeconds)), processorSeconds(child.pid ?? 0)];
      console.log(`${name} at ${shown(log.size)}: ${shown(ms / 1000)} s, ${shown(peak)} MB, a stall of ${shown(stall)} ms. `
        + `Processor time: ${shown(inTab)} s in the tab, ${shown(inServer)} s in the server`);
      return { ms, peak, stall, text };
    }),
  );
}

export async function auditPage(sizes: number[]): Promise<void> {
  const size = sizes[sizes.length - 1];
  const [log, [released]] = [logOf(size), releasedLogs([size])];
  const { ms, peak, stall, text } = await audit("This version", log);
  assert.match(text, /Every revision of the index of heads/);
  target(`the tab's peak memory at ${shown(size)}`, peak, "at most", 512, "MB");
  target("the main thread's longest stall", stall, "at most", 100, "ms");
  if (released) target("the audit in a tab, over the release's", (await audit("Release 0.1.0", released)).ms / ms, "at least", 1.6, "times as fast");
}
