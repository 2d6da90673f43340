// Home, the Person page, Outcomes and "View as", as staff use them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { attributes, follow, visit } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { readBundle, writeBundle } from "../harness/bundle.ts";
import { apply, cards, join, line, many, reversal } from "../harness/cards.ts";
import { unzip } from "../harness/zip.ts";

const open = usePages();
const site = cards([
  join("anna", "Anna Okafor"),
  join("ben", "Ben Okafor"),
  // The refusals are the oldest, and all fail `modest` first.
  ...many(12, (n) => apply(`r${n}`, "anna", { amount: 2000, score: n < 4 ? 700 : 500, sex: n % 2 ? "f" : "m" })),
  // It is still 14 April in the domain's zone, and already 16 April in the browser's.
  apply("late", "anna", {}, { at: "2026-04-15T03:00:00Z" }),
  ...many(210, (n) => apply(`a${n}`, "ben", { sex: n % 3 ? "f" : "m" }, { at: "2026-04-16T09:00:00Z" })),
  line("flagged", "sam", "flag", { customer: "c-anna", note: "Odd" }, { role: "support" }),
  reversal("undo", "a0"),
]).addDomain("{domain: archive, title: The archive, roles: {privacy: {audits: true}}}");
const server = await site.serve();
const token = (role: string, user: string) => site.token("cards", role, user);
const privacy = site.token("archive", "privacy", "pia", "--domain", "cards");
await server.post("/api/agent/cards/appeal", token("customer", "anna"), { effectId: "r0", statement: "Please" });
await server.post("/api/agent/cards/review", token("support", "sam"), { effectId: "r0", outcome: "confirm", reason: "Fine" });
const screening = { intent: "screen", status: "rejected", subject: { entity: "Check", id: "k" }, model: "risk-1", reasons: [{ name: "velocity", text: "Fast" }] };
await server.post("/api/agent/cards/record", token("backend", "app"), screening);

const listed = (page: Page) => attributes(page, ".timeline [data-effect]", "data-effect");
const flowed = async (page: Page, selector: string) => (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const untilListed = (page: Page, count: number) => page.waitForFunction((n) => document.querySelectorAll(".timeline [data-effect]").length === n, count);

test("Home counts every decision under every reason, in the zone that it shows, for the domain that it names", async () => {
  const page = await open({ timezoneId: "Pacific/Kiritimati" });
  await page.goto(`${server.url}/#token=${privacy}`);
  await page.getByRole("heading", { name: "The archive", level: 1 }).waitFor();
  await page.getByLabel("Domain").selectOption("cards");
  await page.getByRole("heading", { name: "Outcomes of 227 decisions" }).waitFor();
  assert.equal(await page.locator("h1").innerText(), "Example Cards");
  assert.deepEqual(await flowed(page, "[data-count]"), ["Confirmed 213", "Refused 13", "Reversed 1"]);
  assert.deepEqual(await flowed(page, "[data-reason]"), ["The check “modest” failed 12", "The check “scored” failed 8", "Velocity 1"]);
  await page.getByRole("link", { name: "The check “scored” failed", exact: true }).click();
  await untilListed(page, 8);

  await follow(page, "/?domain=cards&from=2026-04-15&before=2026-04-16");
  await untilListed(page, 1);
  assert.match(await page.locator("[data-effect=late] time").first().innerText(), /^15 April 2026.*UTC$/);
  await page.getByLabel(/^Where/).fill("row.staus");
  await page.keyboard.press("Enter");
  await page.getByText("did you mean `status`").waitFor();
});

test("Outcomes gives the same figures both ways, says which, and leads to the decisions", async () => {
  const page = await open(PHONE);
  await page.goto(`${server.url}/outcomes/cards?where=row.at >= '2026-04-14T05:00'#token=${privacy}`);
  await page.getByText("These figures are the server’s word").waitFor();
  const served = await flowed(page, ".card");
  assert.match(served.join(), /Outcomes of 227 decisions.*Sex.* f 146 140 95\.9% highest m 76 69 90\.8% 0\.95 0\.87 to 1\.02.*Appeals 0 1 0 100\.0%.*risk-1/);
  await page.getByRole("link", { name: "count in this browser" }).click();
  await page.locator("[data-counted=browser] [data-verdict=verified]").waitFor();
  assert.deepEqual(await flowed(page, ".card"), served);
  await page.getByText("Rates over time").click();
  await assertFits(page);
  await assertAccessible(page);
  await page.getByRole("row", { name: "Appeals" }).getByRole("link").click();
  await untilListed(page, 1);
  assert.deepEqual(await listed(page), ["r0"]);

  await visit(page, `${server.url}/outcomes/cards?counted=browser#token=${token("customer", "anna")}`);
  await page.locator("[data-counted=server]").getByText("Outcomes of 14 decisions").waitFor();
  assert.equal(await page.locator("[data-attribute]").count(), 0);
});

test("a count in the browser fails if the server hides a reversal from it", async () => {
  const page = await open();
  await page.context().route(/concerns/, async (route) => {
    const bundle = readBundle(await (await route.fetch()).body());
    const hidden = bundle.cover.items.shift();
    await route.fulfill({ body: writeBundle({ ...bundle, runs: bundle.runs.filter((run) => run.start !== hidden) }) });
  });
  await page.goto(`${server.url}/outcomes/cards?counted=browser#token=${privacy}`);
  assert.match(await page.locator("[data-verdict=failed]").innerText(), /left out of the list/);
  assert.equal(await page.locator(".card").count(), 0);
});

test("“View as” equals that role's real page", async () => {
  const [auditor, real] = [await open(), await open()];
  const shown = async (page: Page, within: string) => {
    for (const summary of await page.locator(`${within} summary`).all()) await summary.click();
    return flowed(page, within);
  };
  // Neither support nor an analyst has acted on the card, and its customer sees her own parameters.
  const cases = [
    ["/d/cards/Card/late", ".lineage", { support: "sue", analyst: "ali", customer: "anna" }],
    ["/d/cards/Flag/flagged", ".lineage", { support: "sam" }],
    ["/e/cards/r0", ".account, .case", { support: "sam", customer: "anna" }],
    ["/e/cards/r5", ".account", { support: "sue" }],
  ] as const;
  for (const [path, within, readers] of cases) {
    for (const [role, user] of Object.entries(readers)) {
      await visit(auditor, `${server.url}${path}?view=${role}#token=${privacy}`);
      await auditor.locator(`[data-view=${role}]`).waitFor();
      assert.equal(await visit(real, `${server.url}${path}#token=${token(role, user)}`), "verified");
      assert.deepEqual(await shown(auditor, within), await shown(real, within), `${path} as ${role}`);
    }
  }
});

test("a name leads to a person, their copy, their holds and their erasure", async () => {
  const page = await open(PHONE);
  await page.goto(`${server.url}/?domain=cards#token=${privacy}`);
  await page.getByRole("searchbox").fill("okafor");
  await page.keyboard.press("Enter");
  await page.locator("[data-hit=ben]").waitFor();
  await assertFits(page);
  await assertAccessible(page);
  await page.getByRole("link", { name: "Person anna" }).click();
  assert.equal(await verdictOf(page), "unchecked");
  await untilListed(page, 18);
  await assertFits(page);
  await assertAccessible(page);
  await page.goBack();
  await page.getByRole("link", { name: "Person anna" }).click();

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save their copy" }).click()]);
  assert.match(unzip(readFileSync(await download.path()))["copy.html"].toString(), /Anna Okafor/);

  await page.getByLabel("Reason for a hold").fill("Lawsuit 3");
  await page.getByRole("button", { name: "Hold", exact: true }).click();
  await page.locator("[data-hold]", { hasText: "Lawsuit 3" }).waitFor();
  const preview = async (user: string): Promise<void> => {
    await page.getByLabel("Reason, which is kept").fill(`Case of ${user}`);
    await page.getByRole("button", { name: "Preview" }).click();
  };
  await preview("A");
  await page.getByRole("button", { name: "Erase the rest when it is free" }).click();
  await page.locator("[data-waiting]", { hasText: "Case of A" }).waitFor();
  await assertFits(page);
  await assertAccessible(page);
  await page.getByRole("button", { name: "Release" }).click();
  await page.getByRole("button", { name: "Release the hold" }).click();
  await page.getByText("Values of these records were erased").waitFor();

  await follow(page, "/people/ben");
  const size = await server.size();
  await preview("B");
  const erase = page.getByRole("button", { name: /^Erase \d+ values for good/ });
  await erase.waitFor();
  assert.equal(await server.size(), size);
  await erase.click();
  assert.match(await page.locator("[data-erased]").innerText(), /Example Cards: \d+ values in \d+ records erased\.[^]*You may not erase in 1 other domain/);
  assert.deepEqual((await server.post("/api/search", privacy, { text: "okafor" })).json.hits, []);
});
