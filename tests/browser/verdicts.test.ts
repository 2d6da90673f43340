// What the verdict says when the server is dishonest, absent or replaced.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { before, describe, test } from "node:test";
import type { Page } from "playwright-core";
import { intercept, requestsOf, visit } from "../harness/app.ts";
import { assertAccessible, usePages, verdictOf } from "../harness/browser.ts";
import { type Bundle, type Part, partsOf, readBundle, Tag, withhold } from "../harness/bundle.ts";
import { type Server, Site } from "../harness/lineage.ts";

const open = usePages();
const ROW = "/d/deals/Deal/deal_42";
const SEALED = "/api/sealed/deals?entity=Deal&id=deal_42";
/** Entry 0 is the domain, so decision eN is entry N. */
const E5 = 5;

const verdictText = (page: Page): Promise<string> => page.locator("[data-verdict] summary").innerText();
/** A customer's verdict says this once it is opened. */
async function openedText(page: Page): Promise<string> {
  await page.locator("[data-verdict=verified] summary").click();
  return page.locator("[data-verdict] details > p").first().innerText();
}

/** The failure is named, and nothing of the records is shown. */
async function assertFails(page: Page, url: string, named: RegExp): Promise<void> {
  assert.equal(await visit(page, url), "failed");
  assert.match(await verdictText(page), named);
  assert.equal(await page.locator("[data-effect], [data-state]").count(), 0);
}

describe("a dishonest server", () => {
  let site: Site, server: Server, token: string, link: string;
  const price = (bundle: Bundle): Part => {
    const part = partsOf(bundle, E5).find(({ tag, name }) => tag === Tag.After && name === "amount");
    assert.ok(part?.value);
    return part;
  };
  const through = async (alter: (bundle: Bundle) => void): Promise<Page> => {
    const page = await open();
    await intercept(page, alter);
    return page;
  };
  const drop = (entry: number) => (bundle: Bundle) => {
    bundle.cover.items = bundle.cover.items.filter((item: number) => item !== entry);
    bundle.runs = bundle.runs.filter(({ start, items }) => start !== entry || items.length > 1);
  };

  before(async () => {
    site = new Site().tell("deals");
    token = site.token("deals", "customer", "user_x");
    server = await site.serve();
    link = `${server.url}${ROW}#token=${token}&key=${encodeURIComponent(site.key())}`;
  });

  test("a bundle that is only read and written again checks out", async () => {
    const page = await through(() => {});
    assert.equal(await visit(page, link), "verified");
    assert.match(await openedText(page), /13 records checked in this browser, as of entry 31.*Key given/);
  });

  test("a relay that asks for an earlier size gets a page of the entry that is proved", async () => {
    const { lineage } = (await server.get("/api/document/deals/decisions?entity=Deal&id=deal_42", token)).json;
    const [kept, hidden] = lineage.slice(-2).map(({ entryIndex }: { entryIndex: number }) => entryIndex);
    const page = await open();
    await page.route("**/api/sealed/deals?*", (route) => route.continue({ url: `${route.request().url()}&size=${hidden}` }));
    assert.equal(await visit(page, link), "verified");
    await page.getByText(`State as of entry ${kept}`).waitFor();
    assert.match(await openedText(page), new RegExp(`12 records checked in this browser, as of entry ${kept}\\.`));
  });

  test("an altered part", async () => {
    const page = await through((bundle) => {
      const part = price(bundle);
      part.value = Buffer.from(part.value ?? "").map((byte, at, all) => (at === all.length - 1 ? byte ^ 1 : byte)) as Buffer;
    });
    await assertFails(page, link, /Intact fails at entry 5/);
    await assertAccessible(page);
    await assertFails(page, link.replace(ROW, "/e/deals/e5"), /Intact fails at entry 5/);
  });

  test("a dropped record", async () => {
    await assertFails(await through(drop(11)), link, /No gaps fails at entry 11/);
  });

  test("a dropped last record, for a reader who holds its receipt", async () => {
    const last = (await server.get("/api/document/deals/decisions?effectId=e31", token)).json.lineage[0].record;
    assert.equal(await visit(await open(), `${link}&receipt=${last}`), "verified");
    await assertFails(await through(drop(31)), `${link}&receipt=${last}`, /No gaps fails.*you hold a receipt/);
  });

  test("a withheld part that is owed", async () => {
    await assertFails(await through((bundle) => withhold(price(bundle))), link, /Nothing owed fails at entry 5/);
  });

  test("a wrong key, which spoils no later visit", async () => {
    const page = await open();
    await assertFails(page, `${server.url}${ROW}#token=${token}&key=${new Site().tell("deals").key()}`, /Logged fails/);
    assert.equal(await visit(page, link), "verified");
  });

  test("a proof for another entry", async () => {
    const page = await through(({ runs }) => {
      const [one, other] = runs.filter(({ start, height }) => start > 0 && height === 0);
      one.proof = other.proof;
    });
    await assertFails(page, link, /Logged fails at entry \d+: its proof does not lead/);
  });

  test("another decision than the one asked for", async () => {
    const other = readBundle((await server.get("/api/sealed/deals?effectId=e18", token)).bytes);
    await assertFails(await through((bundle) => Object.assign(bundle, other)), link.replace(ROW, "/e/deals/e19"), /not the decision e19/);
  });

  test("an unreachable server reads unchecked, and can be tried again", async () => {
    const page = await open();
    await page.route("**/api/**", (route) => route.abort());
    assert.equal(await visit(page, link), "unchecked");
    assert.match(await verdictText(page), /could not be reached/);
    await assertAccessible(page);
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await page.locator("[data-verdict=verified]").waitFor();
  });

  test("a reply that is cut off reads unchecked", async () => {
    const [page, { bytes }] = [await open(), await server.get(SEALED, token)];
    await page.route("**/api/sealed/**", (route) => route.fulfill({ body: bytes.subarray(0, bytes.length >> 1) }));
    assert.equal(await visit(page, link), "unchecked");
    assert.match(await verdictText(page), /cut off/);
  });

  test("the fragment leaves the address bar, travels in no address, and outlasts a reload", async () => {
    const page = await open();
    assert.equal(await visit(page, link), "verified");
    assert.equal(page.url(), server.url + ROW);
    const requests = requestsOf(page);
    await page.reload();
    assert.equal(await verdictOf(page), "verified");
    assert.deepEqual(requests.filter((url) => url.includes(token) || !url.startsWith(server.url)), []);
  });

  test("with no token the page asks for one", async () => {
    const page = await open();
    assert.equal(await visit(page, server.url + ROW), "unchecked");
    await page.getByText("Sign in as staff").click();
    await page.getByLabel("Your token").fill(` ${token} `);
    await page.keyboard.press("Enter");
    assert.match(await openedText(page), /Key first seen/);
  });
});

test("a log that grows checks out, and one that forks fails", async () => {
  const [site, twin, page] = [new Site().tell("deals"), new Site(), await open()];
  const score = (id: string, value: number) => [
    { id, at: "2026-06-01T00:00:00Z", user: "sam", role: "support", intent: "score_deal", params: { deal: "deal_42", score: value } },
  ];
  const fragment = `#token=${site.token("deals", "auditor", "audrey")}`;
  cpSync(site.data, twin.data, { recursive: true });
  const server = await site.serve();
  const link = server.url + ROW + fragment;
  assert.equal(await visit(page, link), "verified");
  site.importLines("deals", score("a", 1));
  assert.equal(await visit(page, link), "verified");
  assert.match((await page.locator("[data-claim='Not rewritten']").textContent()) ?? "", /Holds.*extends the 32 entries/);

  await server.stop();
  await twin.importLines("deals", [...score("b", 2), ...score("c", 3)]).serve("--listen", new URL(server.url).host);
  await assertFails(page, link, /Not rewritten fails.*forked/);
  await assertFails(page, link, /Not rewritten fails.*forked/);
  await page.getByRole("button", { name: "Forget the earlier log" }).click();
  await page.locator("[data-verdict=verified]").waitFor();
});
