// The first steps, as the README and `init` print them.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { visit } from "../harness/app.ts";
import { PHONE, usePages } from "../harness/browser.ts";
import { assertCovers } from "../harness/covers.ts";
import { type Json, ROOT, Site } from "../harness/lineage.ts";
import { addressedTo, documented, shell, shellEnv } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";
import { decisions, opened } from "./support.ts";

const newPage = usePages();
const REASON = "The order was delivered more than 30 days ago.";

async function assertExplains(url: string): Promise<void> {
  const page = await newPage(PHONE);
  assert.equal(await visit(page, url), "verified");
  await page.getByText(REASON).first().waitFor();
}

test("the four steps run as printed, on a free port, and the link opens verified", async (t) => {
  const [site, address] = [new Site(), `127.0.0.1:${freePort()}`];
  const steps = documented("README.md", "# 1. ").replaceAll("127.0.0.1:7644", address).replace("serve &", `serve --listen ${address} &`);
  const script = `trap 'kill $!' EXIT\n${steps}\necho; read -r _`;
  const bash = spawn("bash", ["-ec", script], { cwd: site.folder, env: shellEnv(site) });
  t.after(() => bash.stdin.end());
  let url: string | undefined;
  for await (const line of createInterface(bash.stdout)) if ((url = /"url":"([^"]+)"/.exec(line)?.[1]) || line.includes('"error"')) break;
  await assertExplains(url ?? assert.fail("no link was printed"));
});

test("what init prints can be pasted, and it never replaces a domain", async () => {
  const site = new Site();
  const printed = site.ok("init", "shop");
  assert.ok(printed.includes(site.key()));
  const asReviewer = `curl http://127.0.0.1:7644/api/agent/shop/decisions -H "Authorization: Bearer $LINEAGE_REVIEWER_TOKEN"`;
  const answers = shell(site, addressedTo(await site.serve(), `${printed}\n${asReviewer}`));
  assert.match(answers, /"receipt".*"url".*"daysSinceDelivery":41/s);
  assert.match(site.run("init", "shop").stderr, /shop exists/);
  assert.match(site.run("init", "My Shop").stderr, /cannot name a domain.*a-z/);
});

test("the Python example records once, however often it runs", async () => {
  const { site, app } = opened("shop");
  const env = { ...shellEnv(site), LINEAGE_ADDR: (await site.serve()).url, LINEAGE_TOKEN: app };
  const run = (): Json => JSON.parse(spawnSync("python3", [join(ROOT, "examples/record.py")], { env }).stdout.toString());
  const [{ receipt }, { url }] = [run(), run()];
  assertCovers(decisions(site, "shop"), [{ status: "rejected", record: receipt.record }]);
  await assertExplains(url);
});
