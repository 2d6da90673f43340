import assert from "node:assert/strict";

/** `actual` with only the keys that `expected` has, at every depth. */
function narrowed(actual: unknown, expected: unknown): unknown {
  if (Array.isArray(actual) && Array.isArray(expected)) return actual.map((item, at) => narrowed(item, expected[at]));
  if (!actual || !expected || typeof actual !== "object" || typeof expected !== "object") return actual;
  const held = actual as Record<string, unknown>;
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, narrowed(held[key], value)]));
}

/** As deepEqual, but an object may hold more keys than are expected. */
export function assertCovers(actual: unknown, expected: unknown): void {
  assert.deepEqual(narrowed(actual, expected), expected);
}
