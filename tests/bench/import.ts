// One run of `lineage import proposals` into a new log, with the process's peak resident memory.
// Bytes stored are those of the whole data folder afterwards, derived tables included.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Log, logOf, releasedLogs } from "./logs.ts";
import { growth, shown, target } from "./measure.ts";

const storedEach = ({ site, size }: Log): number => readdirSync(site.data).reduce((sum, name) => sum + statSync(join(site.data, name)).size, 0) / size;

function figures(log: Log): string {
  const { size, imported } = log;
  return `${shown(size)}: ${shown(imported.ms / 1000)} s, ${shown((1000 * size) / imported.ms)} a second, ${shown(storedEach(log))} bytes a decision stored`;
}

export function importing(sizes: number[]): void {
  const logs = sizes.map(logOf);
  for (const log of logs) {
    console.log(`${figures(log)}. ${log.imported.stdout.trim()}`);
    target(`the import's peak memory at ${shown(log.size)}`, log.imported.peak, "at most", 200, "MB");
    target(`stored for a decision at ${shown(log.size)}`, storedEach(log), "at most", 900, "bytes");
  }
  growth("the import's cost for a decision", sizes, logs.map(({ imported, size }) => imported.ms / size), 1.5);
  for (const log of releasedLogs(sizes)) console.log(`Release 0.1.0 at ${figures(log)}`);
}
