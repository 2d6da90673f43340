// The app asks for only the domain versions that a page needs, and gets more when it needs more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { flipsOf, intercept, visit } from "../harness/app.ts";
import { usePages } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";
import { NOTES } from "../operations/heavy.ts";

const open = usePages();
const line = (id: string, intent: string, params: object) => ({ id, at: "2026-01-05T09:00:00Z", user: "ann", role: "user", intent, params });

test("a page is verified without the versions that no record of its names, and a what-if fetches the rest", async () => {
  const site = new Site();
  const add = (title: string) => site.addDomain(`${NOTES}\ntitle: ${title}`);
  add("Never used");
  add("Of the first record").importLines("notes", [line("opened", "open", { name: "f" })]);
  add("Of another row").importLines("notes", [line("other", "open", { name: "g" })]);
  add("Newest").importLines("notes", Array.from({ length: 101 }, (_, at) => line(`visit-${at}`, "visit", { folder: "f" })));
  const [server, token, page] = [await site.serve(), site.token("notes", "user", "ann"), await open()];
  const sent = new Set<number>();
  await intercept(page, (bundle) => bundle.runs.forEach((run) => sent.add(run.start)));

  assert.equal(await visit(page, `${server.url}/e/notes/opened#token=${token}`), "verified");
  assert.deepEqual([0, 1, 3, 5].filter((entry) => sent.has(entry)), [1, 5]);

  // The row's first record is on its second page, under an older version.
  await page.unrouteAll({ behavior: "ignoreErrors" });
  assert.equal(await visit(page, `${server.url}/d/notes/Folder/f?without=opened&mode=replay#token=${token}`), "verified");
  await page.locator("[data-answer=replay]").waitFor();
  assert.ok((await flipsOf(page)).some((flip) => flip.effectId === "visit-0" && flip.to === "rejected"));
});
