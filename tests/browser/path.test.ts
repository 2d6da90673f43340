// The app under a path of a host that has other applications, behind a proxy that strips the path and one that does not.

import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { visit } from "../harness/app.ts";
import { PHONE, usePages, verdictOf } from "../harness/browser.ts";
import { type Server, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { Provider } from "../harness/provider.ts";

const open = usePages();
const PATH = "/decisions";
const NOTE_FIRST_SCREEN = `new MutationObserver(() => (window.hadFirstScreen ||= !!document.querySelector(".first-screen [data-verdict=verified]")))
  .observe(document, { subtree: true, childList: true })`;

class Host {
  url = "";
  /** By the path under which each is served. */
  readonly servers = new Map<string, Server>();
  /** What was asked of the host's other applications. */
  readonly strays: string[] = [];
  shopPage = "";

  static async start(strips: boolean): Promise<Host> {
    const host = new Host();
    host.url = await listen(createServer((asked, reply) => {
      const [, path, rest] = /^(\/\w*)(.*)/.exec(asked.url ?? "")!;
      const server = host.servers.get(path);
      if (path === "/shop") return void reply.writeHead(200, { "Content-Type": "text/html" }).end(host.shopPage);
      if (!server && path !== "/favicon") host.strays.push(path + rest);
      if (!server) return void reply.writeHead(404).end();
      const onward = request(server.url + (strips ? rest : path + rest), { method: asked.method, headers: asked.headers }, (answer) => {
        answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers));
      });
      reply.on("close", () => onward.destroy());
      asked.pipe(onward.on("error", () => reply.destroy()));
    }));
    return host;
  }

  /** No link of the page leads out of the path, and no request has. */
  async assertKeptToPath(page: Page): Promise<void> {
    const links = await page.locator("a[href]").evaluateAll((found: HTMLAnchorElement[]) => found.map((link) => link.href));
    assert.ok(links.length > 0);
    assert.deepEqual(links.filter((link) => link.startsWith(this.url) && !link.startsWith(`${this.url}${PATH}/`)), [], page.url());
    assert.deepEqual(this.strays, []);
  }
}

for (const strips of [true, false]) {
  test(`a link, its first screen, its stream, the widget, a sign-in and an audit, where the proxy ${strips ? "strips" : "keeps"} the path`, async () => {
    const [host, site] = [await Host.start(strips), new Site().tell("deals")];
    const [home, provider] = [host.url + PATH, await Provider.start({ audrey: { name: "Audrey Lind", groups: ["audit"] } })];
    const server = await provider.serve(site, "--oidc-group", "audit=deals:auditor", "--public-url", home);
    host.servers.set(PATH, server);
    const asked = { role: "customer", user: "user_x", entity: "Deal", id: "deal_42" };
    const link = (await server.post("/api/agent/deals/links", site.token("deals", "customer", "user_x"), asked)).json;
    assert.ok(link.url.startsWith(`${home}/d/deals/Deal/deal_42#`), link.url);

    const phone = await open({ ...PHONE, locale: "de" });
    await phone.addInitScript(NOTE_FIRST_SCREEN);
    await phone.goto(link.url);
    assert.equal(await verdictOf(phone), "verified");
    assert.equal(await phone.evaluate("window.hadFirstScreen"), true);
    assert.deepEqual([phone.url(), await phone.getAttribute("html", "lang")], [`${home}/d/deals/Deal/deal_42`, "de"]);
    const params = { deal: "deal_42", amount: 1_000_000, complaint: "Late" };
    site.importLines("deals", [{ id: "live", at: "2026-06-01T09:00:00Z", user: "user_x", role: "customer", intent: "request_refund", params }]);
    await phone.locator("[data-effect=live] h3 a").click();
    await phone.waitForURL(`${home}/e/deals/live`);
    await phone.reload();
    assert.equal(await verdictOf(phone), "verified");
    await host.assertKeptToPath(phone);

    host.shopPage = `<script src="${PATH}/widget.js"></script><lineage-view domain="deals" effect="live" token="${link.token}"></lineage-view>`;
    assert.equal(await visit(phone, `${host.url}/shop`), "verified");
    await phone.close();

    const desk = await open();
    await provider.signIn(desk, `${home}/reviews?domain=deals`, "audrey");
    assert.equal(desk.url(), `${home}/reviews?domain=deals`);
    assert.deepEqual((await desk.context().cookies(`${host.url}/shop`)).filter(({ name }) => name.startsWith("lineage")), []);
    await desk.getByRole("link", { name: "Audit", exact: true }).click();
    assert.equal(await desk.getByLabel("The log's address").inputValue(), home);
    await desk.getByRole("button", { name: "Audit the log" }).click();
    assert.equal(await verdictOf(desk), "verified");
    await desk.getByLabel("The log's address").fill(link.url);
    await desk.getByRole("button", { name: "Audit the log" }).click();
    await desk.locator("[data-effect=live]").waitFor();
    await host.assertKeptToPath(desk);
    await desk.getByRole("button", { name: "Sign out" }).click();
    await desk.locator(".who").waitFor({ state: "detached" });
    await desk.close();
  });
}

test("every kind of page keeps its links under the path", async () => {
  const [host, page] = [await Host.start(false), await open()];
  host.servers.set(PATH, await new Site().demo("--public-url", host.url + PATH));
  const pages = {
    "": "text=Ask why.",
    "/?domain=deals": "text=Back-test the rules",
    "/d/deals/Deal/deal_42?without=e11": "text=What if the rules were different?",
    "/e/deals/e29?as=support": "[data-effect=e29]",
    "/reviews?domain=deals": "text=Continue as support",
    "/outcomes/deals": "main a",
    "/rules/loans": "text=Back-test a change",
    "/backtest/deals": "main h1",
    "/people/user_x": "main h1",
    "/reads/deals": "main h1",
    "/workbench?q=mission/incident/ci-failed": "text=Walk from here",
    "/rules": "main a",
  };
  for (const [path, drawn] of Object.entries(pages)) {
    await page.goto(host.url + PATH + path);
    await page.locator("#boot").waitFor({ state: "detached" });
    await page.locator(drawn).first().waitFor();
    await host.assertKeptToPath(page);
  }
});

test("two logs under two paths of one host share neither a token nor a checkpoint", async () => {
  const [host, page] = [await Host.start(true), await open()];
  const tokens: string[] = [];
  for (const path of [PATH, "/other"]) {
    const site = new Site().tell("deals");
    tokens.push(site.token("deals", "support", "sam"));
    host.servers.set(path, await site.serve("--public-url", host.url + path));
    assert.equal(await visit(page, `${host.url}${path}/e/deals/e7#token=${tokens.at(-1)}`), "verified");
  }
  const sent = page.waitForRequest("**/api/sealed/**");
  assert.equal(await visit(page, `${host.url}${PATH}/e/deals/e7`), "verified");
  assert.equal((await sent).headers().authorization, `Bearer ${tokens[0]}`);
});
