// The demo, Home, the What-if page and the back-test, as people use them.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import type { Page } from "playwright-core";
import { attributes, flipsOf, stateIn, treeIn, visit } from "../harness/app.ts";
import { assertAccessible, assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { expectedOf, type Json, readProject, type Server, Site } from "../harness/lineage.ts";

const open = usePages();
const listed = (page: Page): Promise<(string | null)[]> => attributes(page, "[data-effect]", "data-effect");
const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name });

describe("the demo", () => {
  let server: Server;
  before(async () => {
    server = await new Site().demo();
  });

  test("a question leads to its answer, and Back to the questions", async () => {
    const page = await open(PHONE);
    await visit(page, server.url);
    await link(page, "Why was my refund refused?").click();
    assert.match(await page.locator(".account").innerText(), /refused[^]*exceed the price of €750\.00[^]*up to €449\.90/);
    assert.equal(await verdictOf(page), "verified");
    await page.goBack();
    await link(page, "What is the trail for Deal 42?").click();
    assert.equal((await stateIn(page, ".current", "deal_42")).fraudScore, 35);
    await page.getByLabel("Reading as").selectOption("executor");
    await page.locator("[data-field=fraudScore]", { hasText: "withheld" }).waitFor();
  });

  test("tampering fails the check, until it stops", async () => {
    const page = await open();
    for (const path of ["/", "/d/deals/Deal/42", "/e/invest/e11?as=investor"]) {
      const honest = await visit(page, server.url + path);
      await link(page, "Tamper with a record").click();
      assert.match(await page.locator("[data-verdict=failed] summary").innerText(), /Intact fails at entry \d+/);
      assert.deepEqual(await listed(page), []);
      await link(page, "Stop tampering").click();
      await page.locator(`[data-verdict=${honest}]`).waitFor();
    }
  });

  test("filters, the commonest reasons and older decisions", async () => {
    const page = await open();
    const all = Object.entries<Json>(expectedOf("deals").decisions).toReversed();
    const settled = async (wanted: [string, Json][]): Promise<void> => {
      await page.waitForFunction((count) => document.querySelectorAll("[data-effect]").length === count, wanted.length);
      assert.deepEqual(await listed(page), wanted.map(([id]) => id));
    };
    assert.equal(await visit(page, server.url), "unchecked");
    await settled(all.slice(0, 20));
    await link(page, "Older decisions").click();
    await settled(all.slice(20));
    await page.getByLabel("Outcome", { exact: true }).selectOption("rejected");
    // A filter lists what is counted, and e20 is a reversal that was refused.
    await settled(all.filter(([id, it]) => it.status === "rejected" && id !== "e20"));
    await link(page, /^The check “deal status transition” failed$/).click();
    await settled(all.filter(([, it]) => it.failedCheck === "deal_status_transition"));
    await page.getByLabel("From (UTC)").fill("2026-04-21");
    await settled(all.filter(([id]) => id === "e28"));
    await page.getByLabel("Before (UTC)").fill("2026-04-22");
    await page.getByText("No decisions match").waitFor();
  });

  test("the search box", async () => {
    const page = await open();
    const search = async (typed: string): Promise<void> => {
      await visit(page, server.url);
      await page.getByRole("searchbox").fill(typed);
      await page.keyboard.press("Enter");
    };
    const found = { " deal 42 ": "/d/deals/Deal/deal_42", task_3: "/d/deals/Task/task_3", e19: "/e/deals/e19", "a/b": "/workbench?q=a%2Fb" };
    for (const [typed, path] of Object.entries(found)) {
      await search(typed);
      await page.waitForURL((url) => url.href === server.url + path);
    }
    await search("<b>nothing");
    await page.getByText("is called “<b>nothing”").waitFor();
  });

  test("a what-if takes several decisions, by keyboard, and draws what falls", async () => {
    const page = await open();
    await visit(page, `${server.url}/d/invest/Account/acc_anna`);
    await link(page, /Leave out e10$/).press("Enter");
    await page.getByText("1 verdict would change").waitFor();
    await page.getByRole("checkbox", { name: "(e15)" }).press("Space");
    await page.getByText("2 verdicts would change").waitFor();
    assert.deepEqual(await attributes(page, "[data-world=other] .differs", "data-field"), ["cash", "riskScore"]);

    await visit(page, `${server.url}/d/invest/Account/acc_ben?without=e22`);
    await page.locator("[data-answer]").waitFor();
    const [root] = await treeIn(page, ".cascade");
    assert.equal(root.effectId, "e22");
    assert.deepEqual(root.cascade.find((it: Json) => it.effectId === "e26").cascade, [{ effectId: "e28", cascade: [] }]);
    assert.match(await page.locator("[data-flip=e26]").innerText(), /does not exist/);

    await visit(page, `${server.url}/d/invest/Account/acc_ben?without=e999`);
    await page.getByText("A decision named here does not exist").waitFor();
  });

  test("a restricted reader's replay names what it could not decide again", async () => {
    const page = await open();
    await visit(page, `${server.url}/d/invest/Account/acc_anna?as=investor&without=e15`);
    assert.match(await page.locator(".undecided").innerText(), /e16: risk_acceptable/);
  });

  test("a replay can be cancelled, and run again", async () => {
    const page = await open();
    await visit(page, `${server.url}/d/deals/Deal/deal_42`);
    await page.locator("[aria-busy=false]").waitFor();
    await page.context().route("**/api/sealed/**", () => {});
    const [worker] = await Promise.all([page.waitForEvent("worker"), link(page, /Leave out e11$/).click()]);
    await Promise.all([worker.waitForEvent("close"), page.getByRole("button", { name: "Cancel" }).click()]);
    await page.context().unrouteAll();
    await page.getByRole("button", { name: "Run it again" }).click();
    await page.getByText("5 verdicts would change").waitFor();
  });

  test("a back-test of the logged, an edited, a chosen, a dropped and a wrong file", async () => {
    const page = await open();
    const [editor, source] = [page.locator("textarea"), readProject("public/demo/deals.yaml")];
    const run = () => page.getByRole("button", { name: "Run the back-test" }).click();
    const choose = (buffer: Buffer) => page.getByLabel("Choose a domain file").setInputFiles({ name: "deals.yaml", mimeType: "text/yaml", buffer });
    for (const [domain, decisions] of [["invest", 34], ["deals", 31]]) {
      await page.goto(`${server.url}/backtest/${domain}`);
      await run();
      await page.getByText(`0 of ${decisions} decisions would come out differently`).waitFor();
    }
    await editor.fill((await editor.inputValue()).replace("now - 14 days", "now - 30 days"));
    await run();
    await page.getByText("1 of 31 decisions").waitFor();
    assert.deepEqual(await flipsOf(page), [{ effectId: "e29", from: "rejected", to: "confirmed", failedCheck: null }]);
    assert.deepEqual(await page.locator("tbody tr > *").allInnerTexts(), ["refund_window", "0", "0", "1"]);
    await assertAccessible(page);

    await choose(Buffer.from(`\ufeff${source.replace("amount <= 500", "amount <= 300").replaceAll("\n", "\r\n")}`, "utf16le"));
    await page.locator("[data-flip=e18][data-to=referred]", { hasText: "is more than €300.00" }).waitFor();
    await choose(Buffer.from(source.replace("deal.paidAt >=", "deal.payedAt >=")));
    assert.match(await page.getByRole("alert").innerText(), /line \d+, column \d+.*payedAt/);
    const dataTransfer = await page.evaluateHandle((text) => {
      const dropped = new DataTransfer();
      dropped.items.add(new File([text], "invest.yaml"));
      return dropped;
    }, readProject("public/demo/invest.yaml"));
    await editor.dispatchEvent("drop", { dataTransfer });
    await page.getByText("it describes the domain invest, and this is deals").waitFor();
    await choose(Buffer.from("title: Caf\xe9", "latin1"));
    await page.getByText("save it as UTF-8").waitFor();
    await page.getByLabel("Reading as").selectOption("customer");
    await page.getByText("only an auditor can run one").waitFor();
  });

  const pages = {
    "/": ".chart",
    "/d/invest/Account/acc_ben": ".cascade",
    "/d/deals/Deal/deal_42?view=executor": "[data-view]",
    "/d/deals/Deal/deal_42?without=e11": "[data-answer]",
    "/e/invest/e11?as=investor": ".limit",
    "/e/deals/e404": "[data-verdict=unchecked]",
    "/backtest/deals": "textarea",
  };
  for (const [path, ready] of Object.entries(pages)) {
    test(`${path} is accessible, fits a phone and breaks no content security policy`, async () => {
      const [page, errors] = [await open(PHONE), [] as string[]];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
      await page.goto(server.url + path);
      await page.locator(ready).first().waitFor();
      for (const summary of (await page.locator("summary").all()).slice(0, 5)) await summary.click();
      await assertFits(page);
      // The root carries the operator's colours, which a script sets.
      assert.equal(await page.locator("body [style]").count(), 0);
      assert.deepEqual(errors, []);
      await assertAccessible(page);
      await page.setViewportSize({ width: 1280, height: 900 });
      await assertAccessible(page);
    });
  }

  test("files are compressed, and not sent twice", async () => {
    const get = (headers: Record<string, string>) => server.send("/wasm/app.js", undefined, { headers });
    const plain = await get({ "Accept-Encoding": "identity" });
    for (const [accepted, encoding] of [["gzip, br", "br"], ["br;q=0, gzip", "gzip"]]) {
      const packed = await get({ "Accept-Encoding": accepted });
      assert.equal(packed.headers.get("content-encoding"), encoding);
      assert.equal(packed.text, plain.text);
    }
    assert.equal((await get({ "If-None-Match": plain.headers.get("etag") ?? "" })).status, 304);
    assert.match((await server.get("/e/deals/e1")).headers.get("content-security-policy") ?? "", /^default-src 'none'/);
    assert.equal((await server.get("/demo/deals.yaml")).json.error.class, "NotFound");
  });
});

describe("other logs", () => {
  const at = "2026-06-01T00:00:00Z";

  test("a long row shows its newest records first", async () => {
    const scores = Array.from({ length: 120 }, (_, score) => ({
      id: `s${score}`, at, user: "sam", role: "support", intent: "score_deal", params: { deal: "deal_42", score },
    }));
    const [site, page] = [new Site().tell("deals").importLines("deals", scores), await open()];
    const url = `${(await site.serve()).url}/d/deals/Deal/deal_42#token=${site.token("deals", "support", "sam")}`;
    assert.equal(await visit(page, url), "verified");
    assert.deepEqual([(await listed(page)).length, (await listed(page))[0]], [100, "s119"]);
    assert.deepEqual((await stateIn(page, ".current", "deal_42")).amount, { unknown: true });
    await page.getByRole("button", { name: "Load and check older records" }).click();
    await page.locator("[data-effect=e5]").waitFor();
    assert.deepEqual(await stateIn(page, ".current", "deal_42"), { ...expectedOf("deals").state.Deal.deal_42, fraudScore: 119 });
  });

  test("a cascade stands under the invariant that caused it", async () => {
    const site = new Site().tell("deals");
    site.addDomain(`${readProject("public/demo/deals.yaml")}  - {name: modest_task, each: Task, check: row.budget != 300}\n`);
    const [server, token, page] = [await site.serve(), site.token("deals", "support", "sam"), await open()];
    const reversal = await server.post("/api/agent/deals/reverse", token, { effectId: "e2", reason: "Too dear", invariant: "modest_task" });
    assert.equal(reversal.status, 200, reversal.text);
    assert.equal(await visit(page, `${server.url}/d/deals/Task/task_2#token=${token}`), "verified");
    assert.match(await page.locator(".cascade figcaption").innerText(), /under the invariant “modest task”/);
    assert.deepEqual(await treeIn(page, ".cascade"), [{ effectId: "e2", cascade: [{ effectId: "e8", cascade: [{ effectId: "e27", cascade: [] }] }] }]);
  });

  test("recorded decisions are never called replayed, their tree is inferred, and their text stays text", async () => {
    const site = new Site().addDomain("domain: notes\nopen: true\nroles: {app: {records: true, audits: true}}\n");
    const [server, token, page] = [await site.serve(), site.token("notes", "app", "app"), await open()];
    const [id, markup] = ["a/b ü?#%", "<img src=x onerror=alert(1)>"];
    const record = async (parent?: string, row = id): Promise<string> => {
      const body = { intent: "note", status: "rejected", subject: { entity: "Note", id: row, set: { text: markup } }, parent };
      return (await server.post("/api/agent/notes/record", token, body)).json.effectId;
    };
    const root = await record();
    const child = await record(root);
    const elsewhere = await record(child, "other");
    assert.equal(await visit(page, `${server.url}/d/notes/Note/${encodeURIComponent(id)}#token=${token}`), "verified");
    assert.match(await page.locator("[data-verdict] summary").innerText(), /only recorded/);
    assert.equal(await page.locator("[data-field=text] dd").innerText(), markup);
    assert.match(await page.locator(".cascade figcaption").innerText(), /Inferred from parent links/);
    assert.deepEqual(await treeIn(page, ".cascade"), [{ effectId: child, cascade: [] }]);
    await page.locator(`[data-effect="${root}"] h3 a`).click();
    await page.locator(".narrow .cascade").waitFor();
    assert.deepEqual(await treeIn(page, ".cascade"), [{ effectId: child, cascade: [{ effectId: elsewhere, cascade: [] }] }]);
  });
});
