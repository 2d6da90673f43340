// The HTTP routes, for an app's back end. What they answer is the server's word: `verify` and `view` check it.

import { stringify } from "lossless-json";
import { readJson } from "./json.js";
import type { Decision, Input, LineageDocument, Mode, Receipt, Status } from "./types.js";

type Inputs = Record<string, Input>;
/** A text, or one for each language tag. */
type Wording = string | Record<string, string>;

export type Answered = Decision & { receipt: Receipt };

export interface ExecOptions {
  /** An idempotency key: the same proposal again gets the first answer. */
  id?: string;
  parent?: string;
  proposer?: { id: string; role: string };
}

export interface Recorded extends ExecOptions {
  intent: string;
  status: Exclude<Status, "reversed">;
  subject: { entity: string; id: string; owner?: string; set?: Inputs };
  params?: Inputs;
  shownTo?: string[];
  reasons?: { name: string; text: Wording }[];
  /** A model's score. Its weightiest factors become ranked reasons; the figures go to auditors and `shownTo`. */
  score?: { value: Input; factors?: { name: string; weight: Input; text?: Wording }[]; direction?: "higher" | "lower"; top?: number; shownTo?: string[] };
  automated?: "solely" | "assisted" | "human";
  model?: string;
  ruleVersion?: string;
  cost?: { amount: Input; unit: string };
  at?: string;
}

export interface DecisionsQuery {
  entity?: string;
  id?: string;
  effectId?: string;
  as?: string;
  viewer?: string;
  withoutEffect?: string[];
  mode?: Mode;
  where?: string;
  sample?: number;
  seed?: string;
  size?: number;
  after?: number;
  limit?: number;
  order?: "oldest" | "newest";
  lang?: string;
}

export interface LinkRequest {
  role: string;
  user: string;
  entity?: string;
  id?: string;
  effectId?: string;
  /** In seconds. */
  expiresIn?: number;
}

export class LineageError extends Error {
  override name = "LineageError";
  readonly status: number;
  /** The error's class, such as `SessionExpired`; empty if the answer was not a Lineage server's. */
  readonly class: string;

  constructor(status: number, error: { class: string; message: string }) {
    super(error.message);
    this.status = status;
    this.class = error.class;
  }
}

export class Lineage {
  readonly #base: string;
  readonly #token: string;

  constructor({ server, domain, token }: { server: string; domain: string; token: string }) {
    this.#base = `${server.replace(/\/+$/, "")}/api/agent/${encodeURIComponent(domain)}`;
    this.#token = token.trim();
  }

  /** Proposes an intent. A rejection or a referral is an answer, not an error: read `status`. */
  exec(intent: string, params: Inputs, options: ExecOptions = {}): Promise<Answered> {
    return this.#send(`exec/${encodeURIComponent(intent)}`, { params, ...options });
  }

  /** What `exec` would answer now. Nothing is logged, so it has no id and no receipt. The role needs `dryRuns`. */
  dryRun(intent: string, params: Inputs, options: ExecOptions = {}): Promise<Pick<Decision, "status" | "failedCheck" | "conditions" | "changes" | "explanation" | "recourse"> & Record<string, unknown>> {
    return this.#send(`exec/${encodeURIComponent(intent)}`, { params, ...options, dryRun: true });
  }

  /** Keeps a decision that another system made. */
  record(decision: Recorded): Promise<Answered> {
    return this.#send("record", decision);
  }

  decisions(query: DecisionsQuery = {}): Promise<LineageDocument> {
    const pairs = Object.entries(query).flatMap(([name, given]) => [given ?? []].flat().map((value) => [name, String(value)]));
    return this.#send(`decisions?${new URLSearchParams(pairs)}`);
  }

  /** A token that can only read and appeal, to hand to a page. */
  link(request: LinkRequest): Promise<{ token: string; url: string; expiresAt: string }> {
    return this.#send("links", request);
  }

  async #send<T>(route: string, body?: object): Promise<T> {
    const headers = { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.#base}/${route}`, { method: body ? "POST" : "GET", headers, body: stringify(body) });
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    const answer = isJson ? readJson<T & { error?: { class: string; message: string } }>(await response.text()) : undefined;
    if (answer && !answer.error && (response.ok || response.status === 409)) return answer;
    throw new LineageError(response.status, answer?.error ?? { class: "", message: "the answer is not from a Lineage server" });
  }
}
