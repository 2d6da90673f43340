// The customer's page in German, and the copies that it offers. Needs pdftotext.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";
import { until } from "../harness/wait.ts";

const site = new Site().tell("invest");
const server = await site.serve();
const anna = site.token("invest", "investor", "anna");
const newPage = usePages();
const GERMAN = { ...PHONE, locale: "de-AT" };

async function open(path: string, token: string, options = {}): Promise<Page> {
  const page = await newPage(options);
  await page.goto(`${server.url}${path}#token=${token}`);
  await verdictOf(page);
  return page;
}

/** Presses the button by keyboard, and gives the file's name and text. */
async function download(page: Page, name: string): Promise<[string, string]> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).press("Enter")]);
  const [saved, path] = [file.suggestedFilename(), await file.path()];
  return [saved, saved.endsWith(".pdf") ? pdftotext(readFileSync(path)) : readFileSync(path, "utf8")];
}

test("a German browser gets the decision, its verdict and its PDF in German", async () => {
  const page = await open("/e/invest/e11", anna, GERMAN);
  assert.equal(await verdictOf(page), "verified");
  await page.getByText("Bedingungen, Änderungen und Nachweis").click();
  await page.getByText("Beantragt von").waitFor();
  const text = await page.locator("main [lang=de]", { has: page.locator("h1") }).innerText();
  for (const words of [/die Ihr Browser geprüft hat\./, /Abgelehnt/, /Tageslimit von 1\.000,00\s€/, /Mit bis zu 90,00\s€/, /Tagessumme/]) {
    assert.match(text, words);
  }
  assert.doesNotMatch(text, /\b(the|was not|withheld|Passed|Failed|Checks)\b/);
  await assertFits(page);
  await assertAccessible(page);
  const [name, pdf] = await download(page, "PDF herunterladen");
  assert.equal(name, "invest-e11-gdpr-22.pdf");
  assert.match(pdf, /Auskunft über automatisierte.*anna, als investor/s);
  const [evidence] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Nachweisdatei" }).click()]);
  assert.equal(site.run("verify", await evidence.path(), "--key", site.key()).status, 0);
});

test("lang overrides the browser, and an unknown language reads as English", async () => {
  const [english, german] = ["This page was made from a signed record", "Diese Seite beruht auf einer signierten Aufzeichnung"];
  for (const [query, locale, words] of [["?lang=en", "de-DE", english], ["?lang=de", "en-GB", german], ["", "it-IT", english]]) {
    const page = await open(`/e/invest/e11${query}`, anna, { locale });
    assert.ok((await page.locator("[data-verdict]").innerText()).startsWith(words), `${query} ${locale}`);
  }
});

test("offline and expired are said in German, with what to do", async () => {
  const page = await open("/e/invest/e11", anna, GERMAN);
  await page.route("**/api/**", (route) => route.abort());
  await page.getByRole("button", { name: "PDF herunterladen" }).click();
  await page.locator(".keep").getByText("Der Server ist nicht erreichbar.").waitFor();
  await page.reload();
  await page.getByText("Der Server ist nicht erreichbar.").waitFor();
  await page.unroute("**/api/**");
  await page.getByRole("button", { name: "Erneut versuchen" }).click();
  await page.getByText("die Ihr Browser geprüft hat").waitFor();
  const terms = { role: "investor", user: "anna", effectId: "e11", expiresIn: 1 };
  const { token } = (await server.post("/api/agent/invest/links", site.token("invest", "backend", "app"), terms)).json;
  await until(async () => (await server.get("/api/document/invest/decisions", token)).status !== 200);
  await page.goto(`${server.url}/e/invest/e11#token=${token}`);
  await page.getByText("Dieser Link ist abgelaufen.").waitFor();
});

test("a row's copies are those of the reader in view", async () => {
  const auditor = site.token("invest", "auditor", "audrey");
  const own = await open("/d/invest/Account/acc_anna", auditor);
  assert.match((await download(own, "Spreadsheet (CSV)"))[1], /risk score \(85\).*Reader: audrey, as auditor/s);
  assert.match((await download(own, "Report on controls"))[1], /Who proposed, and who approved/);
  const viewed = await open("/d/invest/Account/acc_anna?view=investor&user=anna", auditor);
  const [name, html] = await download(viewed, "Web page (HTML)");
  assert.equal(name, "invest-acc_anna.html");
  assert.match(html, /risk score \(withheld\).*anna, as investor/s);
});

test("each HTML document is accessible, and fits a phone and a printed page", async () => {
  const page = await newPage(PHONE);
  for (const profile of ["", "gdpr-22", "adverse-action", "controls"]) {
    await page.goto("about:blank");
    await page.setContent((await server.get(`/api/document/invest/decisions?entity=Account&id=acc_anna&format=html&profile=${profile}`, anna)).text);
    await assertAccessible(page);
    await assertFits(page);
    const printed = pdftotext(await page.pdf());
    assert.match(printed, /About this document/);
  }
});
