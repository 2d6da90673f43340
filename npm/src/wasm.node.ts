// Node cannot fetch a file.

import { readFile } from "node:fs/promises";
import start from "./core/core.js";

export async function load(): Promise<unknown> {
  return start({ module_or_path: await readFile(new URL("core/core_bg.wasm", import.meta.url)) });
}
