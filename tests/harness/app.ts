// Reads what the app's pages show.

import type { Page } from "playwright-core";
import { verdictOf } from "./browser.ts";
import { type Bundle, readBundle, writeBundle } from "./bundle.ts";
import type { Json } from "./lineage.ts";

/** Opens an address afresh, and gives its verdict. */
export async function visit(page: Page, url: string): Promise<string | null> {
  await page.goto("about:blank");
  await page.goto(url);
  return verdictOf(page);
}

/** Moves within the app, as a click on one of its links does. */
export async function follow(page: Page, href: string): Promise<void> {
  await page.evaluate((to) => {
    const link = Object.assign(document.createElement("a"), { href: to });
    document.body.append(link);
    link.click();
    link.remove();
  }, href);
}

/** One attribute of each match, in document order. */
export function attributes(page: Page, selector: string, name: string): Promise<(string | null)[]> {
  return page.locator(selector).evaluateAll((found, wanted) => found.map((element) => element.getAttribute(wanted)), name);
}

/** The row drawn inside `within`, as the JSON routes would give it. */
export async function stateIn(page: Page, within: string, id: string): Promise<Json> {
  if ((await page.locator(`${within} [data-state]`).getAttribute("data-state")) === "absent") return null;
  const names = await attributes(page, `${within} [data-field]`, "data-field");
  const values = await attributes(page, `${within} [data-field]`, "data-value");
  return { id, ...Object.fromEntries(names.map((name, at) => [name, JSON.parse(values[at] ?? "")])) };
}

export function flipsOf(page: Page): Promise<Json[]> {
  return page.locator("[data-flip]").evaluateAll((flips: HTMLElement[]) =>
    flips.map(({ dataset }) => ({ effectId: dataset.flip, from: dataset.from, to: dataset.to, failedCheck: dataset.check ?? null })),
  );
}

/** The tree inside `within`: each decision, with those beneath it. */
export async function treeIn(page: Page, within: string): Promise<Json[]> {
  const tree = [];
  for (const [at, effectId] of (await attributes(page, `${within} > .tree > li`, "data-fallen")).entries()) {
    tree.push({ effectId, cascade: await treeIn(page, `${within} > .tree > li:nth-child(${at + 1})`) });
  }
  return tree;
}

/** Plays a dishonest server: `alter` edits each bundle on its way to the page. */
export async function intercept(page: Page, alter: (bundle: Bundle) => void): Promise<void> {
  await page.route("**/api/sealed/**", async (route) => {
    const response = await route.fetch();
    const bundle = readBundle(await response.body());
    alter(bundle);
    await route.fulfill({ body: writeBundle(bundle) });
  });
}

/** Collects the address of each request from now on. */
export function requestsOf(page: Page): string[] {
  const urls: string[] = [];
  page.on("request", (request) => urls.push(request.url()));
  return urls;
}
