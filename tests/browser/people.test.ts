// A refused person on a phone, with a keyboard alone: link, reason, appeal, review, new outcome, PDF, erasure.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";
import { tracesIn } from "../harness/traces.ts";
import { until } from "../harness/wait.ts";

const newPage = usePages();
const A = "/api/agent/deals";
const STATEMENT = "I was in hospital. <b>Truly</b> & \"no joke\" שלום 🙂";

/** Tabs to the element, and fails if the keyboard cannot reach it. */
async function tabTo(page: Page, target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    assert.ok(presses < 60, `the keyboard does not reach ${target}`);
    await page.keyboard.press("Tab");
  }
}

async function press(page: Page, role: "button" | "link", name: string | RegExp, within: Page | Locator = page): Promise<void> {
  await tabTo(page, within.getByRole(role, { name }).first());
  await page.keyboard.press("Enter");
}

async function assertSound(page: Page, name: string): Promise<void> {
  await assertAccessible(page);
  await assertFits(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/people-${name}.png`, fullPage: true });
}

async function start() {
  const site = new Site().tell("deals");
  const [server, customer, sam] = [await site.serve(), site.token("deals", "customer", "user_x"), site.token("deals", "support", "sam")];
  const link = async (more = {}) => (await server.post(`${A}/links`, customer, { role: "customer", user: "user_x", effectId: "e29", ...more })).json;
  return { site, server, customer, sam, link };
}

test("from a link to a new outcome, and then forgotten", async () => {
  const { site, server, sam, link } = await start();
  const person = await newPage(PHONE);
  await person.goto((await link()).url);
  assert.equal(await verdictOf(person), "verified");
  assert.match(await person.locator(".account").innerText(), /Refunds are open for 14 days/);
  await assertSound(person, "refused");
  await press(person, "button", "Ask a person to review this");
  await person.locator("textarea:focus").waitFor();
  await press(person, "button", "Send for review");
  await person.getByRole("alert").getByText("Write a few words").waitFor();
  await person.keyboard.type(STATEMENT);
  await assertSound(person, "form");
  await press(person, "button", "Send for review");
  assert.match(await person.locator("[data-review=open]:focus").innerText(), /Answer due by[^]*You asked for a review[^]*Your receipt [0-9a-f]{6}/);
  assert.equal(await person.locator(".said").innerText(), STATEMENT);
  assert.equal(await verdictOf(person), "verified");
  await assertSound(person, "appealed");

  const reviewer = await newPage(PHONE);
  await reviewer.goto(`${server.url}/reviews#token=${sam}`);
  const waiting = reviewer.locator(".queue > [data-effect=e29]");
  assert.match(await waiting.innerText(), /in hospital[^]*Confirming waives\s+Refunds are open/i);
  assert.match(await reviewer.locator(".queue > :first-child").innerText(), /The rules passed this to a person/);
  await assertSound(reviewer, "queue");
  await press(reviewer, "link", "Review this", waiting);
  await reviewer.getByText("the request will pass").waitFor();
  await tabTo(reviewer, reviewer.getByLabel("Your reason"));
  await reviewer.keyboard.type("We accept the hospital stay.");
  await assertSound(reviewer, "reviewing");
  await press(reviewer, "button", "Confirm the request");
  await press(reviewer, "button", "Yes, confirm it");
  await reviewer.locator("[data-review=settled]:focus").waitFor();

  await person.reload();
  assert.match(await person.locator("[data-review=settled]").innerText(), /We accept the hospital stay[^]*decided again, and confirmed/);
  assert.equal(await person.locator(".outcome").innerText(), "A person reviewed this request, and it is now confirmed.");
  assert.equal(await verdictOf(person), "verified");
  assert.doesNotMatch(await person.locator("main").innerText(), /\bsam\b/);
  await assertSound(person, "settled");
  const [download] = await Promise.all([person.waitForEvent("download"), press(person, "button", /PDF/)]);
  const printed = pdftotext(readFileSync(await download.path())).replaceAll(/\s+/g, " ");
  assert.match(printed, /found for the request.*We accept the hospital stay/);
  await press(person, "link", "See that decision");
  await person.locator(".account[data-status=confirmed]").waitFor();
  assert.equal(await verdictOf(person), "verified");
  await person.goBack();

  site.ok("erase", "--domain", "deals", "--user", "user_x", "--reason", "Case 7");
  assert.deepEqual(tracesIn(site.data, /hospital|image is missing/), []);
  await person.reload();
  assert.equal(await verdictOf(person), "verified");
  assert.deepEqual(await person.locator(".said").allInnerTexts(), Array(2).fill("What was written has been erased."));
  await assertSound(person, "erased");
  const auditor = site.token("deals", "auditor", "audrey");
  await reviewer.goto(`${server.url}/d/deals/Deal/deal_42#token=${auditor}`);
  assert.equal(await verdictOf(reviewer), "verified");
  site.ok("verify", server.url, "--key", site.key(), "--token", auditor);
});

test("an appeal that could not be sent keeps its text, in German too", async () => {
  const { link } = await start();
  const page = await newPage({ ...PHONE, locale: "de-DE" });
  await page.goto((await link()).url);
  await press(page, "button", "Von einem Menschen überprüfen lassen");
  const long = `‮${"W".repeat(10_000)}`;
  await page.locator("textarea").fill(long);
  await page.context().setOffline(true);
  await press(page, "button", "Zur Überprüfung senden");
  await page.getByText("Ihr Text ist noch da").waitFor();
  await page.context().setOffline(false);
  await press(page, "button", "Zur Überprüfung senden");
  assert.equal(await page.locator(".said").textContent(), long);
  await assertSound(page, "german");
});

test("a server that leaves out the appeal for which the reader holds a receipt fails", async () => {
  const { server, customer, link } = await start();
  const before = await server.get("/api/sealed/deals?effectId=e29", (await link()).token);
  await server.post(`${A}/appeal`, customer, { effectId: "e29", statement: "Please" });
  const page = await newPage(PHONE);
  await page.route(/\/api\/sealed\/deals\?effectId/, (route) => route.fulfill({ body: before.bytes }));
  await page.goto((await link()).url);
  assert.equal(await verdictOf(page), "failed");
  assert.match(await page.getByRole("alert").innerText(), /receipt/);
});

test("an expired link says what to do", async () => {
  const { url, expiresAt } = await (await start()).link({ expiresIn: 1 });
  await until(() => Date.now() > Date.parse(expiresAt));
  const page = await newPage(PHONE);
  await page.goto(url);
  assert.equal(await verdictOf(page), "unchecked");
  assert.match(await page.locator("main").innerText(), /This link has expired. Ask whoever sent it/);
  await assertSound(page, "expired");
});

test("in the demo, a visitor is warned of a review that would fail, and empties the queue", async () => {
  const server = await new Site().demo();
  const page = await newPage();
  await page.goto(`${server.url}/reviews`);
  await press(page, "link", "Continue as support");
  await page.getByRole("link", { name: "Review this" }).waitFor();
  await assertSound(page, "queue-wide");
  await press(page, "link", "Review this");
  await page.getByText(/will still be refused. Refunds are open for 14 days/).waitFor();
  await page.getByLabel("Your reason").fill("Too late by now");
  await assertSound(page, "reviewing-wide");
  await press(page, "button", "Reject the request");
  await press(page, "button", "Yes, reject it");
  await page.locator("[data-review=settled]").waitFor();
  await press(page, "link", "Back to the open reviews");
  await page.getByText("Nothing is waiting").waitFor();
  await assertSound(page, "empty");
});

test("a row's page leads from a recorded refusal to its appeal, and gives the review's outcome", async () => {
  const site = new Site();
  const app = site.ok("init", "shop", "--env").match(/LINEAGE_TOKEN=(\w+)/)?.[1];
  const [server, page, shop] = [await site.serve(), await newPage(PHONE), "/api/agent/shop"];
  const subject = { entity: "Order", id: "1001", owner: "kim" };
  const { effectId } = (await server.post(`${shop}/record`, app, { intent: "refund", status: "rejected", subject })).json;
  await page.goto((await server.post(`${shop}/links`, app, { role: "owner", user: "kim", entity: "Order", id: "1001" })).json.url);
  await page.getByText("There are no fields to show.").waitFor();
  await press(page, "link", "Why, and what can be done");
  await page.waitForURL(`**/e/shop/${effectId}`);
  await server.post(`${shop}/appeal`, site.token("shop", "owner", "kim"), { effectId, statement: "It came late." });
  const review = await server.post(`${shop}/review`, site.token("shop", "reviewer", "rae"), { effectId, outcome: "confirm", reason: "Fair point" });
  assert.equal(review.status, 200, review.text);
  await page.goBack();
  await page.locator(".timeline").getByText("Successful", { exact: true }).waitFor();
  await assertSound(page, "row");
});

test("a page that Back revives takes up a sign-out made since", async () => {
  const { server, customer } = await start();
  const page = await newPage();
  await page.goto(`${server.url}/d/deals/Deal/42#token=${customer}`);
  assert.equal(await verdictOf(page), "verified");
  // The headless shell keeps no page for Back, so the test does what the browser and the other page would.
  await page.evaluate(() => {
    sessionStorage.setItem("lineage.given.v1", "{}");
    dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
  });
  await page.getByText("This page opens only from your own link.").waitFor();
  assert.equal(await page.locator("[data-effect]").count(), 0);
});
