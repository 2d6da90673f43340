// Each provenance walk beside the scan that World's guide makes for the same answer, on the same store.
// Usage: node --import tsx bench/walks.ts [SIZE…]   (default 1000 100000; LINEAGE_BIN names a release build)
//
// Ours is the whole `lineage why` process with every check. The scan is one kept-alive client that checks nothing,
// which is much kinder to it than the guide's curl and python for each object.

import assert from "node:assert/strict";
import { cpus } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Json, Server } from "../harness/lineage.ts";
import { type Call, object } from "../world/commits.ts";
import { decoded, Log } from "../world/setup.ts";

const RUNS = 21;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1_000, 100_000];
assert.ok(sizes.every((size) => Number.isInteger(size) && size >= 4), "each size is a whole number of at least 4");

const payload = async (server: Server, ref: string): Promise<Json> =>
  decoded((await server.get(`/v1/objects/${ref}?payload=true`)).json.payload);

async function* pages(server: Server, path: (last?: Json) => string): AsyncGenerator<Json> {
  for (let items = (await server.get(path())).json.items; items.length; items = (await server.get(path(items.at(-1)))).json.items) {
    yield* items;
  }
}

async function scanLog(server: Server, matches: (entry: Json) => Promise<boolean>): Promise<Json> {
  for await (const entry of pages(server, (last) => `/v1/log?limit=500&from=${last ? last.header.entryIndex + 1 : 0}`)) {
    if (await matches(entry)) return entry;
  }
}

/** As in the guide, it reads every invocation record, since an effect may belong to several. */
async function scanFromResult(server: Server, { refs }: Call): Promise<Json> {
  const holders: string[] = [];
  const named = (last?: Json): string => `/v1/objects/by-semantic-id/world/invocation-record/v2?limit=500&after=${last?.hash ?? ""}`;
  for await (const { hash } of pages(server, named)) {
    if ((await payload(server, hash)).effects.includes(refs.effect)) holders.push(hash);
  }
  return scanLog(server, async (entry) => holders.includes(entry.transitionRef));
}

async function readForward(server: Server, index: number): Promise<Json> {
  const entry = (await server.get(`/v1/log/${index}`)).json;
  const { input, output } = await payload(server, entry.transitionRef);
  for (const ref of [input, output]) await payload(server, ref);
  return entry;
}

const scanForName = (server: Server, name: string): Promise<Json> =>
  scanLog(server, async (entry) => (await server.get(`/v1/objects/${entry.transitionRef}`)).json.semanticId === name);

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const rows: Json[] = [];
for (const size of sizes) {
  // The call and the incident stand in the middle of the log: the average case for a scan.
  const [log, middle] = [await Log.start(), size >> 1];
  for (let index = 0; index < middle; index++) await log.commit(log.chain.call(`file${index}`).commit);
  const call = log.chain.call("sought");
  const incident = log.chain.incident("sought", ["a", "b"].map((excerpt) => object("evidence", { excerpt })));
  await log.commit(call.commit, incident);
  for (let index = middle + 2; index < size; index++) await log.commit(log.chain.call(`file${index}`).commit);

  const [{ server, site }, name] = [log, incident.objects[0].semanticId];
  const walks: [string, string, number, () => Promise<Json>][] = [
    ["from a result", call.output, middle, () => scanFromResult(server, call)],
    ["from an entry (no scan is needed)", `${middle}`, middle, () => readForward(server, middle)],
    ["from a name", name, middle + 1, () => scanForName(server, name)],
  ];
  for (const [walk, target, index, scan] of walks) {
    const times: number[] = [];
    const ours = (): void => {
      const { entry, verdict } = JSON.parse(site.ok("--addr", server.url, "why", target, "--json"));
      assert.deepEqual([entry, verdict], [index, "verified"]);
    };
    while (times.length < RUNS) {
      times.push(await timed(ours));
      // The server's request log is a pipe, which only this process's event loop empties.
      await setTimeout(1);
    }
    const median = times.toSorted((a, b) => a - b)[RUNS >> 1];
    const theirs = await timed(async () => assert.equal((await scan()).header.entryIndex, index));
    rows.push({ walk, size, median, theirs });
  }
  await server.stop();
}

console.log(`${cpus().length} × ${cpus()[0].model}; ours is the median of ${RUNS} runs, the guide's way one run\n`);
console.log("| Walk | Entries | `why` (ms) | Growth | The guide's way (ms) | Its time over ours |\n|---|--:|--:|--:|--:|--:|");
for (const { walk, size, median, theirs } of rows) {
  const growth = median / rows.find((row) => row.walk === walk).median;
  console.log(`| ${[walk, size, median.toFixed(1), growth.toFixed(2), theirs.toFixed(1), (theirs / median).toFixed(1)].join(" | ")} |`);
}
