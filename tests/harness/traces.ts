import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { databases, dump } from "./postgres.ts";

/** Every match of `pattern` in any byte of any file beneath `folder`, or of its database, each once, sorted. */
export function tracesIn(folder: string, pattern: RegExp): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const texts = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"));
  const database = databases.get(folder);
  const found = [...texts, database ? dump(database) : ""].flatMap((text) => text.match(new RegExp(pattern, "g")) ?? []);
  return [...new Set(found)].toSorted();
}
