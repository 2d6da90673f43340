// The main paths in Firefox and WebKit, and what a browser that is too old is told.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { usePages } from "../harness/browser.ts";
import { firefox, webKit } from "../harness/engines.ts";
import { readProject, ROOT, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { inSmallBundles, scores } from "../harness/small-bundles.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
const one = (selector: string) => `document.querySelector(${JSON.stringify(selector)})`;
const inWidget = (selector: string) => `${one("lineage-view")}?.shadowRoot?.querySelector(${JSON.stringify(selector)})`;

/** The deals story, with a site of another origin that embeds one of its decisions. */
async function serve() {
  const site = new Site().tell("deals");
  const customer = site.token("deals", "customer", "user_x");
  const shop = await listen(createServer((_, reply) => reply.setHeader("Content-Type", "text/html").end(
    `<!doctype html><script src="${server.url}/widget.js"></script>
    <lineage-view domain="deals" effect="e19" token="${customer}" lang="de" style="--lineage-background: #111"></lineage-view>`)));
  const server = await site.serve("--allow-origin", shop);
  return { site, server, shop, customer };
}

for (const [name, launch] of Object.entries({ Firefox: firefox, WebKit: webKit })) {
  test(`${name}: a customer reads and appeals, the widget follows, and an auditor audits`, async (t) => {
    const [{ site, server, shop, customer }, browser] = await Promise.all([serve(), launch()]);
    t.after(browser.close);
    const appears = (element: string) => until(() => browser.read(`!!${element}`));
    const click = async (element: string) => (await appears(element), browser.read(`${element}.click()`));

    await browser.goto(`${server.url}/e/deals/e29#token=${customer}&key=${site.key()}`);
    await appears(one("[data-verdict=verified]"));
    await click(one(".asking button"));
    await appears(one("textarea"));
    await browser.type(one("textarea"), "I was in hospital");
    await browser.read(`${one("textarea")}.dataset.old = "yes"`);
    site.ok("erase", "--domain", "deals", "--effect-id", "e29", "--reason", "Asked");
    await appears(one("textarea:not([data-old])"));
    assert.deepEqual(await browser.read("[document.activeElement.value, document.activeElement.selectionStart]"), ["I was in hospital", 17]);
    await browser.reload();
    await click(one(".words-form .primary"));
    await until(async () => (await browser.read(`${one("blockquote")}?.textContent`)) === "I was in hospital");

    await browser.goto(shop);
    await appears(inWidget("[data-verdict=verified]"));
    assert.equal(await browser.read(`getComputedStyle(${inWidget(".widget")}).color`), "rgb(232, 235, 241)");
    await server.post("/api/agent/deals/appeal", customer, { effectId: "e19", statement: "Bitte" });
    await appears(inWidget("blockquote"));

    // A second bundle takes a worker that a worker starts.
    site.importLines("deals", scores(250));
    await browser.goto(`${await inSmallBundles(server)}/audit#token=${site.token("deals", "auditor", "audrey")}`);
    await click(one(".audit .primary"));
    await appears(one("[data-verdict=verified]"));
  });
}

test("a browser that is too old is told so in its language, on the page and in the widget", async () => {
  const { server, shop, customer } = await serve();
  const page = await open({ locale: "fr-FR" });
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  // As Safari answers before 16.4.
  await page.addInitScript("WebAssembly.validate = () => false");
  await page.goto(`${server.url}/e/deals/e29#token=${customer}`);
  await page.locator("[data-verdict=unchecked]", { hasText: "Ce navigateur est trop ancien" }).waitFor();
  await page.goto(shop);
  await page.getByText("Dieser Browser ist zu alt").waitFor();
  assert.equal(await page.evaluate(`${one("lineage-view")}.verdict`), "unchecked");
  assert.deepEqual(fetched.filter((url) => url.includes("/api/sealed")), []);
});

test("no colour needs light-dark(), which the oldest browsers that we name lack", () => {
  const files = readdirSync(join(ROOT, "public"), { recursive: true, encoding: "utf8" }).filter((file) => /\.(css|js)$/.test(file));
  assert.deepEqual(files.filter((file) => /light-dark\([^)]/.test(readProject(`public/${file}`))), []);
});
