// Decisions that wait on disk until Lineage has logged them. For Node; docs/clients.md has the rules.

import { join } from "node:path";
import { stringify } from "lossless-json";
import type { Recorded } from "./client.js";
import { backoffMs, type Connection, LineageError, NOT_LINEAGE, send } from "./http.js";
import { newId } from "./id.js";
import { readJson } from "./json.js";
import type { DecisionReply, ErrorDetail } from "./schema.js";
import { Spool } from "./spool.js";

export interface OutboxOptions extends Omit<Connection, "retries"> {
  /** Each domain gets a folder inside it. */
  folder: string;
  /** Told of each decision that is set aside, and of why sending has stopped. The default is `console.warn`. */
  warn?: (message: string) => void;
}

export interface Flushed {
  sent: number;
  /** The files that were set aside. */
  refused: string[];
  waiting: number;
  /** Why some still wait. */
  error?: Error;
}

/** A file's content. */
interface Entry {
  queuedAt: string;
  decision: Recorded;
}

/** The server's limit on a body, less room for the brackets around a decision. */
const MAX_BYTES = (8 << 20) - 2;
/** How often an idle outbox looks for what another process has left. */
const IDLE_MS = 30_000;

/** A decision that no later attempt would get logged. */
class Refusal extends Error {}

function entryOf(bytes: Buffer): Entry {
  try {
    const entry = readJson<Entry>(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    if (bytes.length <= MAX_BYTES && (entry.decision.id ?? "") !== "") return entry;
  } catch {}
  throw new Refusal("the file is damaged or too large, or its decision has no id");
}

const rowOf = ({ decision: { subject } }: Entry) => `${subject?.entity}/${subject?.id}`;

/** A 500 may be the store's doing or one decision's. So may a refusal by a firewall on the way. */
function isDoubtful(error: unknown): error is LineageError {
  return error instanceof LineageError && (error.status === 500 || (!error.class && [400, 403].includes(error.status)));
}

/** As when another user has moved the file back from `refused`. */
function refuseIfUnreadable(error: NodeJS.ErrnoException): never {
  throw error.code === "EACCES" || error.code === "EISDIR" ? new Refusal(`the file cannot be read: ${error.code}`) : error;
}

export class Outbox {
  readonly #connection: Connection;
  readonly #spool: Spool;
  readonly #warn: (message: string) => void;
  /** One flush runs at a time, in this order. */
  #flushing: Promise<unknown> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #failures = 0;
  #isDue = false;
  #isClosed = false;

  /** Starts sending, first what an earlier process left. */
  constructor({ folder, warn = console.warn, ...connection }: OutboxOptions) {
    this.#connection = { ...connection, retries: 0 };
    this.#spool = new Spool(join(folder, encodeURIComponent(connection.domain)));
    this.#warn = warn;
    this.#flushIn(0);
  }

  /** Resolves with the decision's `id` once it is on disk. It never waits for the server. */
  async record(decision: Recorded): Promise<string> {
    const id = decision.id ?? newId();
    const text = stringify({ queuedAt: new Date().toISOString(), decision: { ...decision, id } }) ?? "";
    if (Buffer.byteLength(text) > MAX_BYTES) throw new RangeError("a decision may take at most 8 MiB");
    await this.#spool.add(text);
    if (this.#failures === 0) this.#flushIn(0);
    return String(id);
  }

  /** Tries now to send all that waits. An outage is an answer, not an error. */
  flush(): Promise<Flushed> {
    const flushed = this.#flushing.then(() => this.#sendAll());
    this.#flushing = flushed.catch(() => {});
    return flushed;
  }

  /** Stops sending, after one more try. What still waits is sent when the folder is next opened. */
  close(): Promise<Flushed> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    return this.flush();
  }

  #flushIn(ms: number): void {
    if (this.#isClosed || this.#isDue) return;
    clearTimeout(this.#timer);
    this.#isDue = ms === 0;
    this.#timer = setTimeout(() => void this.#flushInBackground(), ms).unref();
  }

  async #flushInBackground(): Promise<void> {
    await this.#flushing;
    this.#isDue = false;
    const { error } = await this.flush().catch((error: Error) => ({ error }));
    if (error && this.#failures === 0) this.#warn(`Lineage: decisions wait in ${this.#spool.folder}: ${JSON.stringify(error.message)}`);
    this.#failures = error ? this.#failures + 1 : 0;
    this.#flushIn(error ? backoffMs(this.#failures) : IDLE_MS);
  }

  async #sendAll(): Promise<Flushed> {
    const flushed: Flushed = { sent: 0, refused: [], waiting: 0 };
    await this.#spool.removeAbandonedDrafts();
    try {
      let suspects = new Set<string>();
      do suspects = await this.#sendEach(flushed, suspects);
      while (suspects.size > 0);
    } catch (error) {
      flushed.error = error as Error;
    }
    return { ...flushed, waiting: (await this.#spool.names()).length };
  }

  /**
   * A doubtful failure holds back only its row. Gives the suspects: those that met one before the server took another
   * decision. A suspect's second failure is its own doing.
   */
  async #sendEach(flushed: Flushed, suspects: Set<string>): Promise<Set<string>> {
    delete flushed.error;
    const failed: string[] = [];
    const newSuspects = new Set<string>();
    const heldRows = new Set<string>();
    for (const name of await this.#spool.names()) {
      let row = "";
      try {
        const bytes = await this.#spool.read(name).catch(refuseIfUnreadable);
        if (!bytes) continue;
        const entry = entryOf(bytes);
        row = rowOf(entry);
        if (heldRows.has(row)) continue;
        await this.#deliver(entry);
        await this.#spool.remove(name);
        flushed.sent++;
        for (const earlier of failed.splice(0)) newSuspects.add(earlier);
      } catch (error) {
        if (error instanceof Refusal || (isDoubtful(error) && suspects.has(name))) {
          flushed.refused.push(await this.#setAside(name, error.message));
        } else if (isDoubtful(error)) {
          flushed.error = error;
          failed.push(name);
          heldRows.add(row);
        } else {
          throw error;
        }
      }
    }
    return newSuspects;
  }

  async #setAside(name: string, why: string): Promise<string> {
    const path = await this.#spool.setAside(name, why);
    this.#warn(`Lineage: a decision was not logged, and is kept as ${path}: ${JSON.stringify(why)}`);
    return path;
  }

  async #deliver({ queuedAt, decision }: Entry): Promise<void> {
    let error = await this.#post({ ...decision, at: decision.at ?? queuedAt });
    // An app that queues one id twice means one decision, though the two were queued at different times.
    if (error?.class === "KeyReused") error = await this.#post(decision);
    if (error?.class === "Internal") throw new LineageError(500, error);
    if (error) throw new Refusal(error.message);
  }

  /** Gives what is wrong with the decision, if anything. In an array, that comes apart from what is wrong with the request. */
  async #post(decision: Recorded): Promise<ErrorDetail | undefined> {
    type Result = Partial<DecisionReply> & { error?: ErrorDetail };
    try {
      const result = (await send<{ results?: Result[] }>(this.#connection, "record", [decision])).results?.[0];
      if (!result?.receipt && !result?.error) throw new LineageError(200, NOT_LINEAGE);
      return result.error;
    } catch (error) {
      if (error instanceof LineageError && (error.class === "BadRequest" || error.status === 413)) return error;
      throw error;
    }
  }
}
