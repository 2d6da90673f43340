// The lender of examples/loans.yaml in Chromium: a refused applicant's page, and the audit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { readProject, readProjectLines, Site } from "../harness/lineage.ts";

const proposals = readProjectLines("tests/scenarios/loans.cases.jsonl").map((one) => one.proposal);
const site = new Site().addDomain(readProject("examples/loans.yaml")).importLines("loans", proposals);
const server = await site.serve();
const newPage = usePages();

test("an applicant, who lacks the scorecard, checks the page and is told what was taken as stated", async () => {
  const page = await newPage(PHONE);
  assert.equal(await visit(page, `${server.url}/e/loans/a3#token=${site.token("loans", "applicant", "applicant_3")}`), "verified");
  const factors = ["You use much of the credit that you already have.", "You have paid late.", "You have not been in your job for long."];
  assert.deepEqual(await page.locator(".account .factors li").allInnerTexts(), factors);
  const text = await page.locator("main").innerText();
  for (const words of [/Score\s+withheld/, /Yearly interest rate\s+17\.9% \(as stated\)/, /€249\.38/, /Row 1 of the table “pricing”/, /The formula is secret/]) {
    assert.match(text, words);
  }
  assert.doesNotMatch(text, /\b(603|627)\b/);
  await assertFits(page);
  await assertAccessible(page);
});

test("a recourse through the secret score is marked as the server's word", async () => {
  const page = await newPage(PHONE);
  assert.equal(await visit(page, `${server.url}/e/loans/a14#token=${site.token("loans", "applicant", "applicant_14")}`), "verified");
  assert.match(await page.locator(".recourse").innerText(), /An amount of up to €8,000 would have passed\.\s+That is the server’s word/);
});

test("the whole log audits", async () => {
  const page = await newPage();
  await page.goto(`${server.url}/audit`);
  await page.getByLabel("A token").fill(site.token("loans", "auditor", "audrey"));
  await page.getByRole("button", { name: "Audit the log" }).click();
  assert.equal(await verdictOf(page), "verified");
  assert.match(await page.locator("main").innerText(), /\b40\b/);
});
