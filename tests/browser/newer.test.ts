// "Nothing newer" on the Row and Decision pages, and in the widget.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { before, test } from "node:test";
import type { Page } from "playwright-core";
import { intercept, visit } from "../harness/app.ts";
import { usePages, verdictOf } from "../harness/browser.ts";
import type { Bundle } from "../harness/bundle.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";

const open = usePages();
const [ROW, DECISION] = ["/d/deals/Deal/deal_42", "/e/deals/e29"];
/** The story's 32 entries are followed by an appeal against e29. */
const APPEAL = 32;

let server: Server, token: string, shop: string;

const claimOf = async (page: Page): Promise<string> => (await page.locator('[data-claim="Nothing newer"]').textContent()) ?? "";
const headlineOf = (page: Page): Promise<string> => page.locator("[data-verdict] summary").first().innerText();

function dropAppeal(bundle: Bundle): void {
  bundle.cover.items = bundle.cover.items.filter((item: number) => item !== APPEAL);
  bundle.runs = bundle.runs.filter(({ start }) => start !== APPEAL);
}

before(async () => {
  const site = new Site().tell("deals");
  token = site.token("deals", "customer", "user_x");
  const html = (): string => `<!doctype html><script src="${server.url}/widget.js"></script><lineage-view domain="deals" effect="e29" token="${token}"></lineage-view>`;
  shop = await listen(createServer((_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end(html())));
  server = await site.serve("--allow-origin", shop);
  await server.post("/api/agent/deals/appeal", token, { effectId: "e29", statement: "I was away" });
  // A revision is made at most once a second.
  await new Promise((resolve) => setTimeout(resolve, 1_000));
});

const addresses = (): string[] => [...[ROW, DECISION].map((path) => `${server.url}${path}#token=${token}`), shop];

test("each says as of when nothing newer was left out", async () => {
  const page = await open();
  for (const address of addresses()) {
    assert.equal(await visit(page, address), "verified");
    assert.match(await claimOf(page), /Holds/);
    assert.match((await page.locator("[data-verdict]").first().textContent()) ?? "", /Nothing newer as of .*20\d\d/);
    assert.doesNotMatch(await headlineOf(page), /not check/i);
  }
});

test("each fails if the newest record is left out", async () => {
  const page = await open();
  await intercept(page, dropAppeal);
  for (const address of addresses()) {
    assert.equal(await visit(page, address), "failed");
    assert.match(await claimOf(page), /Fails/);
    assert.equal(await page.locator("[data-effect], [data-state]").count(), 0);
  }
});

test("with no index, or one that is stale by the device's clock, the headline says that this was not checked", async () => {
  const [stripped, late] = [await open(), await open()];
  await intercept(stripped, (bundle) => {
    dropAppeal(bundle);
    delete bundle.cover.index;
  });
  await late.clock.setFixedTime(Date.now() + 3_600_000);
  for (const page of [stripped, late]) {
    await page.goto(addresses()[1]);
    assert.equal(await verdictOf(page), "verified");
    assert.match(await headlineOf(page), /did not check whether anything has happened since/);
  }
});
