// docs/tutorial.md, run as printed but for its port.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { Site } from "../harness/lineage.ts";
import { blocksOf, shell } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";

const open = usePages();

test("a lender goes from an empty folder to a won appeal", async (t) => {
  const site = new Site(null);
  delete site.env.LINEAGE_DATA;
  const saved = (name: string) => JSON.parse(readFileSync(join(site.folder, name), "utf8"));
  const address = `127.0.0.1:${freePort()}`;
  const [serve, decide, link, review, check] = blocksOf("docs/tutorial.md", "sh").map((block) =>
    block.replace("lineage serve &", `lineage serve --listen ${address} >/dev/null 2>&1 & echo $! > pid`).replace("127.0.0.1:7644", address),
  );
  site.write("bank.yaml", blocksOf("docs/tutorial.md", "yaml")[0]);
  t.after(() => process.kill(saved("pid")));
  shell(site, `${serve}${decide}${link}declare -p BANK DECISION UNDERWRITER > variables`);
  const { status, recourse } = saved("answer.json");
  assert.deepEqual([status, recourse.changes], ["rejected", [{ param: "amount", value: 9000 }]]);

  const page = await open(PHONE);
  await page.goto(saved("link.json").url);
  assert.equal(await verdictOf(page), "verified");
  assert.match(await page.locator("main").innerText(), /We lend up to five months of income.*€9,000/s);
  await page.getByRole("button", { name: "Ask a person to review this" }).click();
  await page.locator("textarea").fill("I have a new contract.");
  await page.getByRole("button", { name: "Send for review" }).click();
  await page.locator("[data-now=underReview]").waitFor();

  assert.match(shell(site, `source variables\n${review}${check}`), /Replayed +holds/);
  await page.locator("[data-now=overturned]").waitFor();
});
