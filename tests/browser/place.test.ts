// Nothing that a reader has typed or opened is lost to a live update or a reload.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { Gateway } from "../harness/gateway.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
let site: Site, server: Server, support: string;

before(async () => {
  site = new Site().tell("deals");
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

/** Waits until the box has been replaced by a new drawing of the page. */
async function redrawn(box: Locator, cause: () => Promise<unknown>): Promise<void> {
  const old = await box.elementHandle();
  await cause();
  await until(() => old?.evaluate((element) => !element.isConnected));
}

test("an appeal keeps its text and its caret through a dropped connection, an update and a reload, for its writer alone", async () => {
  const gateway = await Gateway.before(server);
  const page = await open(PHONE);
  const link = (role: string, user: string) => `${gateway.url}/e/deals/e29#token=${site.token("deals", role, user)}`;
  await page.goto(link("customer", "user_x"));
  await page.locator(".asking button").click();
  const box = page.getByRole("textbox");
  await page.keyboard.type("I was ill.");
  await page.keyboard.press("ArrowLeft");

  gateway.set("not-found");
  await page.getByText("Not connected").waitFor();
  await server.post("/api/agent/deals/exec/score_deal", support, { params: { deal: "deal_42", score: 2 } });
  await redrawn(box, async () => gateway.set("clear"));
  await page.keyboard.type(" in April");
  assert.equal(await box.inputValue(), "I was ill in April.");
  await page.reload();
  assert.equal(await box.inputValue(), "I was ill in April.");

  await page.goto("about:blank");
  await page.goto(link("executor", "erik"));
  await verdictOf(page);
  assert.deepEqual(await page.locator("textarea").evaluateAll((all: HTMLTextAreaElement[]) => all.map(({ value }) => value).filter(Boolean)), []);
  await page.goto("about:blank");
  await page.goto(link("customer", "user_x"));
  assert.equal(await box.inputValue(), "I was ill in April.", "a new link for the same customer finds it");
});

test("a message stays to be copied when its case is settled while it is typed, and a copy that fails says why", async () => {
  const customer = site.token("deals", "customer", "user_x");
  await server.post("/api/agent/deals/appeal", customer, { effectId: "e19", statement: "Please" });
  const page = await open(PHONE);
  await page.goto(`${server.url}/e/deals/e19#token=${customer}`);
  await page.getByLabel("Write to the reviewer").fill("I have the receipt");
  await server.post("/api/agent/deals/review", support, { effectId: "e19", outcome: "reject", reason: "Over the price" });
  await page.locator("[data-now=upheld]").waitFor();
  assert.equal(await page.locator(".unsent blockquote").innerText(), "I have the receipt");
  await page.getByRole("button", { name: "Discard the text" }).click();
  await page.reload();
  assert.deepEqual([await verdictOf(page), await page.locator(".unsent").count()], ["verified", 0]);

  await page.route(/format=pdf/, (route) => route.abort());
  await page.getByRole("button", { name: "Download PDF" }).click();
  await page.locator(".keep").getByText("Check your connection").waitFor();
});
