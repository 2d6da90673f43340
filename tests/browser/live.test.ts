// The app's Row and Decision pages follow the log.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { usePages, verdictOf } from "../harness/browser.ts";
import { Gateway } from "../harness/gateway.ts";
import { Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
const line = (id: string, more: object) => ({ id, at: "2026-06-01T09:00:00Z", user: "sam", role: "support", ...more });
const score = (id: string) => line(id, { intent: "score_deal", params: { deal: "deal_42", score: 5 } });

test("a row gains a decision, and a decision shows its reversal", async () => {
  const site = new Site().tell("deals").importLines("deals", [score("first")]);
  const [server, token] = [await site.serve(), site.token("deals", "support", "sam")];
  const [row, decision] = [await open(), await open()];
  await row.goto(`${server.url}/d/deals/Deal/42#token=${token}`);
  await decision.goto(`${server.url}/e/deals/first#token=${token}`);
  assert.deepEqual([await verdictOf(row), await verdictOf(decision)], ["verified", "verified"]);
  site.importLines("deals", [score("second"), line("undo", { reverse: "first", reason: "A slip" })]);
  await row.locator("[data-effect=second]").waitFor();
  await decision.locator("[data-effect=first][data-status=reversed]").waitFor();
  assert.deepEqual([await verdictOf(row), await verdictOf(decision)], ["verified", "verified"]);
});

test("a page outlasts a restart, and fails when another history comes back under the same key", async (t) => {
  if (process.env.LINEAGE_TEST_ENGINE === "postgres") return t.skip("it copies a data folder");
  const [site, fork] = [new Site().tell("deals"), new Site()];
  const token = site.token("deals", "support", "sam");
  cpSync(site.data, fork.data, { recursive: true });
  fork.importLines("deals", [score("a"), score("b")]);
  let server = await site.serve();
  const [page, address] = [await open(), new URL(server.url).host];
  await page.goto(`${server.url}/d/deals/Deal/42#token=${token}`);
  assert.equal(await verdictOf(page), "verified");
  await server.stop("SIGKILL");
  server = await site.importLines("deals", [score("meanwhile")]).serve("--listen", address);
  await page.locator("[data-effect=meanwhile]").waitFor();
  await server.stop("SIGKILL");
  await fork.serve("--listen", address);
  await page.locator("[data-verdict=failed]", { hasText: "Not rewritten fails" }).waitFor();
  assert.equal(await page.locator(".timeline").count(), 0);
});

test("an erasure reaches an open decision, and a row that it does not change", async () => {
  const site = new Site().tell("deals");
  const [server, token] = [await site.serve(), site.token("deals", "customer", "user_x")];
  const pages = [await open(), await open()];
  for (const [at, path] of ["/e/deals/e19", "/d/deals/Deal/42"].entries()) {
    await pages[at].goto(`${server.url}${path}#token=${token}`);
    await pages[at].locator(at === 0 ? ".disclosure > summary" : "[data-effect=e19] .disclosure > summary").last().click();
    await pages[at].getByText("The search is broken too").first().waitFor();
  }
  site.ok("erase", "--domain", "deals", "--effect-id", "e19", "--reason", "Asked");
  for (const page of pages) {
    await until(async () => !(await page.content()).includes("The search is broken too"));
    assert.equal(await verdictOf(page), "verified");
    await page.close();
  }
});

/** Runs the page's clock fast, so that its waits and timeouts pass, until `shown` is there. */
function hurry(page: Page, shown: string): Promise<number> {
  return until(async () => (await page.locator(shown).count()) || (await page.clock.fastForward(4_000), await sleep(100), 0));
}

test("a page says when it is cut off, by silence or by a gateway, and catches up afterwards", async () => {
  const site = new Site().tell("deals");
  const [gateway, token] = [await Gateway.before(await site.serve()), site.token("deals", "support", "sam")];
  const page = await open();
  await page.clock.install();
  await page.goto(`${gateway.url}/d/deals/Deal/42#token=${token}`);
  assert.equal(await verdictOf(page), "verified");
  for (const weather of ["silent", "not-found", "sign-in-page"] as const) {
    gateway.set(weather);
    site.importLines("deals", [score(weather)]);
    await hurry(page, ".cut-off:has-text('Not connected')");
    assert.equal(await page.locator("[data-effect=e7]").count(), 1, "what was checked stays");
    gateway.set("clear");
    await hurry(page, `[data-effect=${weather}]`);
    assert.equal(await page.getByText("Not connected").count(), 0);
  }
  await page.close();
});

test("a page that could not load does so by itself: after silence, a gateway's 404, or once its row is made", async () => {
  const site = new Site().tell("deals");
  const [gateway, token] = [await Gateway.before(await site.serve()), site.token("deals", "customer", "user_x")];
  const page = await open();
  await page.clock.install();
  for (const weather of ["silent", "not-found"] as const) {
    gateway.set(weather);
    await page.goto("about:blank");
    await page.goto(`${gateway.url}/d/deals/Task/later#token=${token}`);
    await hurry(page, "[data-verdict=unchecked]:has-text('could not be reached')");
  }
  gateway.set("clear");
  await hurry(page, "[data-verdict=unchecked]:has-text('Nothing to show')");
  site.importLines("deals", [line("made", { user: "user_x", role: "customer", intent: "publish_task", params: { taskId: "later", title: "T", budget: 1 } })]);
  await hurry(page, "[data-effect=made]");
  await page.close();
});
