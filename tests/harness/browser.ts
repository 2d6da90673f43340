// Chromium, found on PATH or named by CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const PHONE: BrowserContextOptions = { viewport: { width: 360, height: 740 } };

export function executable(): string {
  const search = "command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || command -v google-chrome";
  return process.env.CHROMIUM ?? execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
}

export function launch(...args: string[]): Promise<Browser> {
  return chromium.launch({ executablePath: executable(), args: ["--disable-gpu", "--disable-quic", ...args] });
}

/** Call once at the top of a test file. Gives a function that opens a page with nothing stored. */
export function usePages(): (options?: BrowserContextOptions) => Promise<Page> {
  let browser: Promise<Browser> | undefined;
  after(async () => (await browser)?.close());
  return async (options = {}) => {
    browser ??= launch();
    const page = await (await browser).newPage({ viewport: { width: 1280, height: 900 }, locale: "en-GB", ...options });
    page.setDefaultTimeout(90_000);
    return page;
  };
}

/** Waits until checking has ended, and the whole page has taken the place of any first screen. */
export async function verdictOf(page: Page): Promise<string | null> {
  return page.locator("[data-verdict]:not([data-verdict=checking], .first-screen *, .first-screen ~ *, .first-screen ~ * *)").first().getAttribute("data-verdict");
}

/** axe-core finds nothing, light or dark. */
export async function assertAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    assert.deepEqual(found, [], `in the ${colorScheme} scheme of ${page.url()}`);
  }
}

/** Nothing scrolls sideways. */
export async function assertFits(page: Page): Promise<void> {
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), page.viewportSize()?.width, `the width of ${page.url()}`);
}
