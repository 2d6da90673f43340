// A case from question to corrected approval, between a customer on a phone and two reviewers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { applies, daysAgo, Lender, opens } from "../harness/lender.ts";
import { Site } from "../harness/lineage.ts";

const newPage = usePages();
const PAYSLIP = Buffer.from("<script>document.title = 'ran'</script>");

const press = (page: Page, name: string | RegExp): Promise<void> => page.getByRole("button", { name }).click();
const openTool = (page: Page, name: string): Promise<void> => page.locator(`[data-tool=${name}] > summary`).click();

async function assertSound(page: Page, name: string, verdict = "verified"): Promise<void> {
  assert.equal(await verdictOf(page), verdict);
  await assertAccessible(page);
  await assertFits(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/cases-${name}.png`, fullPage: true });
}

test("a reviewer asks, the customer answers with a file, and a second reviewer confirms the correction", async () => {
  const lender = await new Lender("secondReviewer: true").serve();
  const [rita, ann, rolf] = [await newPage(), await newPage({ ...PHONE, locale: "de-DE" }), await newPage(PHONE)];
  await rita.goto(`${lender.server.url}/reviews#token=${lender.token("rita")}`);
  await rita.locator("[data-assigned=nobody]").getByRole("link", { name: "Review this" }).click();
  await press(rita, "Claim this case");
  await rita.getByText("You have this case.").waitFor();
  await openTool(rita, "message");
  await rita.getByLabel("Your message").fill("Please send your credit report.");
  await press(rita, "Send the message");
  await rita.getByText("You wrote a message.").waitFor();

  await ann.goto((await lender.does("al", "links", { role: "customer", user: "ann", effectId: "unscored" })).url);
  await ann.getByText("Please send your credit report.").waitFor();
  await ann.locator("textarea").fill("Hier ist er.");
  await ann.reload();
  assert.equal(await ann.locator("textarea").inputValue(), "Hier ist er.");
  await ann.locator("[type=file]").setInputFiles([{ name: "big.jpg", mimeType: "image/jpeg", buffer: Buffer.alloc((2 << 20) + 1) }, { name: "report.html", mimeType: "text/html", buffer: PAYSLIP }]);
  await ann.getByRole("button", { name: /report.html.? entfernen/ }).waitFor();
  assert.match(await ann.locator("[data-form=message] .problem").innerText(), /big.jpg.? wurde nicht angehängt/);
  await assertSound(ann, "replying");
  await press(ann, "Nachricht senden");
  await ann.getByText("Sie haben eine Nachricht geschrieben.").waitFor();
  assert.doesNotMatch(await ann.locator("main").innerText(), /rita/);

  // Her page follows the case by itself. A file that is not the logged one is not saved.
  await rita.route("**/attachments/**", (route) => route.fulfill({ body: "another file" }), { times: 1 });
  await press(rita, /Save .?report.html/);
  await rita.getByText("not the file that was logged").waitFor();
  const [download] = await Promise.all([rita.waitForEvent("download"), press(rita, /Save .?report.html/)]);
  assert.deepEqual(readFileSync(await download.path()), PAYSLIP);
  await openTool(rita, "correct");
  await rita.getByLabel("Why you correct it").fill("Your report gives the score.");
  await rita.getByLabel("Credit score").fill("590");
  await press(rita, "Preview the correction");
  await rita.locator(".ask-once").getByText(/will still be refused/).waitFor();
  await rita.getByLabel("Credit score").fill("690");
  assert.equal(await rita.locator(".ask-once").count(), 0);
  await press(rita, "Preview the correction");
  await rita.locator(".ask-once").getByText("the request will pass").waitFor();
  await assertSound(rita, "correcting");
  await press(rita, "Yes, pass it on");
  await rita.getByText("a second reviewer must settle it").waitFor();

  await lender.does("bob", "appeal", { effectId: "low", statement: "That is not my score." });
  await lender.does("rita", "assign", { effectId: "low", to: "rolf", note: "He rang twice." });
  await rolf.goto(`${lender.server.url}/reviews#token=${lender.token("rolf")}`);
  await rolf.locator("[data-assigned=me] [data-effect=low]").waitFor();
  // Which cases a list holds is the server's word.
  await assertSound(rolf, "queue", "unchecked");
  await rolf.locator("[data-assigned=nobody]").getByRole("link", { name: "Review this" }).click();
  await rolf.getByText("the request will pass").waitFor();
  await rolf.getByLabel("Your reason").fill("I checked the report too.");
  await press(rolf, "Confirm the request");
  await assertSound(rolf, "confirming");
  await press(rolf, "Yes, confirm it");

  await ann.locator("[data-review=settled]").getByText(/690/).waitFor();
  assert.equal(await ann.locator("textarea").count(), 0);
  await assertSound(ann, "approved");
  lender.assertSound();
});

test("an appeal is lodged for a customer, and a refusal is overturned with none", async () => {
  const [lender, page] = [await new Lender().serve(), await newPage()];
  await page.goto(`${lender.server.url}/e/lender/low#token=${lender.token("mia")}`);
  await openTool(page, "lodge");
  await page.getByLabel("What they told you").fill("He rang.");
  await press(page, "Lodge the appeal");
  await press(page, "Yes, lodge it");
  await page.getByText("another reviewer must settle it").waitFor();
  assert.equal((await lender.item("bob", "low")).review.appeals[0].statement, "He rang.");

  await page.goto(`${lender.server.url}/e/lender/large`);
  await openTool(page, "overturn");
  await page.getByLabel("Why you overturn it").fill("A good customer.");
  await press(page, "See what overturning would do");
  await page.getByText(/Waived: .*We lend at most/).waitFor();
  await assertSound(page, "overturning");
  await press(page, "Yes, overturn it");
  await page.getByText("it is now confirmed").waitFor();
});

test("Reverse shows what would fall, and logs nothing until it is agreed to", async () => {
  const site = new Site().addDomain(readFileSync(new URL("../scenarios/lender.yaml", import.meta.url), "utf8"));
  const [server, page, ann] = [await site.serve(), await newPage(), site.token("lender", "customer", "ann")];
  const exec = async (intent: string, params: object): Promise<string> => (await server.post(`/api/agent/lender/exec/${intent}`, ann, { params })).json.effectId;
  const [opened, lent] = [await exec("open", { id: "a", name: "Ann" }), await exec("apply", { account: "a", amount: 10, score: 700 })];
  await page.goto(`${server.url}/e/lender/${opened}#token=${site.token("lender", "reviewer", "rita")}`);
  await openTool(page, "reverse");
  await page.getByLabel("Why you reverse it").fill("It was opened by mistake.");
  const before = await server.size();
  await press(page, "See what would fall");
  await page.locator(`.ask-once [data-fallen=${lent}]`).waitFor();
  assert.equal(await server.size(), before);
  await assertSound(page, "reversing");
  await press(page, "Yes, reverse it");
  await page.getByText("The decision was reversed.").first().waitFor();
  assert.equal(await page.locator("[data-tool=reverse]").count(), 0);
});

/** The next request to `route` is logged, and its answer is lost. */
async function loseAnswer(page: Page, route: string): Promise<void> {
  await page.route(`**/api/agent/lender/${route}?*`, (sent) => sent.fetch().then(() => sent.abort()), { times: 1 });
}

test("a lost answer or a reload leaves the customer's page true, and the Person page has the file", async () => {
  const [lender, page] = [await new Lender().serve(), await newPage(PHONE)];
  await page.goto((await lender.does("al", "links", { role: "customer", user: "bob", effectId: "low" })).url);
  const firstEnd = await page.getByText("This link works until").innerText();
  await page.locator(".asking button").click();
  await page.locator("textarea").fill("That is not my score.");
  await loseAnswer(page, "appeal");
  await page.locator(".asking .primary").click();
  await page.getByText("This link works until").filter({ hasNotText: firstEnd }).filter({ hasNotText: "may come later" }).waitFor();

  const [box, file] = [page.locator("[data-form=message] textarea"), { name: "report.txt", mimeType: "text/plain", buffer: PAYSLIP }];
  const [chosen, lost] = [page.getByRole("button", { name: /Remove .?report.txt/ }), page.getByText(/report.txt.? is no longer attached/)];
  await box.fill("Here it is.");
  await page.locator("[type=file]").setInputFiles(file);
  await chosen.waitFor();
  await page.reload();
  await lost.waitFor();
  await assertSound(page, "file-lost");
  await page.locator("[type=file]").setInputFiles(file);
  await chosen.waitFor();
  assert.equal(await lost.count(), 0);
  await loseAnswer(page, "message");
  await press(page, "Send the message");
  await page.getByText("You wrote a message.").waitFor();
  assert.deepEqual([await box.inputValue(), await chosen.count(), await lost.count()], ["", 0, 0]);
  // The same words, typed anew, are another message.
  await box.fill("Here it is.");
  await lender.does("rita", "message", { effectId: "low", text: "Thank you." });
  await page.getByText("Thank you.").waitFor();
  assert.equal(await box.inputValue(), "Here it is.");
  assert.match((await page.locator("[data-verdict]").textContent()) ?? "", /4 records checked/);

  const staff = await newPage();
  await staff.goto(`${lender.server.url}/people/bob#token=${lender.token("audrey")}`);
  await staff.locator("[data-casework=low]").getByText("Thank you.").waitFor();
  const [download] = await Promise.all([staff.waitForEvent("download"), press(staff, /Save .?report.txt/)]);
  assert.deepEqual(readFileSync(await download.path()), PAYSLIP);
  await assertSound(staff, "person", "unchecked");
});

test("a referral that nobody has touched says that it is overdue", async () => {
  const story = [opens("ann", "Ann", daysAgo(100)), applies("late", "ann", { amount: 1 }, daysAgo(99))];
  const [lender, page] = [await new Lender("", story).serve(), await newPage(PHONE)];
  await page.goto(`${lender.server.url}/e/lender/late#token=${lender.token("ann")}`);
  await page.getByText("Overdue since").waitFor();
  await assertSound(page, "overdue");
});
