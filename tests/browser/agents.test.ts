// An agent is held back and told why, a manager approves in the app, and the tool runs once.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { decisionOf, Shop, textOf } from "../intake/shop.ts";

const newPage = usePages();

async function assertSound(page: Page, name: string): Promise<void> {
  assert.equal(await verdictOf(page), "verified");
  await assertAccessible(page);
  await assertFits(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/agents-${name}.png`, fullPage: true });
}

test("the SDK's client is refused, told why, approved in the app, and run once", async (t) => {
  const shop = await new Shop().serve();
  const [agent, desk] = [await shop.agent(t, "coder", ...shop.remote()), { item: "standing desk", amount: 150 }];
  assert.match(textOf(await agent.call("buy", { ...desk, amount: 5000 })), /refused.*today's budget/s);
  assert.match(textOf(await agent.call("buy", desk)), /a person will look.*A manager approves purchases over 100/s);

  const page = await newPage();
  await page.goto(`${shop.server.url}/reviews#token=${shop.manager}`);
  await page.getByRole("link", { name: "Review this" }).click();
  await page.getByLabel("Your reason").fill("The team needs it.");
  assert.match(await page.locator("main").innerText(), /standing desk/);
  await assertSound(page, "review");
  await page.getByRole("button", { name: "Confirm the request" }).click();
  await page.getByRole("button", { name: "Yes, confirm it" }).click();
  await page.getByText("it is now confirmed").first().waitFor();
  assert.deepEqual(shop.runs(), []);

  assert.match(textOf(await agent.call("lineage_why", { effectId: shop.records()[1].effectId })), /now confirmed.*The team needs it/s);
  const bought = await agent.call("buy", desk);
  assert.equal(textOf(bought), "Bought standing desk");
  assert.equal((await agent.call("buy", desk)).isError, true);
  assert.deepEqual(shop.runs(), [desk]);

  const phone = await newPage(PHONE);
  await phone.goto(`${shop.server.url}/d/shop/Purchase/${decisionOf(bought).effectId}#token=${shop.manager}`);
  await phone.getByText("buy (tool call)").first().waitFor();
  await assertSound(phone, "purchase");
});
