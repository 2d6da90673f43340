// The core's checks. A failed or an unfinished check is an answer; only bad options throw.

import { load } from "#wasm";
import * as core from "./core/core.js";
import { readJson } from "./json.js";
import { receiptText } from "./receipt.js";
import type { Finding, LineageDocument, Mode, Target, Verdict } from "./types.js";

export type Options = Target & {
  /** A checkpoint seen before. The check fails unless the log extends it. */
  since?: string;
};

export interface Checked {
  verdict: Verdict;
  claims: Finding[];
  /** Why checking stopped, if it did. */
  reason: string | null;
  /** Keep it, and give it as `since` next time. */
  checkpoint: string | null;
}

export interface Viewed extends Checked {
  /** Built here from the checked records; null unless the verdict is `verified`. */
  document: LineageDocument | null;
}

let loading: Promise<unknown> | undefined;

async function call(work: (request: string) => Promise<string>, { receipt, ...options }: Options): Promise<Viewed> {
  await (loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
  return readJson(await work(JSON.stringify({ ...options, receipt: receiptText(receipt) })));
}

/** Fetches a row's whole lineage, or one decision, and checks it. */
export async function verify(options: Options): Promise<Checked> {
  const { document: _, ...checked } = await call(core.verify, options);
  return checked;
}

/** As `verify`, with the document that the `decisions` route would give. */
export function view(options: Options): Promise<Viewed> {
  return call(core.view, options);
}

/** As `view`, with `document.counterfactual`: the world without some decisions. `mode` is `replay` unless given. */
export function whatIf(options: Options & { without: string[]; mode?: Mode }): Promise<Viewed> {
  return call(core.whatIf, options);
}
