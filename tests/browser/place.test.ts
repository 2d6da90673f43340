// Nothing that a reader has opened is lost to a live update or a reload.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
let server: Server, support: string;

before(async () => {
  const site = new Site().tell("deals");
  support = site.token("deals", "support", "sam");
  server = await site.serve();
});

const topOf = async (element: Locator) => Math.round((await element.boundingBox())?.y ?? NaN);
const painted = (page: Page) => page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");

test("a row keeps what is open, the focus and the scroll position through an update and a reload", async () => {
  const page = await open(PHONE);
  await page.goto(`${server.url}/d/deals/Deal/42#token=${support}`);
  assert.equal(await verdictOf(page), "verified");
  await page.locator("[data-verdict] summary").click();
  const summary = page.locator("li[data-effect=e7] .disclosure > summary");
  await summary.click();
  await page.locator("[data-effect=e7] .details").waitFor();
  await painted(page);
  const top = await topOf(summary);

  const { json } = await server.post("/api/agent/deals/exec/score_deal", support, { params: { deal: "deal_42", score: 1 } });
  await page.locator(`[data-effect="${json.effectId}"]`).waitFor();
  await painted(page);
  assert.equal(await page.locator("details[open]").count(), 2);
  assert.ok(await summary.evaluate((element) => element === document.activeElement));
  assert.ok(Math.abs((await topOf(summary)) - top) <= 1, "a new entry above does not move it");

  await page.reload();
  await page.locator("[data-effect=e7] .details").waitFor();
  await until(async () => Math.abs((await topOf(summary)) - top) <= 1);
  assert.equal(await page.locator("details[open]").count(), 2);

  await page.locator("li[data-effect=e7] h3 a").click();
  await page.locator(".account").first().waitFor();
  assert.equal(await page.locator("details[open]").count(), 0, "another page starts closed");
});
