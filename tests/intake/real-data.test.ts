import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { attributes, follow, requestsOf, stateIn, visit } from "../harness/app.ts";
import { usePages } from "../harness/browser.ts";
import { assertCovers } from "../harness/covers.ts";
import { type Json, needsVectors, readProject, ROOT, Site, VECTORS } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { decisions } from "./support.ts";

const newPage = usePages();

/** Oldest first. The page starts with the newest. */
async function timeline(page: Page): Promise<unknown[]> {
  return (await attributes(page, ".timeline [data-effect]", "data-effect")).toReversed();
}

/** Puts a file where the manual's command expects it, and gives its rows. Neither file quotes a cell. */
function provide(site: Site, name: string): Record<string, string>[] {
  symlinkSync(join(VECTORS ?? "", "event-logs", name), join(site.folder, name));
  const [header, ...rows] = readFileSync(join(site.folder, name), "utf8").trim().split(/\r?\n/).map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((column, at) => [column, row[at]])));
}

test("BPIC 2012 goes in with one command, and a declined case reads in order", needsVectors, async () => {
  const site = new Site();
  const rows = provide(site, "bpic2012_first1000.csv");
  assert.match(shell(site, documented("docs/import.md", "bpic2012")), /^21902 taken \(550 of them rejections\), 0 already logged, 0 refused/m);
  const declined = rows.filter((row) => row.activity === "A_DECLINED").map((row) => row.case);
  const events = declined.map((id) => rows.filter((row) => row.case === id)).find((list) => list.length > 8) ?? [];
  const id = events[0].case;
  const items = decisions(site, "loans", "--entity", "Application", "--id", id);
  assert.deepEqual(
    items.map((item) => [item.intentId, Date.parse(item.at), item.proposer?.id ?? ""]),
    events.map((row) => [row.activity, Date.parse(row.timestamp), row.resource]),
  );
  const [server, page] = [await site.serve(), await newPage()];
  assert.equal(await visit(page, `${server.url}/d/loans/Application/${id}#token=${site.token("loans", "owner", id)}`), "verified");
  assert.deepEqual(await timeline(page), items.map((item) => item.effectId));
  assert.equal(await page.locator(".timeline [data-effect][data-status=rejected]").count(), 1);
});

test("the Boston applications are decided by our policy, with reasons, recourse, outcomes and a back-test", needsVectors, async () => {
  const site = new Site();
  const rows = provide(site, "boston_hmda.csv");
  symlinkSync(join(ROOT, "examples"), join(site.folder, "examples"));
  assert.match(shell(site, documented("docs/import.md", "boston_hmda")), /^2380 taken/m);
  const failures = (row: Record<string, string>, limit = 0.43): string[] =>
    Object.entries({
      affordable: Number(row.pirat) > limit,
      equity: Number(row.lvrat) > 0.95,
      credit_history: row.chist === "6" && row.phist === "yes",
      insurable: row.insurance === "yes",
    }).flatMap(([name, fails]) => (fails ? [name] : []));
  const items = decisions(site, "mortgage");
  const failed = (item: Json): string[] => item.conditions.filter((check: Json) => check.evaluated !== true).map((check: Json) => check.name);
  assert.deepEqual(items.map(failed), rows.map((row) => failures(row)));
  assert.ok(items.every((item) => item.conditions.every((check: Json) => typeof check.evaluated === "boolean" && !check.error)));

  const { rownames } = rows.find((row) => failures(row).join() === "affordable,equity") ?? assert.fail();
  const [server, token] = [await site.serve(), site.token("mortgage", "applicant", `applicant-${rownames}`)];
  const { lineage } = (await server.get(`/api/agent/mortgage/decisions?effectId=application-${rownames}`, token)).json;
  const changes = [{ param: "paymentsToIncome", value: 0.43 }, { param: "loanToValue", value: 0.95 }];
  assertCovers(lineage, [{ status: "rejected", recourse: { changes, unresolved: [] } }]);
  const page = await newPage();
  assert.equal(await visit(page, `${server.url}/e/mortgage/application-${rownames}#token=${token}`), "verified");
  await page.getByText(/debt payments would take [\d.]+% of your income/).first().waitFor();

  // Outcomes, against a calculation from the file alone.
  const counted = JSON.parse(site.ok("outcomes", "--domain", "mortgage", "--json"));
  const passes = (some: typeof rows): number => some.filter((row) => failures(row).length === 0).length;
  assert.deepEqual([counted.counts.confirmed, counted.counts.rejected], [passes(rows), rows.length - passes(rows)]);
  const byReason = ["affordable", "equity", "credit_history", "insurable"].map((name) => [name, rows.filter((row) => failures(row).includes(name)).length]);
  assert.deepEqual(Object.fromEntries(counted.reasons.shares.map((share: Json) => [share.name, share.counts.rejected])), Object.fromEntries(byReason));
  for (const [name, column] of [["black", "afam"], ["single", "single"]]) {
    const [[b, m], [a, n]] = ["no", "yes"].map((value) => rows.filter((row) => row[column] === value)).map((group) => [passes(group), group.length]);
    const [ratio, error] = [a / n / (b / m), 1.959964 * Math.sqrt((n - a) / (a * n) + (m - b) / (b * m))];
    const [value, low, high] = [0, -error, error].map((shift) => Number(Math.exp(Math.log(ratio) + shift).toFixed(4)));
    assertCovers(counted.groups.find((it: Json) => it.name === name).groups, [
      { value: "false", decisions: m, confirmed: b, ratio: null },
      { value: "true", decisions: n, confirmed: a, ratio: { value, low, high } },
    ]);
  }
  const figures = async (how: string): Promise<string[]> => {
    await page.locator(`[data-counted=${how}]`).waitFor();
    return page.locator(".card").allInnerTexts();
  };
  await visit(page, `${server.url}/outcomes/mortgage#token=${site.token("mortgage", "auditor", "al")}`);
  const served = await figures("server");
  assert.ok(served.join().includes(counted.groups[0].groups[1].ratio.value.toFixed(2)));
  await page.getByRole("link", { name: "count in this browser" }).click();
  assert.deepEqual(await figures("browser"), served);

  const stricter = site.write("stricter.yaml", readProject("examples/mortgage.yaml").replace("<= 0.43", "<= 0.36"));
  const { flipped } = JSON.parse(site.ok("backtest", stricter, "--domain", "mortgage", "--json"));
  const expected = rows.filter((row) => failures(row).length === 0 && failures(row, 0.36).length > 0);
  assert.ok(expected.length > 100);
  assert.deepEqual(flipped.map((flip: Json) => flip.effectId), expected.map((row) => `application-${row.rownames}`));
});

test("a freelance deal from Fold verifies, shows as its customer sees it, and refolds", needsVectors, async () => {
  const [site, folder] = [new Site(), join(VECTORS ?? "", "fold/freelance")];
  const files = ["ontology", "intents"].flatMap((name) => [`--${name}`, join(folder, `${name}.json`)]);
  site.ok("import", "fold", join(folder, "scenario.effects.json"), "--domain", "freelance", ...files);
  const read = (name: string): Json => JSON.parse(readFileSync(join(folder, `scenario.${name}.json`), "utf8"));
  const deal = read("world.host").deals.find((row: Json) => row.taskId === "task_new");
  const effects = read("effects").filter((effect: Json) => effect.context.id === deal.id);
  const [server, page, path] = [await site.serve(), await newPage(), `/d/freelance/Deal/${deal.id}`];
  const open = (role: string, user: string): Promise<string | null> =>
    visit(page, `${server.url}${path}#token=${site.token("freelance", role, user)}&key=${encodeURIComponent(site.key())}`);

  assert.equal(await open("customer", deal.customerId), "verified");
  const customers = await stateIn(page, ".current", deal.id);
  assertCovers(customers, deal);
  assert.deepEqual(await timeline(page), effects.map((effect: Json) => effect.id));
  const stranger = site.token("freelance", "customer", "u_customer_2");
  assert.equal((await server.get(`/api/agent/freelance/decisions?entity=Deal&id=${deal.id}`, stranger)).status, 404);

  assert.equal(await open("auditor", "al"), "verified");
  await page.locator("[aria-busy=false]").waitFor();
  const requests = requestsOf(page);
  await follow(page, `${path}?view=customer&user=${deal.customerId}`);
  await page.locator("[data-view=customer]").waitFor();
  assert.deepEqual(await stateIn(page, ".current", deal.id), customers);

  const accepted = effects.find((effect: Json) => effect.value === "completed" && effect.status === "confirmed");
  await follow(page, `${path}?without=${accepted.id}&mode=refold`);
  await page.locator("[data-answer=refold]").waitFor();
  assert.deepEqual(await stateIn(page, "[data-world=other]", deal.id), { ...customers, status: "on_review" });
  // Chromium asks for the tab's icon whenever the address changes.
  assert.deepEqual(requests.filter((url) => !url.endsWith("/icon.svg")), []);
});
