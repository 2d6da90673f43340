// Node cannot fetch a file.

import { readFile } from "node:fs/promises";
import start from "./verifier/verifier.js";

export async function loadVerifier(): Promise<unknown> {
  return start({ module_or_path: await readFile(new URL("verifier/verifier_bg.wasm", import.meta.url)) });
}
