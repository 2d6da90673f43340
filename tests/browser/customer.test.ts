// The page that a customer is sent: whose it is, how the matter stands, and links that are broken or confined.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import type { Page } from "playwright-core";
import { attributes, visit } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Json, ROOT, type Server, Site } from "../harness/lineage.ts";

const newPage = usePages();
const A = "/api/agent/deals";
let site: Site, server: Server, customer: string, sam: string, page: Page;

const link = async (more: Json = { effectId: "e29" }) => (await server.post(`${A}/links`, customer, { role: "customer", user: "user_x", ...more })).json;
const top = async (selector: string) => (await page.locator(selector).first().boundingBox()).y;

before(async () => {
  site = new Site().tell("deals");
  site.ok("brand", "set", "--name", "Sunny Market", "--accent", "#ffd400", "--logo", `${ROOT}/public/demo/deals.png`);
  [customer, sam] = [site.token("deals", "customer", "user_x"), site.token("deals", "support", "sam")];
  server = await site.serve();
  page = await newPage(PHONE);
});

test("it is the operator's page, with the check last and quiet", async () => {
  assert.equal(await visit(page, (await link({ effectId: "e19" })).url), "verified");
  await page.waitForFunction(() => document.querySelector<HTMLImageElement>("header .logo")?.naturalWidth === 96);
  await page.getByText(/This link works until \d+ \w+ 20\d\d/).waitFor();
  assert.equal(await page.title(), "Ask for a refund · Sunny Market");
  assert.doesNotMatch(await page.locator("body").innerText(), /Lineage|Workbench|Sign out|\b(entry|token|key)\b/i);
  assert.equal(await page.locator("footer a").getAttribute("href"), "mailto:decisions@market.example");
  const order = [];
  for (const part of ["header", ".outcome", ".recourse", ".asking", ".facts", ".keep", ".verdict"]) order.push(await top(part));
  assert.deepEqual(order, order.toSorted((a, b) => a - b));
  assert.equal(await page.locator(".verdict summary .icon").count(), 0);
  await assertAccessible(page);
  await assertFits(page);
});

test("the records do not wait for the brand, nor the brand for them", async () => {
  for (const [held, shown] of [["**/api/brand/*", ".outcome"], ["**/api/sealed/**", "header .logo"]]) {
    await page.route(held, () => {});
    await page.goto("about:blank");
    await page.goto((await link()).url);
    await page.locator(shown).waitFor();
    await page.unrouteAll();
  }
});

test("only staff get the navigation", async () => {
  for (const [token, links] of [[customer, 0], [sam, 1]] as const) {
    await visit(page, `${server.url}/e/deals/e19#token=${token}`);
    await page.getByRole("button", { name: "Sign out" }).waitFor();
    assert.equal(await page.getByRole("link", { name: "Workbench" }).count(), links);
  }
});

test("a typed appeal outlives a reload, and the page follows the case to its reversal", async () => {
  await visit(page, (await link()).url);
  await page.getByRole("button", { name: "Ask a person to review this" }).click();
  await page.locator("textarea").fill("I was away");
  await page.reload();
  assert.equal(await page.locator("textarea").inputValue(), "I was away");
  await page.getByRole("button", { name: "Send for review" }).click();
  await page.locator("[data-now=underReview]").waitFor();
  const { effectId } = (await server.post(`${A}/review`, sam, { effectId: "e29", outcome: "confirm", reason: "Fair enough" })).json.review.decision;
  await page.locator("[data-now=overturned]").waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /This request was refused/);
  await server.post(`${A}/reverse`, sam, { effectId, reason: "Paid twice" });
  await page.locator("[data-now=reversed]").waitFor();
  assert.equal(await page.locator(".outcome").innerText(), (await server.get(`${A}/decisions?effectId=e29`, customer)).json.lineage[0].now.line);
  assert.deepEqual(await page.locator(".said").allInnerTexts(), ["I was away", "Fair enough", "Paid twice"]);
  assert.equal(await verdictOf(page), "verified");
  await assertAccessible(page);
});

test("a link that is revoked or cut short says so, and whom to ask", async () => {
  const [{ url }, revoked] = [await link(), await link()];
  site.ok("token", "revoke", revoked.token);
  const broken: [string, RegExp][] = [
    [url.split("#")[0], /opens only from your own link/],
    [revoked.url, /no longer works/],
    [url.slice(0, url.indexOf("token=") + 30), /incomplete/],
    [`${url.slice(0, url.indexOf("token=") + 30)}…`, /incomplete/],
    [url.slice(0, url.indexOf("key=") + 40), /incomplete/],
    [url.slice(0, -9), /incomplete/],
  ];
  const fresh = await newPage(PHONE);
  for (const [address, words] of broken) {
    assert.equal(await visit(fresh, address), "unchecked");
    await fresh.locator("header").getByText("Sunny Market").waitFor();
    const text = await fresh.locator("body").innerText();
    assert.match(text, words);
    assert.doesNotMatch(text, /HTTP|Session|hex|token/);
  }
  await fresh.locator("footer").getByText("decisions@market.example").waitFor();
  await assertAccessible(fresh);
  for (const mark of [".", ").", ">"]) assert.equal(await visit(fresh, url + mark), "verified", mark);
  await fresh.close();
});

test("a mistyped token can be typed again, or left", async () => {
  const fresh = await newPage(PHONE);
  await visit(fresh, `${server.url}/e/deals/e19`);
  await fresh.getByText("Sign in as staff").click();
  for (const typed of [sam.slice(1), "пароль"]) {
    await fresh.getByLabel("Your token").fill(typed);
    await fresh.keyboard.press("Enter");
    await fresh.waitForFunction(() => document.querySelector("input")?.value === "");
    await fresh.getByText("This token was not accepted.").waitFor();
  }
  await fresh.getByRole("button", { name: "Sign out" }).click();
  await fresh.getByText("This page opens only from your own link.").waitFor();
  await fresh.close();
});

test("a link to all that a customer sees lists their requests, in their language", async () => {
  const german = await newPage({ ...PHONE, locale: "de-DE" });
  await visit(german, (await link({})).url);
  assert.match(await german.locator("main").innerText(), /^Ihre Entscheidungen[^]*Erstattung beantragen\s+In Überprüfung/);
  assert.equal(await german.locator("nav, select, input").count(), 0);
  await assertAccessible(german);
  await assertFits(german);
  await german.locator("[data-effect=e19] a").click();
  await german.getByText("Dieser Antrag wurde abgelehnt.").waitFor();
  await german.close();
});

test("every link on a confined link's page opens", async () => {
  for (const scope of [{ effectId: "e19" }, { effectId: "e13" }, { entity: "Deal", id: "deal_42" }]) {
    const { url, token } = await link(scope);
    await visit(page, url);
    await page.locator("header a.brand").waitFor();
    await page.locator("details.disclosure").evaluateAll((all: HTMLDetailsElement[]) => all.forEach((one) => (one.open = true)));
    await page.locator(".details").last().waitFor();
    for (const href of new Set(await attributes(page, "a[href^='/']", "href"))) {
      const [, kind, , first, second] = new URL(href, url).pathname.split("/");
      const query = kind === "e" ? `effectId=${first}` : `entity=${first}&id=${second}`;
      assert.equal((await server.get(`/api/sealed/deals?${query}`, token)).status, 200, href);
    }
  }
});

test("every id that can be stored gives a link that opens", async () => {
  const app = site.ok("init", "shop", "--env").match(/LINEAGE_TOKEN=(\w+)/)?.[1];
  for (const id of [".", "..", ".~", "a/../b?c#d", "%2e%2E 100%", " + é\\🙂."]) {
    const recorded = await server.post("/api/agent/shop/record", app, { intent: "refund", status: "rejected", subject: { entity: id, id, owner: "kim" } });
    assert.equal(recorded.status, 200, recorded.text);
    const { url } = (await server.post("/api/agent/shop/links", app, { role: "owner", user: "kim", entity: id, id })).json;
    assert.equal(await visit(page, url), "verified", id);
    assert.equal(await page.locator(`[data-effect="${recorded.json.effectId}"]`).count(), 1, id);
    site.importLines("deals", [{ id, at: new Date(), user: "user_x", role: "customer", intent: "cancel_deal", params: { deal: "deal_42" } }]);
    assert.equal(await visit(page, (await link({ effectId: id })).url), "verified", id);
  }
});
