// The workbench in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { needsVectors, Site } from "../harness/lineage.ts";
import { object } from "../world/commits.ts";
import { decoded, incidentCommits, Log } from "../world/setup.ts";

const open = usePages();
const heading = (page: Page): Promise<string> => page.locator("h1").innerText();

async function walkFrom(page: Page, text: string): Promise<void> {
  await page.getByLabel("Walk from").fill(text);
  await page.keyboard.press("Enter");
}

test("from the demo's Home, one click says why CI failed, and a form logs a contradiction", async () => {
  const site = new Site();
  const [server, page] = [await site.demo(), await open(PHONE)];
  await page.goto(server.url);
  await page.getByRole("link", { name: "Why did CI fail?" }).click();
  await page.getByRole("heading", { name: "The chain" }).waitFor();
  assert.deepEqual([await verdictOf(page), await heading(page)], ["verified", "Why did CI fail?"]);
  assert.equal(await page.locator("[data-outside]").getAttribute("data-outside"), "UNVERIFIED");
  await assertFits(page);

  await page.getByText("Log a check of your own").click();
  await page.getByLabel("check it against").fill("the CI log");
  await page.getByLabel("What did you find?").fill("<i>a timeout</i>");
  await page.getByLabel("It contradicts the answer").check();
  await page.getByLabel("token").fill("0".repeat(64));
  await page.getByRole("button", { name: "Log this check" }).click();
  await page.getByText("the token is not known").waitFor();
  await assertAccessible(page);
  await page.getByLabel("token").fill(site.ok("token", "new", "--admin"));
  await page.getByRole("button", { name: "Log this check" }).click();
  assert.match(await page.locator("[data-outside=CONTRADICTED] li").innerText(), /against the CI log.*<i>a timeout<\/i>/);

  await walkFrom(page, "deals/e19");
  await page.getByRole("link", { name: "Open the decision" }).waitFor();
  assert.equal(await verdictOf(page), "verified");
  assert.match(await page.locator(".answer").innerText(), /exceed the price/);
});

test("each of World's four incidents is answered two clicks from Home", needsVectors, async () => {
  const [{ server }, page] = [await (await Log.start()).commit(...incidentCommits()), await open()];
  for (const body of incidentCommits()) {
    const { question, answer, sources } = decoded(JSON.parse(body).objects[0].payload);
    await page.goto(server.url);
    await page.getByRole("link", { name: "Workbench", exact: true }).click();
    await page.getByRole("link", { name: question.slice(0, 60) }).click();
    assert.deepEqual([await verdictOf(page), await heading(page)], ["verified", question]);
    assert.equal(await page.locator(".answer").innerText(), answer);
    assert.equal(await page.locator("[data-link=evidence][data-tone=good]").count(), sources.length);
  }
});

test("World's query forms and a pasted result open the walk, and the graph grows both ways", async () => {
  const [log, page] = [await Log.start([]), await open()];
  const { commit, output, refs } = log.chain.call("a.txt");
  await log.commit(commit);
  await page.goto(`${log.server.url}/workbench?from=0&entry=0`);
  assert.equal(await verdictOf(page), "unchecked");
  assert.doesNotMatch(await page.locator("main").innerText(), /a\.txt/);
  for (const query of [`world=${commit.nextWorld.ref}`, "from=0&entry=0", `object=${refs.effect}&payload=1`]) {
    await page.goto(`${log.server.url}/workbench?${query}#token=${log.admin}`);
    assert.equal(await verdictOf(page), "verified", query);
  }
  assert.match(await page.locator("[data-link=effect] pre").innerText(), /"budgetAfter": 19/);

  await page.locator(".references").getByRole("link", { name: "effect-request/v1" }).waitFor();
  await page.locator(".referrers").getByRole("button", { name: "Expand invocation-record/v2" }).click();
  await page.locator(".referrers li li").getByRole("link", { name: "Entry 0" }).click();
  await page.locator(".references").getByRole("button", { name: "Expand invocation-record/v2" }).click();
  await page.locator(".references li li").getByRole("link", { name: "effect-plan/v1" }).waitFor();
  await assertAccessible(page);

  await walkFrom(page, output);
  await page.locator("[data-link='your result'][data-tone=good]").waitFor();
  await walkFrom(page, JSON.stringify({ ...JSON.parse(output), content: "x".repeat(5000) }));
  await page.locator("[data-link='your result'][data-tone=bad]").waitFor();
  await walkFrom(page, "sha256:12");
  await page.getByText("must hold 64 lower-case hex digits").waitFor();
});

test("a payload is text and is paged, and altered bytes fail with no answer shown", async () => {
  const [log, page] = [await Log.start(), await open()];
  const markup = object("markup", `<img src=x onerror="document.title='run'">${"é".repeat(20_000)}END`);
  await log.commit(log.chain.incident("markup", [markup]));
  await page.goto(`${log.server.url}/workbench?object=${markup.hash}&payload=1`);
  const [bytes, button] = [page.locator("pre"), (name: string) => page.getByRole("button", { name, exact: true })];
  assert.match(await bytes.innerText(), /^<img src=x.*é$/);
  await button("Next").click();
  await button("Next").click();
  await bytes.getByText(/éEND$/).waitFor();
  await button("Hex").click();
  await bytes.getByText(/^00000000 +3c69 6d67/).waitFor();
  assert.equal(await page.locator("main img").count(), 0);

  await page.route(/\/v1\/objects\//, (route) =>
    route.request().url().includes(markup.hash) ? route.fulfill({ json: { ...markup, payload: "e30=" } }) : route.continue(),
  );
  await page.reload();
  assert.equal(await verdictOf(page), "failed");
  assert.doesNotMatch(await page.locator("main").innerText(), /Because of markup/);
  await page.route(/\/tlog\//, (route) => route.abort());
  await page.reload();
  assert.equal(await verdictOf(page), "unchecked");
});

test("a check stays with its entry, outlasts a reload and a lost reply, and is logged once", async () => {
  const [log, page] = [await Log.start([]), await open()];
  const { commit, output } = log.chain.call("a.txt");
  await log.commit(commit);
  const send = () => page.getByRole("button", { name: "Log this check" }).click();
  async function fill(finding: string, result: string): Promise<void> {
    await page.getByText("Log a check of your own").click();
    await page.getByLabel("check it against").fill("the disk");
    await page.getByLabel("What did you find?").fill(finding);
    await page.getByLabel(result).check();
  }

  await page.goto(`${log.server.url}/workbench?q=head#token=${log.admin}`);
  const title = (await verdictOf(page), await heading(page));
  await fill("the same bytes", "It confirms");
  await page.reload();
  assert.equal(await page.getByLabel("What did you find?").inputValue(), "the same bytes");
  await page.route("**/v1/confirmations", async (route) => (await route.fetch(), route.abort()), { times: 1 });
  await send();
  await page.getByText("may or may not be in the log").waitFor();
  await send();
  await page.getByText("Your check is in the log, as entry 1.").waitFor();
  assert.deepEqual([await heading(page), await page.locator("[data-outside=CONFIRMED] li").count(), await log.server.size()], [title, 1, 2]);

  await walkFrom(page, "1");
  await page.getByText("Found: the same bytes").waitFor();
  await walkFrom(page, output.replace("{", `{${" ".repeat(2000)}`));
  await page.locator("[data-link='your result']").waitFor();
  await fill("other bytes", "It contradicts");
  await send();
  await page.locator("[data-outside=CONTRADICTED]").waitFor();
  await page.reload();
  await page.locator("[data-link='your result']").waitFor();

  await walkFrom(page, await page.locator("[data-link=checkpoint] .hash").innerText());
  await page.waitForURL(/q=0$/);
  await walkFrom(page, "2");
  await page.getByRole("link", { name: "Open what was checked" }).click();
  await page.getByRole("heading", { name: title }).waitFor();
});
