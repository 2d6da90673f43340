// The Audit page: a live log, evidence files, and a static export with no server behind it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { scores } from "../harness/small-bundles.ts";
import { type Host, serveFolder } from "../harness/static.ts";

const open = usePages();
let site: Site, server: Server, host: Host, auditor: string, customer: string, evidence: Buffer;

async function visit(url: string, options = {}): Promise<Page> {
  const page = await open(options);
  await page.goto(url);
  return page;
}

async function audit(page: Page, address?: string, token = ""): Promise<void> {
  if (address) await page.getByLabel("The log's address").fill(address);
  await page.getByLabel("A token").fill(token);
  await page.getByRole("button", { name: "Audit the log" }).click();
}

async function drop(page: Page, bytes: Uint8Array, target = page.locator("form")): Promise<void> {
  const dataTransfer = await page.evaluateHandle((content) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(content)], "deal.evidence"));
    return data;
  }, [...bytes]);
  await target.dispatchEvent("drop", { dataTransfer });
}

before(async () => {
  site = new Site().tell("deals");
  [auditor, customer] = [site.token("deals", "auditor", "audrey"), site.token("deals", "customer", "user_x")];
  site.ok("export", "full", "--role", "auditor");
  site.ok("export", "bare");
  site.ok("export", "app", "--app-only");
  host = await serveFolder(site.folder);
  server = await site.serve("--allow-origin", host.url);
  evidence = (await server.get("/api/document/deals/decisions?format=evidence&entity=Deal&id=42", customer)).bytes;
});
after(() => host.stop());

test("a whole domain is audited, and the saved report is the CLI's", async () => {
  const page = await visit(`${server.url}/audit#token=${auditor}&key=${site.key()}`);
  await audit(page);
  assert.equal(await verdictOf(page), "verified");
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save the report" }).click()]);
  const printed = site.ok("verify", server.url, "--token", auditor, "--key", site.key(), "--json");
  // The server dates its index as it answers.
  const undated = (report: string) =>
    JSON.parse(report.replaceAll(/as of 20[\d:T-]+Z/g, "as of then"), (name, value) => (["checkedAt", "asOf"].includes(name) ? typeof value : value));
  assert.deepEqual(undated(readFileSync(await saved.path(), "utf8")), undated(printed));
  assert.match(await page.locator(".scope").innerText(), /Checked on\s+\d+ \w+ 20\d\d.*Origin.*Key.*Checkpoint/s);
  await assertAccessible(page);
});

test("the headline says as of when nothing newer was left out, or that this was not checked", async () => {
  const page = await visit(`${server.url}/audit`);
  await drop(page, evidence);
  await page.getByText(/The records check out.*Nothing newer as of \d+ \w+ 20\d\d/).waitFor();
  await drop(page, (await server.get("/api/document/deals/decisions?format=evidence&entity=Deal&id=42&size=20", customer)).bytes);
  await page.getByText(/The records check out.*Not checked for newer records/).waitFor();
});

test("an audit can be cancelled, and claims nothing", async () => {
  const page = await visit(`${server.url}/audit#token=${auditor}`);
  await page.context().route(/\/range\?/, () => {});
  await audit(page);
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.locator("[data-verdict=unchecked]", { hasText: "Cancelled." }).waitFor();
});

test("another server is audited without the reader's own token, and under a wrong key it fails", async () => {
  const other = await new Site().tell("invest").serve("--allow-origin", server.url);
  const page = await visit(`${server.url}/audit#token=${auditor}`);
  await audit(page, other.url);
  // It would refuse a token that it does not know.
  await page.locator("[data-verdict=unchecked]", { hasText: "The log's tree checks out." }).waitFor();
  await page.getByLabel("Its key").fill(site.key());
  await page.locator("[data-verdict]").waitFor({ state: "detached" });
  await audit(page);
  await page.locator("[data-verdict=failed]").waitFor();
  assert.ok((await page.locator(".scope").innerText()).includes(site.key()));
});

test("the tree's phase shows its progress", async () => {
  const long = new Site().tell("deals").importLines("deals", scores(300));
  const other = await long.serve("--allow-origin", server.url);
  const page = await visit(`${server.url}/audit`);
  await page.context().route(/entries\/001/, () => {});
  await audit(page, other.url);
  await page.getByText("The tree: 256 of 332 entries checked…").waitFor();
});

test("the app alone opens a server's log and a link to a row", async () => {
  const page = await visit(`${host.url}/app/`);
  await audit(page, server.url, auditor);
  assert.equal(await verdictOf(page), "verified");
  await audit(page, `${server.url}/d/deals/Deal/42#token=${customer}&key=${site.key()}`);
  await page.locator("[data-effect=e7]").waitFor();
  assert.equal(await verdictOf(page), "verified");
});

test("an earlier file dropped on its field is compared with the log, and is never passed over for a link to a row", async () => {
  const other = await new Site().tell("deals").serve();
  const page = await visit(`${host.url}/app/`);
  await page.getByText("Compare with what was seen before").click();
  await drop(page, (await other.get("/tlog/checkpoint")).bytes, page.getByLabel("An earlier evidence file"));
  assert.match(await page.getByLabel("An earlier evidence file").inputValue(), /deal\.evidence$/);
  await audit(page, server.url, auditor);
  await page.locator("[data-verdict=failed]", { hasText: "not the log that was seen before" }).waitFor();
  await audit(page, `${server.url}/d/deals/Deal/42#token=${customer}`);
  await page.locator("[data-verdict=unchecked]", { hasText: "give the log's own address" }).waitFor();
});

test("nothing in a pasted address is passed over", async () => {
  const page = await visit(`${server.url}/audit#token=${auditor}&key=${site.key()}`);
  const receipt = `sha256:${"ab".repeat(32)}`;
  for (const [rest, hasText] of [
    [`/e/deals/e7#key=${new Site().tell("deals").key()}`, "another key"],
    [`/#receipt=${receipt}`, "`receipt`"],
    ["/?as=customer", "`as`"],
    ["/d/deals/Deal/42?view=customer", "`view`"],
    ["/d/deals/Deal/42?as=customer&viewer=nobody", "Nothing to show"],
  ]) {
    await audit(page, server.url + rest);
    await page.locator("[data-verdict=unchecked]", { hasText }).waitFor();
  }
  await page.goto(`${server.url}/workbench?q=deals/e7#receipt=${receipt}`);
  await page.getByText("does not check the link's receipt").waitFor();
});

test("a whole domain's file is read a page at a time, with what was reversed or erased long after, and with its server stopped", async () => {
  const undo = { id: "undo", at: "2026-06-02T09:00:00Z", user: "sam", role: "support", reverse: "s0", reason: "A slip" };
  const long = new Site().tell("deals").importLines("deals", [...scores(300), undo]);
  long.ok("erase", "--domain", "deals", "--effect-id", "e19", "--reason", "Asked");
  long.ok("key", "next", "next.key");
  long.ok("key", "rotate", "next.key");
  const own = await long.serve();
  const { bytes } = await own.get("/api/document/deals/decisions?format=evidence", long.token("deals", "auditor", "audrey"));
  const file = long.write("deals.evidence", bytes);
  const page = await open(PHONE);
  const loaded = page.waitForEvent("requestfinished", (request) => request.url().endsWith("/worker_bg.wasm"));
  await page.goto(`${own.url}/audit`);
  await loaded;
  await page.waitForLoadState("networkidle");
  await own.stop("SIGKILL");
  for (const _ of ["first", "again"]) {
    await page.getByLabel("drop an evidence file").setInputFiles(file);
    await page.locator("li[data-effect=undo]").waitFor();
    assert.deepEqual([await verdictOf(page), await page.locator(".timeline > li").count()], ["verified", 25]);
    await page.getByRole("button", { name: "Older decisions" }).click();
    await page.locator("li[data-effect=s275]").waitFor();
  }
  const find = async (text: string) => (await page.getByRole("searchbox").fill(text), page.keyboard.press("Enter"));
  await find("s0");
  await page.locator("li[data-effect=s0][data-status=reversed]").waitFor();
  await find("e19");
  await page.locator("[data-effect=e19] .disclosure > summary").click();
  assert.match(await page.locator("[data-effect=e19] .details").innerText(), /Complaint\s+erased/i);
  await assertFits(page);
  await assertAccessible(page);
  await find("Task 1");
  await page.locator("li[data-effect=e1]").waitFor();
  await find("nobody");
  await page.getByText("No decision of this file matches.").waitFor();
});

test("rules that were edited in the database fail Intact at their entry", async () => {
  const edited = new Site().tell("deals");
  edited.sql("UPDATE entries SET body = CAST(replace(body, 'amount <= 500', 'amount <= 900') AS BLOB) WHERE entry = 0");
  const page = await visit(`${(await edited.serve()).url}/audit`);
  await audit(page);
  await page.locator("[data-verdict=failed]", { hasText: "Intact fails at entry 0" }).waitFor();
  assert.match(await page.locator(".scope").innerText(), /Origin.*Checkpoint/s);
});

test("an export that is opened from disk says how to open it", async () => {
  const page = await visit(`file://${site.folder}/full/index.html`);
  await page.locator("[data-verdict=unchecked]", { hasText: "python3 -m http.server" }).waitFor();
});

test("an export's decisions are not read from another file than the one that was checked", async () => {
  const page = await visit(`${host.url}/full/`);
  await page.locator("li[data-effect=e29]").waitFor();
  await page.context().route(/deals\.evidence$/, (route) => route.fulfill({ body: evidence }));
  await page.getByRole("button", { name: "Older decisions" }).click();
  await page.getByText("the file has changed since it was checked").waitFor();
});

test("with the server stopped, an export verifies under a path, and one with no role claims only its tree", async () => {
  await server.stop("SIGKILL");
  assert.equal(await verdictOf(await visit(`${host.url}/full/`)), "verified");
  const bare = await visit(`${host.url}/bare/index.html`);
  await bare.locator("[data-verdict=unchecked]", { hasText: "The log's tree checks out." }).waitFor();
});

test("a dropped file is checked and drawn; an altered or a cut-off one says so and is not drawn", async () => {
  const page = await visit(`${host.url}/app/`, PHONE);
  await drop(page, evidence);
  await page.locator("[data-effect=e7]").waitFor();
  assert.equal(await verdictOf(page), "verified");
  await assertFits(page);
  await drop(page, evidence.map((byte, at) => (at === 4000 ? byte ^ 1 : byte)));
  await page.locator("[data-verdict=failed]", { hasText: "was altered" }).waitFor();
  assert.equal(await page.locator("[data-effect]").count(), 0);
  await page.getByLabel("drop an evidence file").setInputFiles(site.write("cut", evidence.subarray(0, 4000)));
  await page.locator("[data-verdict=unchecked]", { hasText: "is cut off" }).waitFor();
});
