// The benchmark still runs. At these sizes, and unoptimised, its figures mean nothing.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, type Run } from "../harness/lineage.ts";

function bench(...args: string[]): Run {
  const env = { ...process.env, LINEAGE_BIN: BINARY, LINEAGE_BENCH_PROFILE: "wasm-dev" };
  return spawnSync(join(ROOT, "tests/bench/run"), args, { env, encoding: "utf8" });
}

test("every section runs, and gives figures", () => {
  const { status, stdout, stderr } = bench("--sizes", "200,400");
  assert.equal(status, 0, stdout + stderr);
  assert.doesNotMatch(stdout, /NaN|∞|undefined/);
  assert.ok((stdout.split("## Summary")[0].match(/^(met|MISSED) /gm) ?? []).length >= 25, stdout);
});

test("a wrong size or section is named", () => {
  assert.match(bench("--sizes", "10k").stderr, /--sizes takes multiples of 50 from 200 up, not 10k/);
  assert.match(bench("--only", "peer").stderr, /There is no section peer\. Use: import, /);
});
