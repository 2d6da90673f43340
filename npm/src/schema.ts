// Written from /api/openapi.json by tests/clients/make.ts. Do not edit it.

import type { Fields, Input, Numeric, Value } from "./values.js";

/** Each list holds whole sentences, and may be empty. */
export interface Account {
  changed: Fact[];
  /** The named values. */
  computed?: Fact[];
  /** Who answers for it. */
  controller?: string | null;
  /** What the reader's own check could not rule out. */
  doubts?: string[];
  /** In the order checked, so the first is `failedCheck`. */
  failed: CheckInWords[];
  /** Whether a person took part. */
  involvement: string[];
  /** The fields that another system set with a request that it did not confirm. They are not what the request brought about. */
  noted?: Fact[];
  /** Anything else: a reversal's cascade, a person's statement, what a source said. */
  notes: string[];
  /** "This request was refused." */
  outcome: string;
  passed: CheckInWords[];
  /** What would have passed, and what that leaves open. */
  recourse: string[];
  /** Where its review stands, if it was referred or appealed. */
  review: string[];
  /** One word: "Refused". */
  status: string;
  /** Which rows of tables gave them. */
  tables?: string[];
  /** What was asked for: "Ask for a refund". */
  title: string;
  /** The parameters, then the stored values that the checks read. */
  used: Fact[];
  /** The checks that failed, and that a reviewer set aside. */
  waived: CheckInWords[];
  /** What is withheld from this reader, or was erased. */
  withheld: string[];
}

export interface Adjustment {
  param: string;
  value: Value;
}

export interface AppealView {
  appellant: Proposer;
  at: string;
  effectId: string;
  entryIndex: number;
  record: Digest;
  statement: Value;
}

export interface AssignmentView {
  /** Null if it was given back. */
  assignee: Value;
  /** What the reviewer who handed it on wrote, or null. */
  note: Value;
}

export interface AttachmentView {
  name: string;
  /** In hex. */
  sha256: string;
  /** In bytes. */
  size: number;
}

export type Automated = "solely" | "assisted" | "human";

export interface Cascade {
  cascade: Cascade[];
  effectId: string;
  failedCheck: Value;
}

export interface CaseEvent {
  at: string;
  /** The files of a message, in the order in which the `attachments` route counts them. */
  attachments?: AttachmentView[];
  /** The person who acted. Null where rules did. */
  by?: Proposer | null;
  effectId: string;
  entryIndex: number;
  kind: CaseEventKind;
  /** Further sentences, such as the reasons for a refusal that no longer holds. */
  notes: string[];
  /** Of a review. */
  outcome?: ReviewOutcome | null;
  /** Whether that person is the reader. */
  own: boolean;
  record: Digest;
  /** That person's own words, or null. */
  said: Value;
  /** Of a decision, its verdict when it was made. */
  status?: Status | null;
  /** What happened, in one sentence. */
  title: string;
}

export type CaseEventKind = "decided" | "referred" | "appealed" | "message" | "corrected" | "reviewed" | "decidedAgain" | "reversed";

/** One check in words. */
export interface CheckInWords {
  /** What the rule found, if `reason` is the author's. */
  detail?: string | null;
  /** If it was false and names a scorecard: the factors that cost points, most first. */
  factors?: CheckInWords[];
  name: string;
  /** The author's reason for a failure, or else what the rule found. */
  reason: string;
  remedy?: string | null;
  title: string;
}

export interface CheckView {
  /** This reader lacks a value that it needs, so its verdict is as stated. */
  asStated?: boolean;
  contributors?: Contributors | null;
  /** Why it could not be evaluated. */
  error?: string | null;
  evaluated: boolean;
  /** Withheld if the rule is secret. */
  expression: Value;
  name: string;
  title: string;
  values: ValueRead[];
  waived?: boolean;
}

export type Confinement = Confinement1 | Confinement2;

export interface Confinement1 {
  row: RowKey;
}

export interface Confinement2 {
  decision: string;
}

export interface Contributor {
  /** The decision that added the row. */
  effectId: Value;
  entity: string;
  id: Value;
  /** What it added to a sum, a minimum or a maximum. */
  value?: Value;
}

/** The rows that an aggregate counted. If the reader is not shown them, an object such as `{"withheld": true}`. */
export type Contributors = Contributor[] | Fields;

export interface CostBody {
  /** A number, or its digits as text. */
  amount: Input;
  unit?: string | null;
}

export interface CostView {
  amount: Value;
  unit: Value;
}

export interface CounterfactualView {
  flipped: Flip[];
  masked: boolean;
  mode: Mode;
  state?: Fields | null;
  undecided: Undecided[];
  without: string[];
}

export interface Damage {
  /** Given for a version of the rules. Any other record may be one that the caller does not see. */
  entry?: number | null;
}

export interface Decision {
  /** The same and more, arranged for a page. */
  account: Account;
  alpha?: string | null;
  at: string;
  /** The irreversible decision that stopped a reversal. */
  blockedBy?: Value;
  /** Who sent it in the proposer's name. */
  caller?: Proposer | null;
  cascade?: Cascade[] | null;
  /** The decision and all that followed it, in order. Absent if nothing did. */
  case?: CaseEvent[];
  changes: FieldChange[];
  /** The decision that a reversal, an appeal or a review concerns. */
  concerns?: Value;
  conditions: CheckView[];
  cost?: CostView | null;
  domain: string;
  /** Null in a dry run. */
  effectId: string | null;
  /** Null in a dry run. */
  entryIndex: number | null;
  /** Plain sentences. */
  explanation: string[];
  failedCheck?: string | null;
  failedCondition?: FailedCondition | null;
  intentId?: string | null;
  /** The invariant that a reversal names as its cause. */
  invariant?: string | null;
  invariantsChecked: InvariantView[];
  /** Of its intent; for a refused reversal, of the decision that stopped it. */
  irreversibility?: Irreversible | null;
  kind: Kind;
  loggedAt: string;
  /** A reversal that the reader is not shown in full, and that may have undone it. */
  mayBeReversedBy?: number | null;
  /** How it stands after every appeal, review and reversal. `status` is that of this record alone. */
  now: Now;
  /** `decided` here, or `recorded` from another system. */
  origin: string;
  /** What a review's own record settled on. */
  outcome?: ReviewOutcome | null;
  params: Fields;
  parent?: Value;
  preapproval?: Preapproval | null;
  proposer?: Proposer | null;
  /** The words of whoever reversed, appealed, reviewed or erased. */
  reason?: Value;
  /** In edition 2, the checks that were false and the factors that stand for them. Or what a recorded decision's source gave. */
  reasons?: Reason[] | null;
  /** Null in a dry run. */
  record: Digest | null;
  recourse?: Recourse | null;
  reversedBy?: string | null;
  /** On a decision that was referred or appealed. */
  review?: ReviewView | null;
  /** The rows whose lineage it joins, as far as the reader sees them. */
  rows: RowKey[];
  /** The record of the domain version in force. */
  rules?: Digest | null;
  /** The score that a recorded decision's source gave. */
  score?: ScoreView | null;
  status: Status;
  target?: string | null;
  title?: string | null;
  /** In edition 2: each named value, and null for one that could not be computed. */
  values?: Record<string, Value> | null;
}

/** A record as its sender sees it. */
export interface DecisionReply {
  /** The same and more, arranged for a page. */
  account: Account;
  alpha?: string | null;
  at: string;
  /** The irreversible decision that stopped a reversal. */
  blockedBy?: Value;
  /** Who sent it in the proposer's name. */
  caller?: Proposer | null;
  cascade?: Cascade[] | null;
  /** The decision and all that followed it, in order. Absent if nothing did. */
  case?: CaseEvent[];
  changes: FieldChange[];
  /** The decision that a reversal, an appeal or a review concerns. */
  concerns?: Value;
  conditions: CheckView[];
  cost?: CostView | null;
  domain: string;
  /** Null in a dry run. */
  effectId: string | null;
  /** Null in a dry run. */
  entryIndex: number | null;
  /** Plain sentences. */
  explanation: string[];
  failedCheck?: string | null;
  failedCondition?: FailedCondition | null;
  intentId?: string | null;
  /** The invariant that a reversal names as its cause. */
  invariant?: string | null;
  invariantsChecked: InvariantView[];
  /** Of its intent; for a refused reversal, of the decision that stopped it. */
  irreversibility?: Irreversible | null;
  kind: Kind;
  loggedAt: string;
  /** A reversal that the reader is not shown in full, and that may have undone it. */
  mayBeReversedBy?: number | null;
  /** How it stands after every appeal, review and reversal. `status` is that of this record alone. */
  now: Now;
  /** `decided` here, or `recorded` from another system. */
  origin: string;
  /** What a review's own record settled on. */
  outcome?: ReviewOutcome | null;
  params: Fields;
  parent?: Value;
  preapproval?: Preapproval | null;
  proposer?: Proposer | null;
  /** The words of whoever reversed, appealed, reviewed or erased. */
  reason?: Value;
  /** In edition 2, the checks that were false and the factors that stand for them. Or what a recorded decision's source gave. */
  reasons?: Reason[] | null;
  /** Null in a dry run. */
  record: Digest | null;
  recourse?: Recourse | null;
  reversedBy?: string | null;
  /** On a decision that was referred or appealed. */
  review?: ReviewView | null;
  /** The rows whose lineage it joins, as far as the reader sees them. */
  rows: RowKey[];
  /** The record of the domain version in force. */
  rules?: Digest | null;
  /** The score that a recorded decision's source gave. */
  score?: ScoreView | null;
  status: Status;
  target?: string | null;
  title?: string | null;
  /** In edition 2: each named value, and null for one that could not be computed. */
  values?: Record<string, Value> | null;
  /** Nothing was logged. */
  dryRun?: boolean;
  /** Absent in a dry run. */
  receipt?: Receipt | null;
}

export interface DecisionsQuery {
  /** The role to read as. Only an auditor may name another */
  as?: string;
  /** The user to read as. Only an auditor may name another */
  viewer?: string;
  /** An entity */
  entity?: string;
  /** With `entity`, the row whose lineage is asked for */
  id?: string;
  /** One decision */
  effectId?: string;
  /** For an auditor: with the refusals that only named the row */
  attempts?: boolean;
  /** An expression over `row`, which is a decision */
  where?: string;
  /** How many decisions to draw */
  sample?: number;
  /** Makes a sample repeatable */
  seed?: string;
  /** Answer from the log's first entries, this many */
  size?: number;
  /** The `next` of the page before */
  after?: number;
  /** The size of a page: 100 unless given, and at most 500 */
  limit?: number;
  /** Which end comes first */
  order?: "oldest" | "newest";
  /** Only what concerns this user */
  person?: string;
  /** Decisions to leave out of a what-if */
  withoutEffect?: string[];
  /** Whether a what-if decides later decisions again */
  mode?: "refold" | "replay";
  /** The language of explanations, in place of Accept-Language */
  lang?: string;
}

/** A SHA-256 hash. */
export type Digest = string;

export type Direction = "higher" | "lower";

export interface Document {
  counterfactual?: CounterfactualView | null;
  currentState?: Fields | null;
  domain: string;
  format: string;
  lineage: Decision[];
  next?: number | null;
  reader: Reader;
  /** The state is as of the entry before this many. */
  size: number;
  subject?: RowKey | null;
}

export interface Error {
  error: ErrorDetail;
}

export interface ErrorDetail {
  /** For programs, such as `NotFound`. */
  class: string;
  /** Set if the cause is no outage, but a stored record that no longer matches its hash. */
  damage?: Damage | null;
  /** For people. Its wording may change. */
  message: string;
}

export interface ExecBody {
  /** Decides, and logs nothing. Needs `dryRuns`. */
  dryRun?: boolean;
  /** An idempotency key. */
  id?: Id | null;
  params?: Record<string, Input> | null;
  parent?: Id | null;
  /** Needs `actsFor`. */
  proposer?: Person | null;
}

export interface Fact {
  label: string;
  note?: string | null;
  value: string;
}

export interface FactorBody {
  name: string;
  /** The reason to give, if it is among the weightiest. */
  text?: Wording | null;
  /** What it added to the score. */
  weight: Numeric;
}

export interface FactorView {
  name: string;
  weight: Value;
}

export interface FailedCondition {
  actual: Value;
  entity: string;
  expected: Value;
  field: string;
  op: string;
}

export interface FieldChange {
  after: Value;
  before: Value;
  entity: string;
  /** Null for the removal of a row. */
  field: Value;
  id: Value;
}

/** A verdict that comes out differently. */
export interface Flip {
  effectId: string;
  entryIndex: number;
  failedCheck?: string | null;
  from: Status;
  intentId?: string | null;
  to: Status;
  /** The check that had failed. */
  wasFailing?: string | null;
}

/** An id. A number is read as its digits. */
export type Id = string | number;

export interface InvariantView {
  /** This reader lacks a value that it needs, so its verdict is as stated. */
  asStated?: boolean;
  contributors?: Contributors | null;
  /** Why it could not be evaluated. */
  error?: string | null;
  evaluated: boolean;
  /** Withheld if the rule is secret. */
  expression: Value;
  name: string;
  title: string;
  values: ValueRead[];
  waived?: boolean;
  passed: boolean;
}

export interface Irreversible {
  at?: string | null;
  point?: string | null;
  reason?: string | null;
}

/** What an entry holds. The numbers are the leaf's kind byte. */
export type Kind = "world" | "domain" | "decision" | "recorded" | "reversal" | "appeal" | "review" | "erasure" | "confirmation" | "mirrored" | "clock" | "message" | "assignment" | "correction" | "retention" | "key" | "origin" | "file";

export interface Link {
  expiresAt: string;
  token: string;
  url: string;
}

export interface LinkBody {
  effectId?: Id | null;
  entity?: string | null;
  /** In seconds. The default is 30 days, or longer while a case that the link reaches is open. */
  expiresIn?: number | null;
  id?: Id | null;
  role: string;
  user: Id;
}

export type Mode = "refold" | "replay";

export interface Now {
  /** "A person reviewed this request, and it is now confirmed." */
  line: string;
  /** Whether this reader is offered an appeal. The server decides who may make one. */
  mayAppeal: boolean;
  state: NowState;
  /** What it amounts to. Under review, what holds meanwhile. */
  status: Status;
  /** For a badge or a heading: "Confirmed after review". */
  word: string;
}

export type NowState = "asDecided" | "underReview" | "upheld" | "overturned" | "refusedAgain" | "foundFor" | "reviewed" | "reversed";

export interface Person {
  id?: Id | null;
  role?: string | null;
}

export interface Preapproval {
  checks: CheckView[];
  /** The grant's id; null if there was none. */
  grant: Value;
}

export interface Proposer {
  id: Value;
  role: Value;
}

/** One user acting as one role of a domain. */
export interface Reader {
  role: string;
  user: string;
  /** A link may reach only one row's lineage, or one decision. */
  within?: Confinement | null;
}

export interface Reason {
  /** The operator's reason code, or null. A recorded decision's reasons have none. */
  code?: Value | null;
  name: Value;
  /** Its place among the factors of a recorded decision's score, from 1. */
  rank?: number | null;
  text: Value;
}

export interface ReasonBody {
  name?: string | null;
  text?: Wording | null;
}

/** Names a record and a checkpoint that covers it. Its holder can later show that the record was dropped or changed. */
export interface Receipt {
  /** A signed note. */
  checkpoint: string;
  entryIndex: number;
  /** The log's name. */
  origin: string;
  record: Digest;
}

export interface RecordBody {
  at?: string | null;
  automated?: Automated | null;
  cost?: CostBody | null;
  /** An idempotency key. */
  id?: Id | null;
  intent: string;
  model?: Input;
  params?: Record<string, Input> | null;
  parent?: Id | null;
  proposer?: Person | null;
  reasons?: ReasonBody[] | null;
  ruleVersion?: Input;
  score?: ScoreBody | null;
  shownTo?: string[] | null;
  status: "confirmed" | "rejected" | "referred" | "noted";
  subject: SubjectBody;
}

/** One that is refused does not stop the others. */
export type RecordResult = DecisionReply | Error;

export interface Recourse {
  /** The server found it with rules that this reader lacks, so it is the server's word. */
  byServer?: boolean;
  changes: Adjustment[];
  /** The parameters that an outside model would have to compute again. */
  needsScoring: string[];
  /** The checks that this reader could not run with the changes. One that had failed is unresolved too. */
  notRerun: string[];
  /** The checks that would still fail. */
  unresolved: string[];
}

export type ReviewOutcome = "confirm" | "reject";

export type ReviewState = "open" | "settled";

export interface ReviewView {
  appeals: AppealView[];
  /** Only for reviewers and auditors, and absent until the case is first claimed. It is the server's word. */
  assignment?: AssignmentView | null;
  /** The effect id of the correction that waits for a second reviewer. */
  correction?: string | null;
  /** The decision that `confirm` logged. It may itself be a rejection. */
  decision?: Decision | null;
  /** The last day for an answer in the domain's zone, as `2026-06-05`. */
  due: string;
  outcome?: ReviewOutcome | null;
  reason: Value;
  /** Whether the rules sent it to a person, as opposed to an appeal. */
  referred: boolean;
  reviewedAt?: string | null;
  reviewer?: Proposer | null;
  state: ReviewState;
  /** The failed conditions that `confirm` waives. */
  waivable: string[];
}

export interface RowKey {
  entity: string;
  id: string;
}

export interface ScoreBody {
  /** Whether a higher or a lower score leads to this outcome. It must be given with `factors`. */
  direction?: Direction | null;
  factors?: FactorBody[];
  /** The roles that see the score and the weights. Auditors and the recorder always do. */
  shownTo?: string[];
  /** How many factors become reasons; 4 if not given. */
  top?: number | null;
  value: Numeric;
}

export type ScoreView = ScoreView1 | Value;

export interface ScoreView1 {
  /** Those that moved it furthest, either way, come first. */
  factors: FactorView[];
  value: Value;
}

export type Status = "confirmed" | "rejected" | "referred" | "noted" | "reversed";

export interface SubjectBody {
  entity: string;
  id: Id;
  owner?: Id | null;
  /** The row's fields as they stand afterwards. */
  set?: Record<string, Input> | null;
}

/** What could not be decided again, and so stands as stated. */
export interface Undecided {
  checks: string[];
  effectId: string;
}

export interface ValueRead {
  expression: string;
  label?: string | null;
  unit?: string | null;
  value: Value;
}

/** A text, or one for each language: `{"en": "…", "es": "…"}`. */
export type Wording = WordingForm;

/** A text, or one for each language. */
export type WordingForm = string | Record<string, string>;
