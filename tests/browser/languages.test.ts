// One language is fetched for each page or widget, and none is in the Wasm.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { newFolder, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";

const open = usePages();
let embedded = "";
const host = createServer((_, response) => response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(embedded));
const origin = await listen(host);
after(() => host.close().closeAllConnections());

const folder = newFolder();
writeFileSync(join(folder, "pl.ftl"), "days = { $n ->\n [one] dzień\n [many] { $count } dni (many)\n *[other] inne\n}\n");
const site = new Site().tell("deals");
const server = await site.serve("--allow-origin", origin, "--languages", folder);
const token = site.token("deals", "customer", "user_x");
const link = `${server.url}/e/deals/e29#token=${token}`;

test("a page fetches its one language beside the Wasm, which holds no text", async () => {
  const page = await open({ ...PHONE, locale: "es-MX" });
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  const words = page.waitForRequest(/\/languages\/es\b/);
  await page.route("**/first_bg.wasm", (route) => words.then(() => route.continue()));
  await page.goto(link);
  assert.equal(await verdictOf(page), "verified");
  await page.getByText("Esta solicitud fue denegada.").waitFor();
  assert.equal(await page.locator("html").getAttribute("lang"), "es");
  assert.deepEqual(fetched.filter((path) => /^\/languages\/(?!index|es\b)/.test(path)), []);
  for (const path of new Set([...fetched.filter((path) => path.endsWith(".wasm")), "/wasm/widget_bg.wasm"])) {
    const code = Buffer.from((await server.get(path)).bytes);
    for (const text of ["This request was refused", "Dieser Antrag", "fluent-syntax", "Unbalanced closing brace"]) {
      assert.ok(!code.includes(text), `${path} holds ${text}`);
    }
  }
});

test("an operator's language takes its plurals from the browser", async () => {
  const page = await open({ locale: "pl-PL" });
  await page.goto(link);
  await page.getByText("14 dni (many)").waitFor();
});

test("a page has one time zone, and names it, wherever its reader is", async () => {
  const page = await open({ timezoneId: "America/Los_Angeles" });
  await page.goto(link);
  await verdictOf(page);
  const clocks = (await page.locator("main").innerText()).match(/\d+:\d\d\b.{0,4}/g) ?? [];
  assert.ok(clocks.includes("12:00 UTC"), clocks.join());
  assert.deepEqual(clocks.filter((clock) => !clock.endsWith(" UTC")), []);
});

test("widgets in several languages on one page each keep their own", async () => {
  const expected = { de: /Beantragt von/, en: /Proposed by/, fr: /Demandée par/ };
  const views = Object.keys(expected).map((lang) => `<lineage-view lang="${lang}" domain="deals" effect="e29" token="${token}"></lineage-view>`);
  embedded = `<!doctype html><title>Shop</title><script src="${server.url}/widget.js"></script>${views.join("")}`;
  const page = await open();
  await page.goto(origin);
  await page.locator("[data-verdict=verified]").nth(2).waitFor();
  // These words are drawn only now, after every widget has loaded.
  for (const [lang, words] of Object.entries(expected)) {
    const view = page.locator(`lineage-view[lang=${lang}]`);
    await view.locator(".disclosure > summary").last().click();
    await view.locator(`.widget[lang=${lang}]`).getByText(words).waitFor();
  }
});

test("the claims, their reasons and a what-if are translated", async () => {
  const page = await open({ ...PHONE, locale: "fr" });
  await page.goto(link);
  await page.locator("[data-verdict=verified] summary").click();
  const claims = await page.locator(".claims").innerText();
  assert.match(claims, /Le contenu de chaque entrée correspond à son empreinte/);
  assert.doesNotMatch(claims, /\b(the|of|is)\b/i);
  await page.goto(`${server.url}/d/deals/Deal/deal_42?without=e11`);
  const answer = await page.locator("[data-answer]").innerText();
  assert.match(answer, /résultats changeraient.*Résultats qui changent.*Rien n’a encore été payé.*ne remplit pas/s);
});

test("a checker that cannot load says so in the reader's language", async () => {
  const page = await open({ locale: "de" });
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(link);
  await page.getByText("Die Prüfung ließ sich nicht starten").waitFor();
});

test("a domain's title is in the page's language", async () => {
  for (const [query, locale] of [["", "de"], ["?lang=de", "en"]]) {
    const page = await open({ locale });
    // A customer reads the operator's name in its place.
    await page.goto(`${server.url}/e/deals/e29${query}#token=${site.token("deals", "support", "sam")}`);
    assert.equal(await page.locator(".above a").innerText(), "Beispiel-Marktplatz");
  }
});
