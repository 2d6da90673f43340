// The core against the TypeScript verifier and against bare hashing, on the main thread of one Chromium tab.
// Every bundle is in the tab's memory before any clock starts. Copying bundles into Wasm is counted.
// The entries take turns for 3 rounds, or one past 100,000, after each has been warmed on the smallest log.
//
// Bare hashing is SHA-256 of messages of the count and lengths that the format makes a verifier hash, with nothing parsed.
// The target is held against the quicker of our two ways. hash-wasm and WebCrypto hash 50,000 of them, scaled to the whole.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { fetchBundles } from "../verifier/verify.ts";
import { logOf } from "./logs.ts";
import { inTurns, shown, target } from "./measure.ts";
import type { Entrant } from "./peers-page.ts";
import { inChromium } from "./tab.ts";

const ENTRANTS: Record<Entrant, string> = {
  fold: "the core, verify and fold",
  typescript: "TypeScript, verify and fold",
  audit: "the core, with every decision replayed",
  each: "bare hashing, one at a time",
  together: "bare hashing, four at a time",
  hashWasm: "bare hashing, hash-wasm",
  webCrypto: "bare hashing, WebCrypto",
};

function pageFiles(): Map<string, [string, Uint8Array | string]> {
  const bindings = process.env.LINEAGE_BENCH_WASM;
  if (!bindings) throw new Error("LINEAGE_BENCH_WASM is not set; tests/bench/run sets it");
  const { outputFiles } = buildSync({ entryPoints: [join(ROOT, "tests/bench/peers-page.ts")], bundle: true, format: "esm", write: false });
  return new Map([
    ["/", ["text/html", "<!doctype html><title>Peers</title>"]],
    ["/page.js", ["text/javascript", outputFiles[0].contents]],
    ["/speed.js", ["text/javascript", readFileSync(join(bindings, "speed.js"))]],
    ["/speed_bg.wasm", ["application/wasm", readFileSync(join(bindings, "speed_bg.wasm"))]],
  ]);
}

export async function peers(sizes: number[]): Promise<void> {
  const files = pageFiles();
  const host = createServer(({ url = "" }, reply) => {
    const [type, body] = files.get(url) ?? ["text/plain", ""];
    reply.writeHead(files.has(url) ? 200 : 404, { "Content-Type": type, "Cache-Control": "no-store" }).end(body);
  });
  const origin = await listen(host);
  await inChromium(async (page, browser) => {
    await page.goto(origin);
    const call = (code: string): Promise<number> => page.evaluate(`import("/page.js").then((page) => page.${code})`);
    console.log(`Chromium ${browser.version()}`);
    for (const log of sizes.map(logOf)) {
      await call(`begin(${JSON.stringify(log.key)}, ${log.size})`);
      let messages = 0;
      await log.serving(async ({ url }) => {
        for await (const bytes of fetchBundles(url, "invest", log.auditor)) {
          files.set("/bundle", ["application/octet-stream", bytes]);
          messages += await call("fetchBundle()");
        }
      });
      const names = Object.keys(ENTRANTS) as Entrant[];
      const times = await inTurns(names.map((name) => () => call(`time("${name}")`)), log.size > 100_000 ? 1 : 3, log.size === sizes[0] ? 1 : 0);
      const ms = (name: Entrant): number => times[names.indexOf(name)];
      console.log(`${shown(log.size)}, with ${shown(messages / log.size)} hashes a decision:`);
      for (const name of names) console.log(`  ${ENTRANTS[name]}: ${shown(ms(name))} ms, ${shown((1000 * ms(name)) / log.size)} µs a decision`);
      target(`our verify and fold against TypeScript's at ${shown(log.size)}`, ms("typescript") / ms("fold"), "at least", 2, "times as fast");
      target(`replay over bare hashing at ${shown(log.size)}`, ms("audit") / Math.min(ms("each"), ms("together")), "at most", 3, "times");
      console.log(`       and over hashing one at a time: ${shown(ms("audit") / ms("each"))} times`);
    }
  });
  host.close();
}
