// One audit of the largest log on the Audit page, in a new Chromium, with the server on the same machine.
// Memory is the peak resident size of the tab's process, which holds the worker too.
// A stall is the longest wait between two ticks of a 10 ms timer on the main thread, from the click to the verdict.

import assert from "node:assert/strict";
import { logOf } from "./logs.ts";
import { peakOf, shown, target } from "./measure.ts";
import { inChromium, until } from "./tab.ts";

const TICK = `{
  let last = (window.begun = performance.now());
  window.stall = () => Math.max(longest, performance.now() - last);
  let longest = 0;
  setInterval(() => ([longest, last] = [stall(), performance.now()]), 10);
}`;

export async function auditPage(sizes: number[]): Promise<void> {
  const log = logOf(sizes[sizes.length - 1]);
  await log.serving(({ url }) =>
    inChromium(async (page, browser) => {
      await page.goto(`${url}/audit#${new URLSearchParams({ token: log.auditor, key: log.key })}`);
      const button = page.getByRole("button", { name: "Audit the log" });
      await button.waitFor();
      await page.evaluate(TICK);
      await button.click();
      const end = await until(page, "verdict", 1_800_000);
      const [begun, stall] = await page.evaluate<number[]>("[begun, stall()]");
      assert.match((await page.textContent("main")) ?? "", new RegExp(`\\D${log.size} decided again`));
      const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
      const peak = Math.max(...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peakOf(id)));
      console.log(`${shown(log.size)}: ${shown((end - begun) / 1000)} s, ${shown((1000 * log.size) / (end - begun))} decisions a second`);
      target(`the tab's peak memory at ${shown(log.size)}`, peak, "at most", 512, "MB");
      target("the main thread's longest stall", stall, "at most", 100, "ms");
    }),
  );
}
