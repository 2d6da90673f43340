// A tile's address names a place in a log, not its content. So a browser must never check a log against tiles that it kept.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { usePages, verdictOf } from "../harness/browser.ts";
import { type Server, Site } from "../harness/lineage.ts";

const open = usePages();

/** One address for whichever log stands behind it. Like version 0.1.0, it lets browsers keep tiles for a week. */
class Front {
  url = "";
  server: Server;
  altersTiles = false;

  constructor(server: Server) {
    this.server = server;
  }

  async listen(t: TestContext): Promise<this> {
    const front = createServer(async ({ url = "", headers }, reply) => {
      const answer = await this.server.get(url, headers.authorization?.replace("Bearer ", ""));
      const isTile = url.startsWith("/tlog/tile/");
      if (isTile && this.altersTiles) answer.bytes[answer.bytes.length - 1] ^= 1;
      reply.writeHead(answer.status, {
        "Content-Type": answer.headers.get("content-type") ?? "",
        "Cache-Control": isTile ? "public, max-age=604800, immutable" : "no-store",
      });
      reply.end(answer.bytes);
    });
    await once(front.listen(0, "127.0.0.1"), "listening");
    t.after(() => front.close().closeAllConnections());
    this.url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
    return this;
  }
}

/** Each has its own key and salts, and as many entries as any other, so their tiles have the same addresses. */
async function newLog(): Promise<{ server: Server; token: string }> {
  const site = new Site().tell("deals");
  return { token: site.token("deals", "auditor", "audrey"), server: await site.serve() };
}

/** As a reader who remembers no key or checkpoint, in a browser that has kept all it may. */
async function audit(page: Page, front: Front, token: string): Promise<string | null> {
  await page.goto(`${front.url}/tlog/checkpoint`);
  await page.evaluate("localStorage.clear()");
  const size = await front.server.size();
  for (const level of ["0", "entries"]) {
    await page.evaluate(async (path) => void (await (await fetch(path)).arrayBuffer()), `/tlog/tile/${level}/000.p/${size}`);
  }
  await page.goto(`${front.url}/audit#token=${token}`);
  await page.getByRole("button", { name: "Audit the log" }).click();
  return verdictOf(page);
}

test("an honest log passes its audit where another log was audited before", async (t) => {
  const [first, second] = [await newLog(), await newLog()];
  const [page, front] = [await open(), await new Front(first.server).listen(t)];
  assert.equal(await audit(page, front, first.token), "verified");
  front.server = second.server;
  assert.equal(await audit(page, front, second.token), "verified");
});

test("changed tiles fail the audit where the true ones were fetched before", async (t) => {
  const { server, token } = await newLog();
  const [page, front] = [await open(), await new Front(server).listen(t)];
  assert.equal(await audit(page, front, token), "verified");
  front.altersTiles = true;
  assert.equal(await audit(page, front, token), "failed");
});

test("the server lets no cache keep a tile", async () => {
  const { server } = await newLog();
  const tile = await server.get(`/tlog/tile/0/000.p/${await server.size()}`);
  assert.deepEqual([tile.status, tile.headers.get("cache-control")], [200, "no-store"]);
});
