// The proxy's listener, its server's process, and the manual's commands.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { BINARY, type Json, newFolder, Site } from "../harness/lineage.ts";
import { addressedTo, documented, shell, shellEnv } from "../harness/manual.ts";
import { freePort, listen } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { FILESYSTEM } from "./mcp-client.ts";
import { decisionOf, Lines, serveTool, Shop, textOf, typescriptAgent } from "./shop.ts";

const PEN = { item: "pen", amount: 1 };
const MODERN = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
const HELLO = { jsonrpc: "2.0", id: 0, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } } };
const call = (id: number, args: Json, _meta?: Json): Json => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "buy", arguments: args, _meta } });
const eventsOf = (text: string): Json[] => [...text.matchAll(/^data: (.*)/gm)].map((match) => JSON.parse(match[1]));

function post(url: string, body: Json, headers: Record<string, string> = {}, signal?: AbortSignal): Promise<Response> {
  return fetch(url, { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers }, signal });
}

/** A zombie has ended, and only waits for its parent. */
function isRunning(pid: string): boolean {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
}

test("the listener refuses other origins, other hosts, batches and unknown sessions", async (t) => {
  const shop = new Shop();
  const proxy = await shop.listen([...shop.gate("coder", "--allow-origin", "https://chat.example"), "--", ...shop.tool]);
  t.after(() => proxy.stop());
  const status = async (body: Json, headers?: Record<string, string>): Promise<number> => (await post(proxy.url, body, headers)).status;
  const alone = call(1, PEN, MODERN);
  for (const origin of ["https://other.example", "null", "http://localhost:3000"]) assert.equal(await status(alone, { origin }), 403);
  const [rebound] = await once(request(proxy.url, { method: "POST", headers: { host: "other.example", "content-type": "application/json" } }).end(JSON.stringify(alone)), "response");
  assert.equal(rebound.resume().statusCode, 403);
  assert.equal(await status(alone, { "content-type": "text/plain" }), 415);
  assert.equal(await status([alone]), 400);
  assert.equal(await status(alone, { "mcp-name": "stock.level" }), 400);
  assert.equal(await status(call(1, PEN)), 400);
  assert.equal(await status(call(1, PEN), { "mcp-session-id": "unknown" }), 404);
  assert.deepEqual(shop.records(), []);

  const hello = await post(proxy.url, HELLO, { origin: "https://chat.example" });
  assert.equal(hello.headers.get("access-control-allow-origin"), "https://chat.example");
  const session = { "mcp-session-id": hello.headers.get("mcp-session-id")! };
  await hello.text();
  assert.equal(await status({ ...call(1, PEN), id: undefined }, session), 202);
  assert.equal(textOf(eventsOf(await (await post(proxy.url, call(1, PEN), session)).text())[0].result), "Bought pen");
  assert.equal((await fetch(proxy.url, { method: "DELETE", headers: session })).status, 204);
  assert.equal(await status(call(2, PEN), session), 404);
  assert.deepEqual(shop.runs(), [PEN]);
});

test("beyond loopback the listener needs a token, which the tool is not given", async (t) => {
  const shop = new Shop();
  assertCovers(shop.site.run(...shop.gate("coder", "--listen", "0.0.0.0:0"), "--", "cat"), { status: 2, stdout: "" });
  // Whether or not another program holds the port, it is named.
  const usual = new Lines(t, [BINARY, ...shop.gate("coder", "--listen"), "--", "cat"], shop.site.env);
  assert.match((await usual.lines.next()).value ?? (await until(() => usual.log)), /127\.0\.0\.1:7646/);
  shop.site.env.LINEAGE_MCP_TOKEN = "marked";
  const proxy = await shop.listen([...shop.gate("coder"), "--", "sh", "-c", 'env > seen; exec "$@"', "sh", ...shop.tool]);
  t.after(() => proxy.stop());
  for (const authorization of ["", "Bearer other"]) assert.equal((await post(proxy.url, HELLO, { authorization })).status, 401);
  assert.match(await (await post(proxy.url, HELLO, { authorization: "Bearer marked" })).text(), /"serverInfo"/);
  assert.doesNotMatch(readFileSync(join(shop.site.folder, "seen"), "utf8"), /marked/);
});

test("clients with no handshake get their own answers under the same id, and cancel by hanging up", async (t) => {
  const shop = new Shop();
  const proxy = await shop.listen([...shop.gate("coder"), "--", ...shop.tool]);
  t.after(() => proxy.stop());
  const [items, hangUp] = [["pen", "ink", "pad", "nib"], new AbortController()];
  const ask = (item: string): Promise<Response> => post(proxy.url, call(1, { item, amount: 1 }, { ...MODERN, progressToken: "p" }), {}, hangUp.signal);
  await ask("slow");
  await Promise.all(items.map(async (item) => {
    assertCovers(eventsOf(await (await ask(item)).text()), [{ params: { progressToken: "p", message: item } }, { id: 1, result: { structuredContent: { bought: item } } }]);
  }));
  await until(() => shop.runs().length === 5);
  hangUp.abort();
  await until(() => /client cancelled/.test(shop.records().at(-1).reasons?.[0].text));
});

test("a server that drops the connection is not sent the call again", async (t) => {
  const shop = new Shop();
  const { url, stop } = await serveTool(shop.tool);
  t.after(stop);
  await assert.rejects(typescriptAgent(t, [BINARY, ...shop.gate("coder", "--url", url)], shop.site.env), /401/);
  const agent = await typescriptAgent(t, [BINARY, ...shop.gate("coder", "--url", url, "--header", "Authorization: Bearer shop")], shop.site.env);
  const slow = assert.rejects(agent.call("buy", { item: "slow", amount: 1 }), /gave no answer/);
  await until(() => shop.runs().length);
  stop();
  await slow;
  assert.match(shop.records().at(-1).reasons[0].text, /connection to the server failed: outcome unknown/);
  assert.equal(shop.runs().length, 1);
});

test("an answer is fetched from where its stream broke off", async (t) => {
  const shop = new Shop();
  const seen: unknown[] = [];
  const url = await listen(createServer(({ method, headers }, response) => {
    seen.push([method, headers["last-event-id"]]);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(method === "POST" ? "id: 7\r\nretry: 1\r\ndata:\r\n\r\nid: 8\ndata: {" : ': hello\n\ndata: {"id": 1,\ndata: "result": {"content": []}}\n\n');
  }));
  const proxy = new Lines(t, [BINARY, ...shop.gate("coder", "--url", url)], shop.site.env);
  assert.equal(decisionOf((await proxy.ask(call(1, PEN))).result).verdict, "run");
  assert.deepEqual(seen, [["POST", undefined], ["GET", "7"]]);
});

test("a signal reaches the tool behind its wrapper, and no way of ending leaves an orphan", async (t) => {
  const shop = new Shop();
  const TOOL = `for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => setTimeout(() => { fs.writeFileSync(process.argv[1], name); if (name != "SIGHUP") process.exit(); }, 100));
    process.stdin.once("data", () => console.log(JSON.stringify({ id: 0, result: { pid: "" + process.pid } }))); setInterval(() => {}, 1000);`;
  const wrapped = (note: string): string[] => ["--", "sh", "-c", '"$@"; true', "sh", process.execPath, "-e", TOOL, note];
  await Promise.all((["SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"] as const).map(async (signal) => {
    const note = join(newFolder(), "note");
    const proxy = new Lines(t, [BINARY, ...shop.gate(signal), ...wrapped(note)], shop.site.env);
    const { pid } = (await proxy.ask(call(1, PEN))).result;
    assert.ok(isRunning(pid));
    await proxy.stop(signal);
    await until(() => !isRunning(pid));
    assert.equal(existsSync(note) ? readFileSync(note, "utf8") : "SIGKILL", signal);
  }));
  assert.equal(shop.records().filter((record) => /server stopped/.test(record.reasons?.[0]?.text)).length, 3);

  const note = join(newFolder(), "note");
  const listener = await shop.listen([...shop.gate("coder"), ...wrapped(note)]);
  const [{ result }] = eventsOf(await (await post(listener.url, HELLO)).text());
  assert.equal(await listener.stop(), 0);
  assert.deepEqual([isRunning(result.pid), readFileSync(note, "utf8")], [false, "SIGTERM"]);
});

test("a drafted domain passes what only reads, and refers the rest", async (t) => {
  const [site, folder] = [new Site(), newFolder()];
  const printed = documented("docs/agents.md", "domain draft").replace(/npx .*notes /, `${FILESYSTEM.join(" ")} ${folder} `);
  shell(site, printed);
  assert.equal(site.run("domain", "check", "notes.yaml").stderr, "");
  site.ok("domain", "add", "notes.yaml");
  const agent = await typescriptAgent(t, [BINARY, "mcp", "--domain", "notes", "--decide", "--user", "coder", "--", ...FILESYSTEM, folder], site.env);
  assert.equal(decisionOf(await agent.call("list_directory", { path: folder })).verdict, "run");
  assert.equal(decisionOf(await agent.call("edit_file", { path: join(folder, "a"), edits: [{ oldText: "a", newText: "b" }] })).verdict, "waiting");

  const shop = new Shop();
  const draft = site.ok("domain", "draft", "--domain", "drafted", "--", ...shop.tool);
  assert.match(draft, /"apiKey" looks like a secret/);
  site.addDomain(draft);
  assert.match(site.ok("exec", "stock.level", "--domain", "drafted", "--role", "agent", "--user", "coder", "--params", '{"now": [1]}', "--json"), /"status": "confirmed"/);
  assert.match(site.run("domain", "draft", "--domain", "none", "--", "true").stderr, /did not answer tools\/list/);
});

test("the manual's commands, with this test's servers", async (t) => {
  const shop = await new Shop().serve();
  const { site } = shop;
  site.write("shop.yaml", documented("docs/agents.md", "domain: shop"));
  // Only the proxy may write to the client.
  const start = (script: string): string[] => ["bash", "-ec", `cd ${site.folder}; exec 3>&1 >&2\n${script.replace(/^lineage mcp/m, "exec >&3 lineage mcp")}`];
  for (const text of ["lineage domain add shop.yaml", "lineage mcp --addr"]) {
    const script = addressedTo(shop.server, documented("docs/agents.md", text)).replace("node shop-server.js", shop.tool.join(" "));
    assert.equal(decisionOf(await (await typescriptAgent(t, start(script), shellEnv(site))).call("buy", PEN)).verdict, "run");
  }
  const recording = documented("docs/agents.md", "lineage init agent").replace(/npx .*notes/, `${FILESYSTEM.join(" ")} ${site.folder}`);
  const listed = await (await typescriptAgent(t, start(recording), shellEnv(site))).call("list_directory", { path: site.folder });
  assert.ok(listed._meta["lineage/receipt"]);

  const [{ url, stop }, address] = [await serveTool(shop.tool), `127.0.0.1:${freePort()}`];
  t.after(stop);
  const listening = documented("docs/agents.md", "--listen").replace("https://shop.example/mcp", url).replace("127.0.0.1:7646", address);
  const proxy = new Lines(t, start(listening), { ...shellEnv(site), LINEAGE_MCP_HEADER: "Authorization: Bearer shop" });
  assert.equal((await proxy.lines.next()).value, `Lineage is at http://${address}/mcp`);
  assert.equal(textOf(await (await typescriptAgent(t, [`http://${address}/mcp`], site.env)).call("buy", PEN)), "Bought pen");
});
