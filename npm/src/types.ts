import type { LosslessNumber } from "lossless-json";

/** A value that the reader may not see is `{withheld: true}`; one that was erased, `{erased: true}`. */
export type Value = null | boolean | string | number | LosslessNumber | Value[] | { [name: string]: Value };
/** A number may also be sent as a bigint, or as text. */
export type Input = null | boolean | string | number | bigint | LosslessNumber | Input[] | { [name: string]: Input };
export type Fields = Record<string, Value>;

export type Status = "confirmed" | "rejected" | "referred" | "reversed" | "noted";
export type Verdict = "verified" | "failed" | "unchecked";
export type Mode = "replay" | "refold";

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

export interface Check {
  name: string;
  expression: Value;
  evaluated: boolean;
  error?: string;
  values: { expression: string; value: Value }[];
}

export interface Receipt {
  origin: string;
  entryIndex: number;
  record: string;
  checkpoint: string;
}

export interface Decision {
  effectId: string;
  intentId: string | null;
  status: Status;
  origin: "decided" | "recorded";
  at: string;
  proposer: { id: Value; role: Value } | null;
  params: Fields;
  conditions: Check[];
  failedCheck: string | null;
  changes: { entity: string; id: Value; field: Value; before: Value; after: Value }[];
  /** The rows whose lineage it joins, as far as the reader sees them. */
  rows: { entity: string; id: string }[];
  /** How it stands after every appeal, review and reversal. `status` is that of this record alone. */
  now: { state: string; status: Status; word: string; line: string; mayAppeal: boolean };
  /** The decision and all that followed it, in order. Absent if nothing did. */
  case?: { kind: string; at: string; title: string; said: Value; notes: string[] }[];
  explanation: string[];
  recourse?: { changes: { param: string; value: Value }[]; unresolved: string[] };
  entryIndex: number;
  record: string;
  [more: string]: unknown;
}

export interface Counterfactual {
  mode: Mode;
  /** The row in that world; null if it would not exist, or if the subject is a decision. */
  state: Fields | null;
  flipped: { effectId: string; from: Status; to: Status; failedCheck: string | null }[];
  masked: boolean;
  /** What could not be decided again from what the reader was shown. */
  undecided: { effectId: string; checks: string[] }[];
}

export interface LineageDocument {
  subject: { entity: string; id: string } | null;
  lineage: Decision[];
  currentState: Fields | null;
  counterfactual?: Counterfactual;
  next: number | null;
  /** How many entries the log had. */
  size: number;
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
  receipt?: string | Receipt;
  as?: string;
  viewer?: string;
  lang?: string;
} & ({ entity: string; row: string; effect?: never } | { effect: string; entity?: never; row?: never });
