// A tab of Chromium that times the app from inside the page.

import assert from "node:assert/strict";
import type { Browser, Page } from "playwright-core";
import { launch } from "../harness/browser.ts";

export async function inChromium<T>(work: (page: Page, browser: Browser) => Promise<T>): Promise<T> {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, locale: "en-GB" });
    page.setDefaultTimeout(120_000);
    await page.addInitScript(WATCH);
    return await work(page, browser);
  } finally {
    await browser.close();
  }
}

/** Notes when a verdict and a what-if's answer first enter the document. */
const WATCH = `{
  const wanted = { verdict: "[data-verdict]:not([data-verdict=checking])", answer: "[data-answer]" };
  wanted.list = wanted.verdict;
  const seen = {};
  window.seen = Object.fromEntries(Object.keys(wanted).map((name) => [name, new Promise((done) => (seen[name] = done))]));
  new MutationObserver(() => {
    for (const name in wanted) {
      const found = document.querySelector(wanted[name]);
      if (found) seen[name]({ at: performance.now(), value: found.dataset[name] ?? found.dataset.verdict });
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["data-verdict"] });
}`;

/** What each kind of page must end in. Which decisions a list holds is the server's word. */
const ENDS = { verdict: "verified", list: "unchecked", answer: "replay" };

/** Waits for a verdict, or for a what-if's answer. Gives the page's clock at that moment. */
export async function until(page: Page, what: keyof typeof ENDS, patience = 120_000): Promise<number> {
  const late = `new Promise((done) => setTimeout(done, ${patience}, { value: "nothing in time" }))`;
  const { at, value } = await page.evaluate<{ at: number; value: string }>(`Promise.race([seen.${what}, ${late}])`);
  if (value !== ENDS[what]) assert.fail(`${value}: ${(await page.innerText("body")).slice(0, 500)}`);
  return at;
}

export interface Visit {
  /** From the app's first request for data. */
  ms: number;
  /** From the start of navigation. */
  whole: number;
}

export async function visit(page: Page, url: string, token: string, key: string, what: keyof typeof ENDS): Promise<Visit> {
  await page.goto("about:blank");
  await page.goto(`${url}#${new URLSearchParams({ token, key })}`, { waitUntil: "commit" });
  if (what === "answer") await until(page, "verdict");
  const whole = await until(page, what);
  const first = await page.evaluate<number>(`performance.getEntriesByType("resource").find(({ name }) => name.includes("/api/")).startTime`);
  return { ms: whole - first, whole };
}
