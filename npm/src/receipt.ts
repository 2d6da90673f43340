import type { Target } from "./types.js";

/** An object stays one, so that the core refuses one that is no receipt. */
export function receiptText(receipt: Target["receipt"]): string | undefined {
  return receipt && typeof receipt === "object" ? JSON.stringify({ record: receipt.record }) : (receipt ?? undefined);
}
