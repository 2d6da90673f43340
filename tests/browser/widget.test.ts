// <lineage-view> on a page of another origin, under a strict policy and unhelpful styles.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import axe from "axe-core";
import type { Page, Request } from "playwright-core";
import { assertAccessible, usePages, verdictOf } from "../harness/browser.ts";
import { newFolder, readProject, type Server, Site } from "../harness/lineage.ts";
import { addressedTo } from "../harness/manual.ts";
import { listen } from "../harness/net.ts";
import { pdftotext } from "../harness/pdf.ts";
import { serveFolder } from "../harness/static.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
let site: Site, server: Server, origin: string, customer: string, support: string, row: string, body: string;

const FILES = {
  "/host.css": `html { font-size: 62.5%; }
    * { color: #600 !important; font: italic 30px serif !important; letter-spacing: 9px; --ink: red; --surface: black; }
    div, p, li, details, button { display: none !important; }`,
  "/host.js": `window.heard = [];
    for (const name of ["lineage-verdict", "lineage-expired"]) addEventListener(name, (event) => heard.push(name + " " + event.detail.verdict));
    addEventListener("securitypolicyviolation", (event) => heard.push(event.violatedDirective));`,
};

const host = createServer((request, response) => {
  const type = { "/host.css": "text/css", "/host.js": "text/javascript" }[request.url] ?? "text/html; charset=utf-8";
  const policy = `default-src 'none'; script-src 'self' ${server.url} 'wasm-unsafe-eval'; connect-src http://127.0.0.1:*; style-src 'self'`;
  response.writeHead(request.url.startsWith("/api") ? 404 : 200, { "Content-Type": type, "Content-Security-Policy": policy });
  response.end(FILES[request.url] ?? `<!doctype html><html lang="en"><title>Shop</title><link rel="stylesheet" href="/host.css">
    <script src="/host.js"></script><main><h1>Shop</h1>${body}</main>`);
});

async function embed(elements: string[], { at = origin, type = "" } = {}): Promise<Page> {
  body = `<script ${type} src="${server.url}/widget.js"></script>${elements.map((named) => `<lineage-view ${named}></lineage-view>`).join("")}`;
  const page = await open();
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(at);
  return page;
}

const heard = async (page: Page, count: number) => (await page.waitForFunction((n) => heard.length >= n && heard, count)).jsonValue();
/** A first screen tells the verdict too, so this waits for the whole of `count` widgets. */
const whole = (page: Page, count: number) => page.locator(".widget > .verdict > details").nth(count - 1).waitFor();
const score = async (value: number) => (await server.post("/api/agent/deals/exec/score_deal", support, { params: { deal: "deal_42", score: value } })).json;

before(async () => {
  origin = await listen(host);
  site = new Site().tell("deals");
  [customer, support] = [site.token("deals", "customer", "user_x"), site.token("deals", "support", "sam")];
  server = await site.serve("--allow-origin", origin);
  row = `server="${server.url}" domain="deals" entity="Deal" row="42" token="${customer}" log-key="${site.key()}"`;
});
after(() => host.close().closeAllConnections());

test("two widgets verify, keep their look, and one click acts once", async () => {
  const page = await embed([row, `domain="deals" effect="e7" token="${customer}"`]);
  assert.deepEqual(await heard(page, 2), ["lineage-verdict verified", "lineage-verdict verified"]);
  await whole(page, 2);
  await page.getByText("The work is not finished yet.").nth(1).waitFor();
  const look = await page.locator(".outcome").evaluate((element) => {
    const { color, fontSize, fontStyle, letterSpacing } = getComputedStyle(element.closest(".widget"));
    return [color, fontSize, fontStyle, letterSpacing];
  });
  assert.deepEqual(look, ["rgb(23, 27, 35)", "16px", "normal", "normal"]);
  await page.evaluate("window.copies = []; navigator.clipboard.writeText = async (text) => void copies.push(text); 0");
  await page.locator("[data-effect=e7] .disclosure > summary").first().click();
  await page.locator(".hash").first().click();
  await page.getByText("copied").waitFor();
  assert.deepEqual([await page.evaluate("copies.length"), await page.locator(".details").count()], [1, 1]);
  await assertAccessible(page);
  await page.locator("lineage-view").last().evaluate((element) => element.style.setProperty("--lineage-text", "rgb(1, 2, 3)"));
  assert.equal(await page.locator(".outcome").evaluate((element) => getComputedStyle(element).color), "rgb(1, 2, 3)");
  assert.equal((await heard(page, 2)).length, 2);
  await page.close();
});

test("it updates live, proved against the last checkpoint, with what was open still open", async () => {
  const page = await embed([row], { type: 'type="module"' });
  await page.locator("[data-effect=e7] .disclosure > summary").click();
  await page.locator(`[data-effect="${(await score(1)).effectId}"]`).waitFor();
  await page.locator("[data-effect=e7] .details").waitFor();
  assert.match(await page.locator('[data-claim="Not rewritten"]').textContent(), /Holds/);
  await page.close();
});

test("from a row it opens a refusal, takes an appeal, follows the case and gives a copy", async () => {
  const page = await embed([row]);
  await page.locator("[data-effect=e19]").getByRole("button", { name: "Why, and what can be done" }).click();
  await page.getByRole("button", { name: "Ask a person to review this" }).click();
  await page.keyboard.type("The search is still broken");
  await page.getByRole("button", { name: "Send for review" }).click();
  await page.locator("[data-review=open]:focus").waitFor();
  await server.post("/api/agent/deals/review", support, { effectId: "e19", outcome: "reject", reason: "It is over the price" });
  await page.getByText("A person reviewed this request, and it stays refused.").waitFor();
  await assertAccessible(page);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download PDF" }).click()]);
  assert.match(pdftotext(readFileSync(await download.path())).replaceAll(/\s+/g, " "), /stays refused.*still broken.*over the price/);
  await page.getByRole("button", { name: "Back to the history" }).click();
  await page.locator("[data-effect=e19]").getByText("Refused after review").waitFor();
  await page.close();
});

test("more widgets than a browser has connections all load and update", async () => {
  const page = await embed(Array(7).fill(row));
  await heard(page, 7);
  await page.locator(`[data-effect="${(await score(2)).effectId}"]`).nth(6).waitFor();
  await page.close();
});

test("it follows its attributes, and its stream ends when it is removed", async () => {
  const page = await embed([row]);
  const streams = new Set<Request>();
  page.on("request", (request) => request.url().includes("/stream") && streams.add(request));
  page.on("requestfailed", (request) => streams.delete(request));
  await heard(page, 1);
  const streaming = page.waitForResponse(/stream\?entity=Task/);
  await page.evaluate("window.setAside = 0; addEventListener('lineage-checking', () => setAside++)");
  await page.locator("lineage-view").evaluate((element) => [["entity", "Task"], ["row", "task_1"]].forEach(([name, value]) => element.setAttribute(name, value)));
  await page.getByRole("heading", { name: "Task task_1" }).waitFor();
  assert.equal(await page.evaluate("setAside"), 1);
  await streaming;
  assert.equal(await page.locator("lineage-view").evaluate((element) => (element.remove(), element.shadowRoot.textContent)), "");
  await until(() => streams.size === 0);
  await assert.rejects(page.waitForRequest(/stream/, { timeout: 2_500 }), "nor does it ask again");
  assert.equal((await heard(page, 2)).length, 2);
  await page.close();
});

test("a receipt must be in the row", async () => {
  const elsewhere = await server.post("/api/agent/deals/exec/publish_task", customer, { params: { taskId: "t", title: "T", budget: 1 } });
  for (const [receipt, verdict] of [[JSON.stringify((await score(3)).receipt), "verified"], [elsewhere.json.receipt.record, "failed"]]) {
    const page = await embed([`${row} receipt='${receipt}'`]);
    assert.equal(await verdictOf(page), verdict);
    assert.equal(await page.locator(".timeline").count(), verdict === "verified" ? 1 : 0);
    await page.close();
  }
});

test("a token that expires while it is shown fires an event", async () => {
  const page = await embed([row]);
  await heard(page, 1);
  const token = site.token("deals", "customer", "user_x", "--expires-in", "8s");
  await page.locator("lineage-view").evaluate((element, given) => element.setAttribute("token", given), token);
  await page.waitForFunction(() => heard.includes("lineage-expired unchecked"));
  await page.getByText("This link has expired.").waitFor();
  await page.close();
});

test("a wrong address, token, key or origin is told in the box", async () => {
  const gone = await site.serve();
  await gone.stop();
  const cases: [string, string, RegExp, object?][] = [
    [`server="${gone.url}" ${row}`, "unchecked", /could not be reached/],
    [`server="${origin}" ${row}`, "unchecked", /did not answer as a Lineage server/],
    [`token="${"0".repeat(64)}" ${row}`, "unchecked", /token is not known/],
    [`log-key="${new Site().key()}" ${row}`, "failed", /not signed by the key/],
    [`log-key="" ${row}`, "unchecked", /the given key cannot be read/],
    [`receipt='{"record": ""}' ${row}`, "unchecked", /the receipt cannot be read/],
    [`receipt="" ${row}`, "unchecked", /the receipt cannot be read/],
    [`as="" ${row}`, "unchecked", /`as` is empty/],
    [`logKey="x" ${row}`, "unchecked", /attribute is `log-key`/],
    ['domain="deals"', "unchecked", /give either/],
    [row, "unchecked", /--allow-origin http:\/\/localhost/, { at: origin.replace("127.0.0.1", "localhost") }],
  ];
  for (const [attributes, verdict, words, options] of cases) {
    const page = await embed([attributes], options);
    assert.deepEqual(await heard(page, 1), [`lineage-verdict ${verdict}`]);
    assert.match(await page.locator(".widget").innerText(), words);
    await page.close();
  }
});

test("a property checks again, and a move does not swallow the event", async () => {
  const page = await embed([row]);
  await heard(page, 1);
  await page.locator("lineage-view").evaluate((element, key) => {
    addEventListener("lineage-checking", () => heard.push("checking"));
    document.body.prepend(element);
    element.logKey = key;
  }, new Site().key());
  assert.deepEqual((await heard(page, 3)).slice(1), ["checking", "lineage-verdict failed"]);
  assert.equal(await page.getByRole("button", { name: "Forget the earlier log" }).count(), 0, "the given key is at fault");
  await page.close();
});

test("the plain example shows a decision and a row of the demo", async (t) => {
  const folder = newFolder();
  const plain = await serveFolder(folder);
  t.after(plain.stop);
  const demo = await new Site().demo("--allow-origin", plain.url);
  writeFileSync(join(folder, "index.html"), addressedTo(demo, readProject("examples/html/index.html")));
  const page = await open();
  await page.goto(plain.url);
  await page.locator("[data-verdict=verified]").nth(1).waitFor();
  await page.getByRole("heading", { name: "Deal deal_42" }).waitFor();
});

test("windows of widgets hold one stream between them, so a later window loads and all update", async () => {
  body = `<script src="${server.url}/widget.js"></script>${`<lineage-view ${row}></lineage-view>`.repeat(3)}`;
  const context = await (await open()).context().browser().newContext();
  const windows = [await context.newPage(), await context.newPage(), await context.newPage()];
  for (const page of windows) {
    await page.goto(origin);
    await heard(page, 3);
  }
  const { effectId } = await score(4);
  for (const page of windows) await page.locator(`[data-effect="${effectId}"]`).nth(2).waitFor();
  await context.close();
});

test("colours that the page leaves unset suit those that it sets, and at 240 px no word is broken", async () => {
  const page = await embed([row, `domain="deals" effect="e19" token="${customer}" lang="de"`]);
  await whole(page, 2);
  await page.locator("lineage-view").evaluateAll((all) => all.forEach((one) => one.shadowRoot.querySelectorAll("details").forEach((it) => (it.open = true))));
  const themes = [
    ["dark", { background: "#14161c", text: "#fff" }],
    ["dark", { background: "oklch(0.2 0.05 260)", accent: "#ffd54a" }],
    ["light", { background: "#fffdf5", "color-scheme": "dark" }],
    ["dark", { "color-scheme": "dark" }],
    ["light", {}],
  ] as const;
  for (const [scheme, theme] of themes) {
    await page.evaluate((given) => {
      document.body.style.cssText = "";
      for (const [name, value] of Object.entries(given)) document.body.style.setProperty(`--lineage-${name}`, value);
    }, theme);
    await page.locator(`.widget[data-scheme=${scheme}]`).nth(1).waitFor();
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run('lineage-view:last-of-type', { runOnly: ['color-contrast'] })");
    assert.deepEqual(violations.flatMap(({ nodes }) => nodes.map((node) => node.html)), [], JSON.stringify(theme));
  }

  await page.setViewportSize({ width: 256, height: 700 });
  const broken = await page.locator(".widget").evaluateAll((widgets) => widgets.flatMap((widget) => {
    const found = widget.scrollWidth > widget.clientWidth ? ["the widget overflows"] : [];
    const texts = document.createTreeWalker(widget, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      for (const { 0: word, index } of text.nodeValue.matchAll(/[\p{L}\d€]+([.,:@][\p{L}\d]+)*/gu)) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        if (word.length <= 20 && range.getClientRects().length > 1) found.push(word);
      }
    }
    return found;
  }));
  assert.deepEqual(broken, []);
  await page.close();
});
