// Signing in through the provider in Chromium, names in place of pseudonyms, and the page of who looked.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { visit } from "../harness/app.ts";
import { assertAccessible, assertFits, launch, verdictOf } from "../harness/browser.ts";
import { A, LENDER, Lender } from "../harness/lender.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { Provider } from "../harness/provider.ts";

const ACCOUNTS = {
  rita: { name: "Rita <b>Vance</b>", groups: ["credit"] },
  rolf: { name: "Rolf Åberg", groups: ["credit"] },
  audrey: { name: "Audrey Lind", groups: ["compliance"] },
  nils: { name: "Nils Outside", groups: [] },
};

let browser: Browser, provider: Provider, lender: Lender, server: Server;

before(async () => {
  // A customer of this lender is sent the ids of those who act on their case.
  lender = new Lender("", undefined, LENDER.replace("can: [open, apply]", "can: [open, apply]\n    seesProposers: true"));
  [browser, provider] = [await launch(), await Provider.start(ACCOUNTS)];
  server = lender.server = await provider.serve(lender.site, "--oidc-group", "credit=lender:reviewer", "--oidc-group", "compliance=lender:auditor");
});
after(() => browser.close());

/** The first tab of a browser that has nothing stored. */
async function newTab(): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, locale: "en-GB" });
  context.setDefaultTimeout(90_000);
  return context.newPage();
}

test("a sign-in leads back to its page, serves every tab, and ends in all of them", async () => {
  const first = await newTab();
  const address = `${server.url}/reviews?domain=lender`;
  await provider.signIn(first, address, "rita");
  assert.equal(first.url(), address);
  await first.getByText("Apply for a loan").first().waitFor();
  assert.doesNotMatch(await first.evaluate("document.cookie + JSON.stringify([localStorage, sessionStorage])"), /lineage-session/);

  const second = await first.context().newPage();
  assert.equal(await visit(second, `${server.url}/e/lender/large`), "verified");
  const cookie = (await first.context().cookies(server.url)).find(({ name }) => name === "lineage-session")!.value;
  await second.route("**/auth/sign-out", (route) => route.abort(), { times: 1 });
  await second.getByRole("button", { name: "Sign out" }).click();
  await second.getByText("You are still signed in.").waitFor();
  await second.getByRole("button", { name: "Sign out" }).click();
  await second.getByText("Your session has ended.").waitFor();
  await first.getByRole("link", { name: "Sign in with your work account" }).waitFor();
  for (const tab of [first, second]) assert.doesNotMatch(await tab.locator("body").innerText(), /Rita|Apply for a loan/);
  assert.equal((await server.get(`${A}/world`, cookie)).status, 401);
  await assertAccessible(first);
});

test("a session that is revoked mid-sentence says so, and keeps the words", async () => {
  const [page, address] = [await newTab(), `${server.url}/e/lender/unscored`];
  await provider.signIn(page, address, "rolf");
  await page.getByLabel("Your reason").fill("Half a thought");
  lender.site.ok("token", "revoke", "--user", (await (await provider.session(server, "rolf")).user())!);
  await page.getByText("Your session has ended.").waitFor();
  await page.locator(".who").waitFor({ state: "detached" });
  await page.locator(".unsent").getByText("Half a thought").waitFor();
  await assertAccessible(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/session-ended.png` });
  await page.context().clearCookies();
  await provider.signIn(page, address, "rolf");
  assert.equal(await page.getByLabel("Your reason").inputValue(), "Half a thought");
});

test("someone with no role is told so, and can try again", async () => {
  const page = await newTab();
  await page.goto(`${server.url}/auth/sign-in?next=/reviews`);
  await page.getByLabel("Login").fill("nils");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByText("None of your groups has a role here.").waitFor();
  await assertAccessible(page);
  assert.equal(await page.getByRole("link", { name: "Sign in again" }).getAttribute("href"), "/auth/sign-in?next=%2Freviews");
});

test("staff read a colleague's name, and a customer neither the name nor the pseudonym", async () => {
  const rita = await provider.session(server, "rita");
  const lodged = await rita.post(`${A}/appeal`, { effectId: "large", statement: "She rang.", for: { user: "ann", role: "customer" } });
  const rolf = await provider.session(server, "rolf");
  const settled = await rolf.post(`${A}/review`, { effectId: "large", outcome: "reject", reason: "Too much." });
  assert.deepEqual([lodged.status, settled.status], [200, 200]);
  const pseudonym = (await rolf.user())!;
  assert.ok((await lender.get("ann", "decisions")).text.includes(pseudonym));

  const read = async (page: Page, url: string): Promise<string> => {
    assert.equal(await visit(page, url), "verified");
    for (const details of await page.locator("details.disclosure > summary", { hasText: "Checks, changes and proof" }).all()) await details.click();
    await page.locator(".details").first().waitFor();
    return page.locator("main").innerText();
  };
  const [staff, customer] = [await newTab(), await newTab()];
  await provider.signIn(staff, server.url, "rita");
  for (const path of ["/e/lender/large", "/d/lender/Account/acc-ann"]) {
    await read(staff, server.url + path);
    await staff.locator("main").getByText("Rolf Åberg").first().waitFor();
    assert.doesNotMatch(await staff.locator("main").innerText(), /user~/);
    assert.match(await read(customer, `${server.url}${path}#token=${lender.token("ann")}`), /Too much\.|Apply for a loan/);
    assert.doesNotMatch(await customer.content(), /user~|Rolf|Rita/);
  }
  assert.ok((await staff.locator("main").innerText()).includes("Rita <b>Vance</b>"));
});

test("an auditor finds who looked at a person, and checks that log in the browser", async () => {
  await (await provider.session(server, "rolf")).get(`${A}/decisions?effectId=low`);
  const page = await newTab();
  await provider.signIn(page, server.url, "audrey");
  await page.getByRole("link", { name: "Who looked" }).click();
  await page.getByText("Rita <b>Vance</b> signed out").waitFor();
  await page.getByLabel("Colleague").selectOption({ label: "Rolf Åberg" });
  await page.getByLabel("Person's id").fill("bob");
  await page.keyboard.press("Enter");
  await page.waitForURL(/person=bob/);
  const lines = () => page.locator("[data-read] > p:first-child").allInnerTexts();
  await page.locator("[data-reads=unchecked]").waitFor();
  assert.deepEqual(await lines(), ["Rolf Åberg read the records of bob"]);
  await page.getByRole("button", { name: "Check in this browser" }).click();
  await page.locator("[data-reads=checked]").waitFor();
  assert.deepEqual(await lines(), ["Rolf Åberg read the records of bob"]);
  await assertAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await assertFits(page);
  const filtered = page.url();
  await page.goto(`${server.url}/people/bob`);
  await page.locator("[data-who-looked]").getByText("Rolf Åberg read the records of bob").waitFor();
  await assertFits(page);

  await page.route("**/api/sealed/lender/reads?*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ body: (await response.text()).replaceAll('[\\"bob\\"]', '[\\"bea\\"]') });
  });
  await page.goto(filtered);
  await page.getByRole("button", { name: "Check in this browser" }).click();
  assert.equal(await verdictOf(page), "failed");
  assert.deepEqual(await lines(), []);
});

test("after init, the owner and the reviewer are told why inputs are withheld, and see those that are shared", async () => {
  const site = new Site();
  const { tokens } = JSON.parse(site.ok("init", "shop", "--json"));
  const shop = await site.serve();
  const refund = { intent: "refund", status: "rejected", subject: { entity: "Order", id: "1", owner: "ann" }, params: { daysSinceDelivery: 41 } };
  const [kept, shared] = (await shop.post("/api/agent/shop/record", tokens.app, [refund, { ...refund, shownTo: ["owner", "reviewer"] }])).json.results;
  const page = await newTab();
  for (const token of [tokens.reviewer, site.token("shop", "owner", "ann")]) {
    await visit(page, `${shop.url}/e/shop/${kept.effectId}#token=${token}`);
    await page.getByText("did not share them with your role").waitFor();
    await page.locator("details.disclosure > summary", { hasText: "Checks, changes and proof" }).last().click();
    await page.getByText("shownTo").waitFor();
    await visit(page, `${shop.url}/e/shop/${shared.effectId}#token=${token}`);
    assert.match(await page.locator("main").innerText(), /Days since delivery\s+41/);
  }
});
