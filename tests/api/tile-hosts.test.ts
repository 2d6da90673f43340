// `verify` and `why` against hosts that do all that C2SP's tlog-tiles allows them.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { run, why } from "../world/setup.ts";

let site: Site, server: Server;
/** The checkpoints of 300, 800 and 1,100 entries. */
const checkpoints: string[] = [];

before(async () => {
  site = new Site().tell("deals");
  server = await site.serve("--open-reads");
  for (const size of [300, 800, 1100]) {
    const score = (n: number) => ({ id: `s${size}-${n}`, at: "2026-06-01T09:00:00Z", user: "sam", role: "support", intent: "score_deal", params: { deal: "deal_42", score: 1 } });
    site.importLines("deals", Array.from({ length: size - (await server.size()) }, (_, n) => score(n)));
    checkpoints.push((await server.get("/tlog/checkpoint")).text);
  }
});

/** A host in front of the server, which compresses all that it sends. `change` gives another status or body for a path. */
function host(change: (path: string, body: Buffer) => number | Buffer | string | undefined, prefix = ""): Promise<string> {
  return listen(createServer(async ({ url }, reply) => {
    const { status, bytes } = await server.get(prefix + url);
    const changed = change(url ?? "", bytes) ?? bytes;
    if (typeof changed === "number") return reply.writeHead(changed).end("<h1>Not here</h1>");
    return reply.writeHead(status, { "Content-Encoding": "gzip" }).end(gzipSync(changed));
  }));
}

async function verify(url: string, ...more: string[]): Promise<{ status: number | null; stderr: string; logged: Json }> {
  const { status, stdout, stderr } = await run(["verify", url, "--json", ...more]);
  return { status, stderr, logged: stdout && JSON.parse(stdout)[0].claims.find(({ claim }: Json) => claim === "logged") };
}

const flipped = (bytes: Buffer) => Buffer.from(bytes.map((byte, at) => (at === 10 ? byte ^ 1 : byte)));

test("tiles are sent as they are, and other replies with gzip", async () => {
  const encoding = async (path: string) => (await server.send(path, undefined, { headers: { "Accept-Encoding": "gzip" } })).headers.get("content-encoding");
  assert.deepEqual(await Promise.all(["/tlog/tile/0/000", "/tlog/tile/entries/000", "/tlog/checkpoint"].map(encoding)), [null, null, "gzip"]);
});

test("a partial tile that has gone is read from the full one", async () => {
  for (const gone of [404, 403, 410]) {
    // The checkpoint is a little behind the tiles, as a cached one is.
    const url = await host((path) => (path.endsWith("/checkpoint") ? checkpoints[1] : /\/003\.p\//.test(path) ? gone : undefined));
    const { status, logged } = await verify(url);
    assert.deepEqual([status, logged.standing], [0, "holds"]);
    assert.match((await why(url, "790")).walk.links.find(({ name }: Json) => name === "checkpoint").detail, /proved into the checkpoint of 800/);
  }
  const lying = await host((path, body) =>
    path.endsWith("/checkpoint") ? checkpoints[1] : /\/003\.p\//.test(path) ? 404 : path.endsWith("entries/003") ? flipped(body) : undefined);
  assert.equal((await verify(lying)).status, 3);
});

test("a host that has pruned its oldest tiles is checked from there on, and the report says so", async () => {
  const isPruned = (path: string) => /tile\/(0|entries)\/00[0-2]$/.test(path);
  const url = await host((path) => (isPruned(path) ? 404 : undefined));
  const { status, logged } = await verify(url, "--since", site.write("800", checkpoints[1]));
  assert.deepEqual([status, logged.standing], [0, "holds"]);
  assert.match(logged.reason, /pruned the first 768/);

  const tooOld = await verify(url, "--since", site.write("300", checkpoints[0]));
  assert.equal(tooOld.status, 1);
  assert.match(tooOld.stderr, /cannot show that it extends the 300 seen before/);
  const lying = await host((path, body) => (isPruned(path) ? 404 : path.includes("tile/1/") ? flipped(body) : undefined));
  assert.equal((await verify(lying)).status, 3);
  const holed = await host((path) => (path.endsWith("entries/002") ? 404 : undefined));
  assert.equal((await verify(holed)).status, 1, "a hole is not pruning");
});

test("a host of tiles alone is checked under a key that is given", async () => {
  const signed = `${checkpoints[2]}— other.example/witness ${Buffer.alloc(2500, 7).toString("base64")}\n`;
  const url = await host((path) => (path === "/checkpoint" ? signed : path.startsWith("/tile/") ? undefined : 404), "/tlog");
  const { status, logged } = await verify(url, "--key", site.key());
  assert.deepEqual([status, logged.standing], [0, "holds"]);
  assert.match((await verify(url)).stderr, /only a log's tiles; give its key/);
  assert.equal((await verify(url, "--key", new Site().key())).status, 3);
});
