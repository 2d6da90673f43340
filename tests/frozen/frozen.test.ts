// What each release stored and answered, which every later version must open and repeat. Its keys and tokens are for tests only.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertCovers } from "../harness/covers.ts";
import { Site } from "../harness/lineage.ts";

const FIRST_KINDS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
/** The kinds of record in each release's main log. Those of kind 16 are in the log of who looked. */
const KINDS: Record<string, number[]> = { "0.1.0": FIRST_KINDS, "0.2.0": [...FIRST_KINDS, 10, 11, 12, 13, 14, 15, 17, 18] };

for (const release of readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name))) {
  describe(release, () => {
    const path = (name: string) => join(import.meta.dirname, release, name);
    const [{ key, tokens }, ...exchanges] = readFileSync(path("exchanges.jsonl"), "utf8").trim().split("\n").map((line) => JSON.parse(line));
    const thaw = (name: string) => {
      const site = new Site(null);
      mkdirSync(site.data);
      site.write("data/lineage.sqlite", gunzipSync(readFileSync(path(`${name}.sqlite.gz`))));
      site.write("data/signing.key", readFileSync(path(`${name}.test-key`)));
      return site;
    };

    test("its stores hold every kind of entry, and pass the audit", async () => {
      const kinds = new Set<number>();
      for (const site of [thaw("store"), thaw("mirror")]) {
        site.ok("verify", site.data);
        const server = await site.serve();
        const size = await server.size();
        const { bytes } = await server.get(`/tlog/tile/entries/000.p/${size}`);
        for (let at = 0; at < bytes.length; at += 2 + bytes.readUInt16BE(at)) kinds.add(bytes[at + 3]);
      }
      assert.deepEqual([...kinds].toSorted((a, b) => a - b), KINDS[release]);
    });

    test("its requests get its replies, and its log can be extended", async () => {
      const site = thaw("store");
      const server = await site.serve("--open-reads");
      for (const { reader, path: route, body, status, reply } of exchanges) {
        const answer = await (body ? server.post(route, tokens[reader], body) : server.get(route, tokens[reader]));
        assertCovers([route, answer.status, answer.json ?? answer.text], [route, status, reply]);
      }
      assert.equal((await server.post("/api/agent/deals/exec/cancel_deal", tokens.customer, { params: { deal: "deal_44" } })).status, 200);
      assert.match(site.ok("verify", server.url, "--key", key, "--token", tokens.auditor, "--since", path("deals.evidence")), /Not rewritten +holds/);
      site.ok("reads", "verify", "--addr", server.url, "--domain", "deals", "--key", key, "--token", tokens.auditor);
    });

    test("its evidence files verify", () => {
      const files = readdirSync(path(".")).filter((name) => name.endsWith(".evidence"));
      assert.ok(files.length > 0);
      for (const file of files) assert.match(new Site(null).ok("verify", path(file), "--key", key), /Replayed +holds/);
    });
  });
}
