// The small verifier. It checks every claim but Replayed, and draws nothing. Only bad options throw.

import { loadVerifier } from "#verifier-wasm";
import type { Checked } from "./check.js";
import { receiptText } from "./receipt.js";
import type { Target } from "./types.js";
import { check } from "./verifier/verifier.js";

export type { Checked };

/** Whatever is given here must be true of the file, or the check fails. */
export type Expected = Partial<Pick<Target, "logKey" | "policy" | "receipt" | "domain" | "entity" | "row" | "effect">> & {
  /** A checkpoint seen before. Only a whole domain's file, or one of the same size, can be tied to it. */
  since?: string;
};

let loading: Promise<unknown> | undefined;

async function checked(file: Uint8Array, { receipt, ...expected }: Expected & { now?: number; role?: string }): Promise<Checked> {
  await (loading ??= loadVerifier().catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
  return JSON.parse(check(file, JSON.stringify({ ...expected, receipt: receiptText(receipt) }))) as Checked;
}

/** Checks an evidence file, with no server. */
export function verifyEvidence(file: Uint8Array | ArrayBuffer, expected: Expected = {}): Promise<Checked> {
  return checked(new Uint8Array(file), expected);
}

/** Fetches the evidence of a row or a decision, and checks it as of now. */
export async function verify(target: Target): Promise<Checked> {
  const { server, token, as, viewer, lang: _, ...expected } = target;
  const { domain, entity, row, effect } = expected;
  if (!domain || !(effect || (entity && row))) throw new TypeError("give `domain`, and either `entity` and `row`, or `effect`");
  const pairs = Object.entries({ entity, id: row, effectId: effect, as, viewer, format: "evidence" });
  const query = new URLSearchParams(pairs.flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const url = `${server.replace(/\/+$/, "")}/api/document/${encodeURIComponent(domain)}/decisions?${query}`;
  let file: ArrayBuffer;
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
    const reply = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(120_000) });
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
    file = await reply.arrayBuffer();
  } catch (error) {
    return { verdict: "unchecked", claims: [], reason: `the evidence could not be fetched: ${String(error)}`, checkpoint: null };
  }
  return checked(new Uint8Array(file), { ...expected, role: as || undefined, now: Math.floor(Date.now() / 1000) });
}
