import type * as Api from "./schema.js";

export type { CheckView as Check, Mode, Receipt, Status } from "./schema.js";
export type { Fields, Input, Value } from "./values.js";

export type Verdict = "verified" | "failed" | "unchecked";

export interface Finding {
  claim: "intact" | "logged" | "noGaps" | "complete" | "notRewritten" | "replayed" | "confirmedOutside" | "nothingNewer" | "witnessed";
  standing: "holds" | "fails" | "notChecked";
  reason: string;
  /** The entry at fault. */
  entry: number | null;
  /** Of `nothingNewer`, if it holds: the time up to which it does. */
  asOf?: string;
  /** Of `witnessed`: how many entries a quorum has seen, and what each witness said. */
  vouched?: { size: number; by: { name: string; size: number; at: string }[]; policyGiven: boolean };
  /** Of `logged`: the origins that the log went on from. */
  continues?: { from: string; to: string; at: string; kept: number; lastSize: number; lastRoot: string }[];
}

/** The description lets a field that may be null be absent too. These never are. */
type Always<T, Names extends keyof T> = Omit<T, Names> & Required<Pick<T, Names>>;

/** One that is logged, and so has the ids that a dry run lacks. */
export interface Decision extends Always<Api.Decision, "intentId" | "proposer" | "failedCheck"> {
  effectId: string;
  origin: "decided" | "recorded";
  recourse?: Api.Recourse;
  entryIndex: number;
  record: string;
  [more: string]: unknown;
}

export interface Counterfactual extends Always<Api.CounterfactualView, "state"> {
  flipped: Always<Api.Flip, "failedCheck">[];
}

export interface LineageDocument extends Always<Api.Document, "subject" | "currentState" | "next"> {
  lineage: Decision[];
  counterfactual?: Counterfactual;
}

/** One row, or one decision, and who reads it. */
export type Target = {
  server: string;
  domain: string;
  token?: string;
  /** As `lineage key` prints it. Without it, the server's own is believed. */
  logKey?: string;
  /** The text of a C2SP witness policy. Without it, the operator's own is used. */
  policy?: string;
  /** A receipt or its `record`. The check fails if that record is not sent. */
  receipt?: string | Api.Receipt;
  as?: string;
  viewer?: string;
  lang?: string;
} & ({ entity: string; row: string; effect?: never } | { effect: string; entity?: never; row?: never });
