// A long back-test, on the page and at the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, test } from "node:test";
import { attributes } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Server, Site } from "../harness/lineage.ts";

const SHOP = `
domain: shop
timezone: Asia/Tokyo
entities:
  Order: {fields: {price: {type: number, unit: EUR}}}
roles:
  clerk: {can: [order]}
  auditor: {audits: true}
intents:
  order:
    params: {amount: number}
    conditions: [{name: small, check: amount <= 500}]
    effects: [{add: Order, set: {price: amount * 2}}]
`;
const edit = (source: string): string => source.replace("<= 500", "<= 10").replace("amount * 2", "amount * 3");
const open = usePages();
const site = new Site();
let server: Server;
let token: string;

before(async () => {
  // Order n is for n, and is made n hours into March in Tokyo.
  const at = (n: number) => new Date(Date.parse("2026-03-01T00:00:00+09:00") + n * 3_600_000).toISOString();
  const orders = Array.from({ length: 130 }, (_, n) => ({ id: `o${n + 1}`, at: at(n + 1), user: "u", role: "clerk", intent: "order", params: { amount: n + 1 } }));
  site.addDomain(SHOP).importLines("shop", orders);
  [server, token] = [await site.serve(), site.token("shop", "auditor", "al")];
});

test("the command takes days in the domain's zone, and names a wrong one", () => {
  const run = (...flags: string[]) => site.run("backtest", site.write("edited.yaml", edit(SHOP)), "--domain", "shop", ...flags);
  assert.match(run().stdout, /^120 of 130 decisions[^]*and 100 more\n10 would keep the same verdict[^]*Order\.price\n  10 would change: 10 higher, 0 lower\n    o1 .* 2 to 3\n/);
  const { flipped } = JSON.parse(run("--from", "2026-03-02", "--before", "2026-03-02T18:00:00Z", "--json").stdout);
  assert.deepEqual([flipped.length, flipped[0].effectId, flipped.at(-1).effectId], [27, "o24", "o50"]);
  assert.match(run("--from", "02.03.2026").stderr, /--from: "02.03.2026" is not a day/);
  assert.match(run("--from", "2026-03-02", "--before", "2026-03-02").stderr, /--from must be earlier/);
  assert.match(run("--addr", server.url, "--token", site.token("shop", "clerk", "u")).stderr, /a role that audits/);
});

test("the page pages its flips, keeps the edits through Back, and gives the command's CSV", async () => {
  const page = await open(PHONE);
  const [editor, flips] = [page.locator("textarea"), () => attributes(page, "[data-flip]", "data-flip")];
  await page.goto(`${server.url}/backtest/shop#token=${token}`);
  const edited = edit(await editor.inputValue());
  await editor.fill(edited);
  await page.getByRole("button", { name: "Run the back-test" }).click();
  await page.getByText("1 to 50 of 120").waitFor();
  assert.match(await page.locator("[data-changed=o3]").innerText(), /Order: price was €6\.00, and would be €9\.00/);
  await assertFits(page);
  await assertAccessible(page);
  for (let turns = 0; turns < 2; turns++) await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("101 to 120 of 120").waitFor();
  assert.deepEqual(await flips(), Array.from({ length: 20 }, (_, n) => `o${111 + n}`));

  await page.locator("[data-flip=o130] a").click();
  assert.equal(await verdictOf(page), "verified");
  await page.goBack();
  await page.getByText("101 to 120 of 120").waitFor();
  assert.equal(await editor.inputValue(), edited);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download as CSV" }).click()]);
  const csv = site.run("backtest", site.write("edited.yaml", edited), "--domain", "shop", "--csv").stdout;
  assert.equal(csv.trimEnd().split("\r\n").length, 131);
  assert.equal(readFileSync(await download.path(), "utf8"), csv);

  await page.getByLabel("From", { exact: true }).fill("2026-03-06");
  await page.getByText("11 of 11 decisions").waitFor();
  assert.equal((await flips())[0], "o120");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Your token").waitFor();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /amount/);
});
