// What `record` keeps, exactly and in order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "../harness/app.ts";
import { usePages } from "../harness/browser.ts";
import { type Json, Site } from "../harness/lineage.ts";
import { opened } from "./support.ts";

const newPage = usePages();

const item = (id: string, set: string, more = ""): string =>
  `{"intent": "note", "status": "noted", "subject": {"entity": "Order", "id": "${id}", "owner": "ann", "set": ${set}}${more}}`;

test("big integers, tiny decimals, nanoseconds and NUL come back exactly, in the browser too", async () => {
  const { site, app, auditor, key } = opened("d");
  const server = await site.serve();
  const exact = ["340282366920938463463374607431768211457", "0.0000000000000000000000000000000000000001", "1.10"];
  const at = "2026-03-02T09:15:04.123456789Z";
  const good = item("1", `{"big": ${exact[0]}, "tiny": ${exact[1]}, "price": ${exact[2]}, "nul": "a\\u0000b"}`, `, "at": "${at}"`);
  const items = [item("2", '{"a": "\\ud800"}'), good, item("3", '{"\\udc00": 1}'), item("4\\u0000", "{}"), "7", item("5", "{}")];
  const { results } = (await server.post("/api/agent/d/record", app, `[${items.join(",")}]`)).json;
  assert.deepEqual(results.map((result: Json) => result.status), [undefined, "noted", undefined, undefined, undefined, "noted"]);
  assert.match(results[0].error.message, /subject\.set\.a: a lone surrogate/);
  assert.match(results[2].error.message, /lone surrogate/);
  assert.match(results[3].error.message, /subject\.id.*control character/);

  const { text } = await server.get("/api/agent/d/decisions?entity=Order&id=1", auditor);
  for (const value of [...exact, at, "a\\u0000b"]) assert.ok(text.includes(value), value);
  const page = await newPage();
  assert.equal(await visit(page, `${server.url}/d/d/Order/1#token=${auditor}&key=${encodeURIComponent(key)}`), "verified");
  const shown = (await page.locator(".current").innerText()).replaceAll(",", "");
  for (const value of exact) assert.ok(shown.includes(value), `${value} in ${shown}`);
  assert.ok((await page.content()).includes(at));
});

test("equal and out-of-order times page in log order, each decision once", async () => {
  const { site, app, auditor } = opened("d");
  const server = await site.serve();
  const items = [5, 5, 5, 1, 9, 5, 1].map((day) => item("1", "{}", `, "at": "2026-03-0${day}T00:00:00Z"`));
  const { results } = (await server.post("/api/agent/d/record", app, `[${items.join(",")}]`)).json;
  for (const query of ["limit=2", "limit=2&entity=Order&id=1"]) {
    const paged: string[] = [];
    for (let after = ""; after !== "&after=null"; ) {
      const { json } = await server.get(`/api/agent/d/decisions?${query}${after}`, auditor);
      paged.push(...json.lineage.map((decision: Json) => decision.effectId));
      after = `&after=${json.next}`;
    }
    assert.deepEqual(paged, results.map((result: Json) => result.effectId));
  }
});

test("a secret used as a JSON key is hidden as its value is", async () => {
  const site = new Site().addDomain(`
domain: d
open: true
roles:
  app: {records: true}
  owner: {sees: {"*": {rows: own, fields: [stage]}}}
  auditor: {audits: true}`);
  const server = await site.serve();
  const body = item("1", '{"stage": "visible", "marked-field": 1}', ', "params": {"marked-param": {"marked-inner": 1}}');
  assert.equal((await server.post("/api/agent/d/record", site.token("d", "app", "app"), body)).status, 200);
  const received = async (token: string): Promise<string> => {
    const [page, bodies] = [await newPage(), [] as Buffer[]];
    // Each reply is read on its way, since Chromium does not always keep one that a page has read.
    await page.route("**/api/**", async (route) => {
      if (new URL(route.request().url()).pathname.endsWith("/stream")) return route.continue();
      const response = await route.fetch();
      bodies.push(await response.body());
      await route.fulfill({ response });
    });
    assert.equal(await visit(page, `${server.url}/d/d/Order/1#token=${token}`), "verified");
    await page.unrouteAll({ behavior: "wait" });
    assert.ok(bodies.length > 0, "the page's own replies were read");
    for (const path of ["world", "decisions"]) bodies.push((await server.get(`/api/agent/d/${path}`, token)).bytes);
    return Buffer.concat(bodies).toString("latin1");
  };
  const owner = await received(site.token("d", "owner", "ann"));
  assert.match(owner, /visible/);
  assert.doesNotMatch(owner, /marked/);
  assert.match(await received(site.token("d", "auditor", "al")), /marked-field.*marked-inner/s);
});
