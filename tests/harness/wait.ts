import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 120_000;

/** The first truthy answer of `probe`. */
export async function until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(20)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`it never held that ${probe}`);
}
