import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Every match of `pattern` in any byte of any file beneath `folder`, each once, sorted. */
export function tracesIn(folder: string, pattern: RegExp): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const found = files.flatMap((file) => readFileSync(join(file.parentPath, file.name), "latin1").match(new RegExp(pattern, "g")) ?? []);
  return [...new Set(found)].toSorted();
}
