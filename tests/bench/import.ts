// One run of `lineage import proposals` into a new log, with the process's peak resident memory.
// Bytes stored are those of the whole data folder afterwards, derived tables included.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { logOf } from "./logs.ts";
import { shown, target } from "./measure.ts";

export function importing(sizes: number[]): void {
  for (const size of sizes) {
    const { site, imported: { ms, peak, stdout } } = logOf(size);
    const stored = readdirSync(site.data).reduce((sum, name) => sum + statSync(join(site.data, name)).size, 0);
    console.log(`${shown(size)}: ${shown(ms / 1000)} s, ${shown((1000 * size) / ms)} a second, ${shown(stored / size)} bytes a decision stored. ${stdout.trim()}`);
    target(`the import's peak memory at ${shown(size)}`, peak, "at most", 200, "MB");
  }
}
