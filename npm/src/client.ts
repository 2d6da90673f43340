// The HTTP routes, for an app's back end. What they answer is the server's word: `verify` and `view` check it.

import { type Connection, send } from "./http.js";
import { newId } from "./id.js";
import type * as Api from "./schema.js";
import type { Decision, Input, LineageDocument, Receipt } from "./types.js";

export { type Connection, LineageError } from "./http.js";
export type { DecisionsQuery, LinkBody as LinkRequest, RecordBody as Recorded } from "./schema.js";
export type { Api };

export type Answered = Decision & { receipt: Receipt };
export type ExecOptions = Omit<Api.ExecBody, "params" | "dryRun">;

/** With an idempotency key, so that it is logged once however often it is sent. */
const withId = <T extends Pick<Api.ExecBody, "id">>(body: T): T => ({ ...body, id: body.id ?? newId() });

export class Lineage {
  readonly #connection: Connection;

  constructor({ server, domain, token, retries, timeoutMs }: Connection) {
    this.#connection = { server, domain, token, retries, timeoutMs };
  }

  /** Proposes an intent. A rejection or a referral is an answer, not an error: read `status`. */
  exec(intent: string, params: Record<string, Input>, options: ExecOptions = {}): Promise<Answered> {
    return send(this.#connection, `exec/${encodeURIComponent(intent)}`, { params, ...withId(options) });
  }

  /** What `exec` would answer now. Nothing is logged, so it has no id and no receipt. The role needs `dryRuns`. */
  dryRun(intent: string, params: Record<string, Input>, options: ExecOptions = {}): Promise<Api.DecisionReply> {
    return send(this.#connection, `exec/${encodeURIComponent(intent)}`, { params, ...options, dryRun: true });
  }

  /** Keeps a decision that another system made. */
  record(decision: Api.RecordBody): Promise<Answered> {
    return send(this.#connection, "record", withId(decision));
  }

  /** Up to 1,000. Each gets its own result, in order: a decision, or an `error`. */
  async recordAll(decisions: Api.RecordBody[]): Promise<Api.RecordResult[]> {
    return (await send<{ results: Api.RecordResult[] }>(this.#connection, "record", decisions.map(withId))).results;
  }

  /** One page. Pass the reply's `next` as `after` for the following one. */
  decisions(query: Api.DecisionsQuery = {}): Promise<LineageDocument> {
    const pairs = Object.entries(query).flatMap(([name, given]) => [given ?? []].flat().map((value) => [name, String(value)]));
    return send(this.#connection, `decisions?${new URLSearchParams(pairs)}`);
  }

  /** A token that can only read and appeal, to hand to a page. */
  link(request: Api.LinkBody): Promise<Api.Link> {
    return send(this.#connection, "links", request);
  }
}
