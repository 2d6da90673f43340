import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { BINARY, type Json, newFolder, type Site } from "../harness/lineage.ts";
import { connect, FILESYSTEM } from "./mcp-client.ts";
import { decisions, opened } from "./support.ts";

test("the SDK's client uses the filesystem server through the proxy", async (t) => {
  const { site, auditor } = opened("agent");
  const [folder, server] = [newFolder(), await site.serve()];
  const flags = ["--data", site.data, "--entity", "File", "--subject", "path", "--owner", "'alice'", "--user", "coder"];
  const direct = await connect([...FILESYSTEM, folder]);
  const client = await connect([BINARY, "mcp", "--domain", "agent", ...flags, "--", ...FILESYSTEM, folder]);
  t.after(() => Promise.all([client.close(), direct.close()]));
  assert.deepEqual(await client.listTools(), await direct.listTools());

  const path = join(folder, "note.txt");
  await client.callTool({ name: "write_file", arguments: { path, content: "marked text" } });
  assert.equal(readFileSync(path, "utf8"), "marked text");
  const read = { name: "read_text_file", arguments: { path } };
  const { _meta, ...result }: Json = await client.callTool(read);
  assert.deepEqual(result, await direct.callTool(read));
  const items = decisions(site, "agent", "--entity", "File", "--id", path);
  const { entryIndex, record } = _meta["lineage/receipt"];
  assertCovers(items, [
    { intentId: "write_file", status: "noted", params: { arguments: { content: "marked text" } } },
    { intentId: "write_file", status: "confirmed", parent: items[0].effectId, proposer: { id: "coder", role: "agent" } },
    { intentId: "read_text_file" },
    { status: "confirmed", params: { result }, entryIndex, record },
  ]);

  const owner = await server.get("/api/agent/agent/decisions", site.token("agent", "owner", "alice"));
  assert.equal(owner.json.lineage.length, 4);
  assert.doesNotMatch(owner.text, /marked text/);

  const missing: Json = await client.callTool({ name: "read_text_file", arguments: { path: `${path}.gone` } });
  await client.callTool({ name: "list_allowed_directories" });
  assertCovers(decisions(site, "agent").slice(5), [
    { status: "noted", reasons: [{ name: "tool error" }], params: { result: { content: missing.content } } },
    {},
    { status: "confirmed", rows: [{ entity: "Tool", id: "list_allowed_directories" }] },
  ]);

  const saved = site.write("result.json", JSON.stringify({ ...result, _meta }));
  assert.ok(site.ok("--addr", server.url, "why", "--result", saved, "--token", auditor).includes("read_text_file"));
});

test("a result that was changed after it came through the proxy does not check out", async (t) => {
  const { site, auditor } = opened("agent");
  const [folder, server] = [newFolder(), await site.serve()];
  const flags = ["--data", site.data, "--entity", "File", "--subject", "path", "--owner", "'alice'"];
  const client = await connect([BINARY, "mcp", "--domain", "agent", ...flags, "--", ...FILESYSTEM, folder]);
  t.after(() => client.close());
  const path = join(folder, "invoice.txt");
  await client.callTool({ name: "write_file", arguments: { path, content: "100 EUR" } });
  const result = await client.callTool({ name: "read_text_file", arguments: { path } });
  const verdict = (held: string, token: string): string =>
    JSON.parse(site.run("--addr", server.url, "why", "--json", "--result", site.write("held.json", held), "--token", token).stdout).verdict;

  for (const held of [JSON.stringify(result), JSON.stringify({ jsonrpc: "2.0", id: 7, result }, null, 2)]) {
    assert.equal(verdict(held, auditor), "verified");
    assert.equal(verdict(held.replace("100 EUR", "999999 EUR"), auditor), "failed");
  }
  // The owner sees the record but not its result, so nothing can be said of what they hold.
  assert.equal(verdict(JSON.stringify(result), site.token("agent", "owner", "alice")), "unchecked");
});

/** With `cat` as the server, each line sent comes back as the server's, so a test plays both sides. */
class Echo {
  readonly child: ChildProcessWithoutNullStreams;
  readonly lines: AsyncIterator<string>;

  constructor(site: Site, ...flags: string[]) {
    this.child = spawn(BINARY, ["mcp", "--domain", "d", ...flags, "--", "cat"], { env: site.env });
    this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  async send(line: string): Promise<string> {
    this.child.stdin.write(`${line}\n`);
    return (await this.lines.next()).value;
  }

  async end(): Promise<void> {
    this.child.stdin.end();
    await once(this.child, "exit");
  }
}

const call = (id: string, name: string, args = "{}"): string =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

test("replies are matched by id and direction, and other lines pass byte for byte", async (t) => {
  const { site } = opened("d");
  const proxy = new Echo(site);
  t.after(() => proxy.child.kill());
  const untouched = [
    call("7", "number", '{"n": 18446744073709551617}'),
    call('"7"', "text", '{"s": "\\ud800"}'),
    '{ "id": 7,  "method": "roots/list" }',
    "not JSON",
    '{"id":"7","error":{"code":-32602,"message":"Unknown tool"}}',
  ];
  for (const line of untouched) assert.equal(await proxy.send(line), line);
  const answer = await proxy.send('{"id":7,"result":{"n":1.10,"s":"\\udc00","_meta":{"com.example/a":1}}}');
  assert.match(answer, /"n":1\.10,"s":"\\udc00"/);
  assert.deepEqual(Object.keys(JSON.parse(answer).result._meta), ["com.example/a", "lineage/receipt"]);
  await proxy.send(`[${call("8", "batched")}]`);
  assert.ok(JSON.parse(await proxy.send('[{"id":8,"result":{}}]'))[0].result._meta["lineage/receipt"]);
  assert.match(await proxy.send(call("9", "lax", '{"n": NaN}')), /-32700/);
  await proxy.end();
  assertCovers(decisions(site, "d"), [
    { intentId: "number" },
    { intentId: "text", params: { arguments: { unparsed: '{"s": "\\ud800"}' } } },
    { intentId: "text", status: "noted", reasons: [{ name: "protocol error" }], params: { error: { code: -32602 } } },
    { intentId: "number", status: "confirmed" },
    { intentId: "batched" },
    { intentId: "batched", status: "confirmed" },
  ]);
  assert.match(site.ok("decisions", "--domain", "d", "--json"), /18446744073709551617/);
});

test("a call whose end was never seen reads outcome unknown", async () => {
  const { site } = opened("d");
  const [ending, killed] = [new Echo(site), new Echo(site)];
  await ending.send(call("1", "cancelled"));
  await ending.send('{"method":"notifications/cancelled","params":{"requestId":1}}');
  await ending.send(call("2", "dropped"));
  await ending.end();
  await killed.send(call("1", "killed"));
  killed.child.kill("SIGKILL");
  const items = decisions(site, "d");
  assert.deepEqual(items.map((item) => item.intentId), ["cancelled", "cancelled", "dropped", "dropped", "killed"]);
  for (const item of items) assert.match(`${item.status} ${item.reasons[0].text}`, /^noted .*outcome unknown/);
});

test("it records to a server, and a call that cannot be recorded is not made", async (t) => {
  const { site, app } = opened("d");
  const server = await site.serve();
  const proxy = new Echo(site, "--addr", server.url, "--token", app);
  t.after(() => proxy.child.kill());
  await proxy.send(call("1", "pay"));
  assert.match(await proxy.send('{"id":1,"result":{}}'), /"lineage\/receipt":\{"origin"/);
  site.ok("token", "revoke", app);
  const refusal = JSON.parse(await proxy.send(call("2", "pay")));
  assertCovers(refusal, { id: 2, error: { code: -32603 } });
  // Had the call been passed on, it would have come back before this.
  assert.equal(await proxy.send("{}"), "{}");
  assert.equal(decisions(site, "d").length, 2);
  assert.match(site.run("mcp", "--domain", "d", "--", "./no-such-server").stderr, /no-such-server/);
});

test("the tool is started without Lineage's secrets", () => {
  const { site, app } = opened("d");
  Object.assign(site.env, { LINEAGE_TOKEN: app, LINEAGE_SIGNING_KEY: readFileSync(join(site.data, "signing.key"), "utf8") });
  site.ok("mcp", "--domain", "d", "--", "sh", "-c", "env > seen");
  const seen = readFileSync(join(site.folder, "seen"), "utf8");
  assert.match(seen, /^PATH=/m);
  assert.doesNotMatch(seen, /^LINEAGE_(TOKEN|SIGNING_KEY|DATABASE)=/m);
});
