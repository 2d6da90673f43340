// The demo's lender, and the Rules page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";

const site = new Site();
const server = await site.demo("--applications", "120");
const open = usePages();

test("the demo's first question is why a loan was refused", async () => {
  const page = await open(PHONE);
  await page.goto(server.url);
  const first = page.locator(".questions a").first();
  assert.match(await first.innerText(), /Why was my loan refused\?/);
  await first.click();
  assert.match(await page.locator(".account").innerText(), /refused[^]*too much of your income[^]*An amount of up to €10,\d{3} would have passed/);
  assert.equal(await verdictOf(page), "verified");
});

test("the lender's log, under both its versions, audits", async () => {
  const page = await open();
  await page.goto(`${server.url}/audit`);
  await page.getByLabel("A token").fill(site.token("loans", "auditor", "audrey"));
  await page.getByRole("button", { name: "Audit the log" }).click();
  assert.equal(await verdictOf(page), "verified");
  assert.match(await page.locator("main").innerText(), /\b123\b/);
});

test("an auditor reads the rules, their tables, and what a version changed", async () => {
  const page = await open(PHONE);
  await page.goto(`${server.url}/?domain=loans`);
  await page.getByRole("link", { name: "Read the rules" }).click();
  const fourthRow = page.locator("[data-rule=pricing] tbody tr:nth-child(4) td");
  await fourthRow.first().waitFor();
  assert.deepEqual(await fourthRow.allInnerTexts(), ["660 to under 700", "over 5,000", "10.9%", "€15,000.00"]);
  assert.match(await page.locator("[data-rule=creditworthy]").innerText(), /Secret[^]*at least 627/);
  assert.equal(await page.locator("[data-rule=points] tbody tr").count(), 9);
  await page.getByText("What it changed").click();
  await page.locator("[data-change]").first().waitFor();
  assert.match((await page.locator("[data-change]").allInnerTexts()).join("|"), /^Tables: Pricing[^|]*Was:[^|]*11\.4%[^|]*Now:[^|]*10\.9%[^|]*\|Fixed values: Max share[^|]*0\.4[^|]*0\.35$/);
  await assertFits(page);
  await assertAccessible(page);
  await page.getByRole("link", { name: "Version 1" }).click();
  await page.getByText("no longer in force").waitFor();
  assert.equal(await fourthRow.nth(2).innerText(), "11.4%");
});

test("an applicant is shown no secret, and cannot try a request", async () => {
  const page = await open();
  await page.goto(`${server.url}/rules/loans?as=applicant`);
  assert.match(await page.locator("[data-rule=creditworthy]").innerText(), /Its rule is secret/);
  await page.getByText("What it changed").click();
  await page.getByText("A change within a secret rule is not shown").waitFor();
  await page.locator(".hash, time").evaluateAll((found) => found.forEach((element) => element.remove()));
  assert.doesNotMatch((await page.locator("main").textContent()) ?? "", /627|520|Try a request/);
});

test("an altered record leaves no rule on the page", async () => {
  const page = await open();
  await page.goto(`${server.url}/rules/loans?tamper=1`);
  await page.locator("[data-verdict=failed]").waitFor();
  assert.equal(await page.locator("[data-rule]").count(), 0);
});

test("a request is tried and not logged, and the form outlasts a reload", async () => {
  const [page, size] = [await open(), await server.size()];
  const attempt = () => page.getByRole("button", { name: "Try it" }).click();
  await page.goto(`${server.url}/rules/loans`);
  await attempt();
  await page.getByText("the parameter `born` is missing").waitFor();
  const typed = { "Date of birth": "1990-01-01", "Start of your job": "2015-01-01", Country: "PT", Postcode: "28013", "Monthly income": "2000", Amount: "5000", Term: "24", "Share of credit": "0.4", "Late payments": "0" };
  for (const [label, value] of Object.entries(typed)) await page.locator(".trial").getByLabel(label).fill(value);
  await attempt();
  assert.match(await page.locator("[data-tried=rejected]").innerText(), /We do not lend in your country/);
  await page.reload();
  await page.locator(".trial").getByLabel("Country").fill("ES");
  await attempt();
  assert.match(await page.locator("[data-tried=confirmed]").innerText(), /11\.9%[^]*Nothing was logged/);
  await assertAccessible(page);
  assert.equal(await server.size(), size);
});
