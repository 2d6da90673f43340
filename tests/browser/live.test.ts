// The app's Row and Decision pages follow the log.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { test } from "node:test";
import { usePages, verdictOf } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";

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
