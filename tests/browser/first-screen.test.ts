// What a link and a widget show before the whole app has come.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import type { Page, Route } from "playwright-core";
import { intercept, requestsOf } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Json, readProject, readProjectLines, type Server, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { serveFolder } from "../harness/static.ts";

const newPage = usePages();
let site: Site, server: Server, origin: string, token: string;

const NOTE_FIRST_SCREEN = `new MutationObserver(() => (window.shown ||= !!document.querySelector(".first-screen"))).observe(document, { subtree: true, childList: true })`;

const shop = (code: string) => `<!doctype html><html lang="en"><title>Shop</title><script src="${code}/widget.js"></script>
    <script>heard = []; addEventListener("lineage-verdict", (event) => heard.push(event.detail.verdict))</script>
    <main><h1>Shop</h1><lineage-view server="${server.url}" domain="deals" effect="e19" token="${token}"></lineage-view></main>`;
const host = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(shop(server.url)));

before(async () => {
  site = new Site().tell("deals").addDomain(readProject("examples/loans.yaml"));
  site.importLines("loans", readProjectLines("public/demo/loans.proposals.jsonl"));
  site.ok("brand", "set", "--name", "Sunny Market");
  // Each link then names the next key too.
  site.ok("key", "next", "next.key");
  token = site.token("deals", "customer", "user_x");
  origin = await listen(host);
  server = await site.serve("--allow-origin", origin);
});
after(() => host.close());

async function link(domain: string, role: string, user: string, subject: Json): Promise<string> {
  return (await server.post(`/api/agent/${domain}/links`, site.token(domain, role, user), { role, user, ...subject })).json.url;
}

/** Opens `url` on a phone, and keeps the whole app or widget back. */
async function withoutTheRest(url: string): Promise<{ page: Page; rest: Promise<Route>; asked: string[] }> {
  const page = await newPage(PHONE);
  const asked = requestsOf(page);
  const rest = new Promise<Route>((held) => void page.route(/(app|widget)_bg\.wasm/, (route) => route.request().resourceType() === "fetch" && held(route)));
  await page.addInitScript(`{
    const whole = fetch;
    // A route is met before the cache, so the question whether the app is cached would be held too.
    fetch = (url, init) => (init?.cache === "only-if-cached" ? Promise.reject() : whole(url, init));
  }`);
  await page.goto(url, { waitUntil: "commit" });
  return { page, rest, asked };
}

test("a first screen says nothing that the whole page does not, and lacks none of its reasons", async () => {
  const links = [
    await link("loans", "applicant", "lucia", { effectId: "lucia-1" }),
    (await link("loans", "applicant", "jonas", { effectId: "jonas-1" })).replace("#", "?lang=de#"),
    await link("deals", "customer", "user_x", { effectId: "e29" }),
  ];
  for (const url of links) {
    const { page, rest, asked } = await withoutTheRest(url);
    const top = () => page.locator("h1, .lead .badge, .lead time, .outcome, .doubt, .factors li, .recourse p").filter({ visible: true }).allInnerTexts();
    assert.equal(await page.locator(".first-screen [data-verdict]").getAttribute("data-verdict"), "verified");
    await page.getByText("Sunny Market").waitFor();
    const [first, firstReasons] = [await top(), await page.locator(".sentences > p").allInnerTexts()];
    assert.equal(asked.filter((asked) => asked.includes("effectId=")).length, 1, "the request that was begun early is the one used");
    assert.ok(!asked.some((asked) => asked.includes("woff2")));
    await assertAccessible(page);
    await assertFits(page);
    await (await rest).continue();
    assert.equal(await verdictOf(page), "verified");
    assert.deepEqual(await top(), first);
    // The whole page draws a limit's figures as a bar.
    const reasons = await page.locator(".account .sentences > p").allInnerTexts();
    assert.ok(reasons.length > 0);
    assert.deepEqual(firstReasons.map((reason, at) => reason.slice(0, reasons[at]?.length)), reasons);
    await page.close();
  }
});

test("a reversed decision's first screen gives no reasons that no longer hold", async () => {
  const { page, rest } = await withoutTheRest(await link("deals", "customer", "user_y", { effectId: "e22" }));
  const first = await page.locator(".first-screen .account").innerText();
  await (await rest).continue();
  assert.equal(await verdictOf(page), "verified");
  assert.equal(await page.locator(".account[data-now=reversed]").innerText(), first);
});

test("a row's link has a first screen too, which stays if the rest cannot be had", async () => {
  const { page, rest, asked } = await withoutTheRest(await link("deals", "customer", "user_x", { entity: "Deal", id: "deal_42" }));
  await (await rest).abort();
  await page.getByText("The rest of this page did not load").waitFor();
  assert.equal(await page.locator("h1").innerText(), "Deal deal_42");
  assert.ok((await page.locator(".outcome").count()) > 1);
  assert.equal(asked.filter((asked) => asked.includes("/api/sealed/")).length, 1);
});

test("an altered record gets no first screen", async () => {
  const page = await newPage(PHONE);
  await intercept(page, (bundle) => void (bundle.runs.at(-1)!.previous[0] ^= 1));
  await page.addInitScript(NOTE_FIRST_SCREEN);
  await page.goto(await link("deals", "customer", "user_x", { effectId: "e19" }));
  assert.equal(await verdictOf(page), "failed");
  assert.equal(await page.evaluate("shown"), false);
});

test("a link with another log's key gets no first screen, whatever its query says", async () => {
  const page = await newPage(PHONE);
  await page.addInitScript(NOTE_FIRST_SCREEN);
  const [own, other] = [site.key(), new Site().key()].map(encodeURIComponent);
  await page.goto(`${server.url}/e/deals/e19?key=${own}#token=${token}&key=${other}`);
  assert.equal(await verdictOf(page), "failed");
  assert.equal(await page.evaluate("shown"), false);
});

test("a widget answers before the rest has come, and tells its verdict once", async () => {
  const { page, rest } = await withoutTheRest(origin);
  const outcome = await page.locator(".first-screen .outcome").innerText();
  await page.waitForFunction("heard.length > 0");
  await (await rest).continue();
  assert.equal(await verdictOf(page), "verified");
  assert.equal(await page.locator(".outcome").innerText(), outcome);
  assert.deepEqual(await page.evaluate("new Promise((done) => setTimeout(() => done(heard)))"), ["verified"]);
});

test("the widget of an exported app has its first screen too", async (t) => {
  site.ok("export", "app", "--app-only");
  const elsewhere = await serveFolder(site.folder);
  t.after(elsewhere.stop);
  const open = await site.serve("--allow-origin", elsewhere.url);
  site.write("shop.html", shop("./app").replace(server.url, open.url));
  const { page, rest, asked } = await withoutTheRest(`${elsewhere.url}/shop.html`);
  await page.locator(".first-screen .outcome").waitFor();
  await (await rest).continue();
  assert.equal(await verdictOf(page), "verified");
  assert.deepEqual(asked.filter((url) => url.startsWith(open.url) && !url.includes("/api/")), [], "no code comes from the server");
});
