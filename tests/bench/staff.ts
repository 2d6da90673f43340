// The staff's pages in Chromium, from the app's first request for data until the answer is in the document, and a search
// from the press of Enter. Each figure is the median of 7 visits after one to warm the caches. Each visit is about another
// person, and the sizes take turns. Home is timed to its list of decisions, while its count runs on.
// A count reads every decision, so it is timed apart: to its first word of progress, and to its end.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { Server } from "../harness/lineage.ts";
import { holderOf, type Log, logOf, proposal, servingAll } from "./logs.ts";
import { growth, inTurns, shown, stopwatch } from "./measure.ts";
import { inChromium } from "./tab.ts";

const [LIST, READS, HIT] = [".timeline [data-effect]", "[data-read]", "[data-hit]"];

/** Notes when each selector first matches, and when Enter was pressed. */
const WATCH = `{
  window.firstSeen = {};
  addEventListener("keydown", () => (firstSeen.enter = performance.now()), true);
  new MutationObserver(() => {
    for (const selector of ${JSON.stringify([LIST, READS, HIT])}) if (document.querySelector(selector)) firstSeen[selector] ??= performance.now();
  }).observe(document, { subtree: true, childList: true });
}`;

async function seenAt(page: Page, selector: string): Promise<number> {
  await page.locator(selector).first().waitFor();
  return page.evaluate<number>(`firstSeen[${JSON.stringify(selector)}]`);
}

async function open(page: Page, url: string, log: Log, selector: string): Promise<number> {
  await page.goto("about:blank");
  await page.goto(`${url}#${new URLSearchParams({ token: log.auditor, key: log.key })}`, { waitUntil: "commit" });
  const end = await seenAt(page, selector);
  return end - (await page.evaluate<number>(`performance.getEntriesByType("resource").find(({ name }) => name.includes("/api/")).startTime`));
}

/** From a Home whose filter is refused, so that no count runs meanwhile. */
async function search(page: Page, url: string, log: Log, text: string): Promise<number> {
  await page.goto("about:blank");
  await page.goto(`${url}/?where=(#${new URLSearchParams({ token: log.auditor, key: log.key })}`);
  await page.getByRole("searchbox").first().fill(text);
  await page.keyboard.press("Enter");
  const ms = (await seenAt(page, HIT)) - (await page.evaluate<number>("firstSeen.enter"));
  // Home would repeat a search that was left open.
  await page.getByRole("button", { name: "Close" }).click();
  return ms;
}

/** A sixth of the holders share it. */
const SURNAME: string = proposal(0, 0, 0).params.name.split(" ")[1];

type Case = (page: Page, url: string, log: Log, account: number) => Promise<number>;
const CASES: Record<string, Case> = {
  Home: (page, url, log) => open(page, `${url}/`, log, LIST),
  "a search for a common name": (page, url, log) => search(page, url, log, SURNAME),
  "the Person page": (page, url, log, account) => open(page, `${url}/people/${holderOf(account)}`, log, LIST),
  "who looked at a person": (page, url, log, account) => open(page, `${url}/reads/invest?person=${holderOf(account)}`, log, READS),
};

async function count(log: Log, server: Server): Promise<string> {
  const elapsed = stopwatch();
  const response = await fetch(`${server.url}/api/agent/invest/outcomes/stream`, { headers: { Authorization: `Bearer ${log.auditor}` } });
  const first = elapsed();
  const last = (await response.text()).trim().split("\ndata: ").at(-1)!;
  const seconds = elapsed() / 1000;
  assert.equal(Object.values<number>(JSON.parse(last).counts).reduce((sum, more) => sum + more), log.size);
  return `${shown(seconds)} s at ${shown(log.size)}, with progress after ${shown(first)} ms`;
}

export async function staff(sizes: number[]): Promise<void> {
  const logs = sizes.map(logOf);
  await servingAll(logs, async (servers) => {
    await inChromium(async (page) => {
      await page.addInitScript(WATCH);
      for (const [what, measure] of Object.entries(CASES)) {
        const cases = logs.map((log, at) => (round: number) => measure(page, servers[at].url, log, log.account(round)));
        const costs = await inTurns(cases, sizes[0] < 1_000 ? 1 : 7);
        console.log(`${what}: ${sizes.map((size, at) => `${shown(costs[at])} ms at ${shown(size)}`).join("; ")}`);
        growth(what, sizes, costs, 1.5);
      }
    });
    for (const [at, log] of logs.entries()) console.log(`a count of all outcomes: ${await count(log, servers[at])}`);
  });
}
