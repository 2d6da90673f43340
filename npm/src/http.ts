// One request to a domain's routes, sent again while its failure may pass.

import { stringify } from "lossless-json";
import { readJson } from "./json.js";
import type { ErrorDetail } from "./schema.js";

export interface Connection {
  /** It may have a path, such as `https://example.com/decisions`. */
  server: string;
  domain: string;
  token: string;
  /** How often a request is sent again after an outage or a rate limit. The default is 3. */
  retries?: number;
  /** How long one attempt may take. The default is 60,000. */
  timeoutMs?: number;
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

export const NOT_LINEAGE: ErrorDetail = { class: "", message: "the answer is not from a Lineage server" };

const MAY_PASS = [408, 429, 500, 502, 503, 504];
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 60_000;

/** Between half and all of a wait that doubles, so that clients which failed together do not return together. */
export function backoffMs(failures: number): number {
  return (Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (1 + Math.random())) / 2;
}

interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

function answerOf<T>({ status, headers, text }: Reply): T {
  const isJson = headers.get("content-type")?.startsWith("application/json");
  const answer = isJson ? readJson<T & { error?: ErrorDetail }>(text) : undefined;
  // A rejection is a decision, under 409.
  if (answer && !answer.error && (status < 300 || status === 409)) return answer;
  throw new LineageError(status, answer?.error?.class ? answer.error : NOT_LINEAGE);
}

/** A GET, or with a `body` a POST. A body that logs anything must hold an `id`, since it may arrive twice. */
export async function send<T>(connection: Connection, route: string, body?: object): Promise<T> {
  const { server, domain, token, retries = 3, timeoutMs = 60_000 } = connection;
  const url = `${server.replace(/\/+$/, "")}/api/agent/${encodeURIComponent(domain)}/${route}`;
  const headers = { Authorization: `Bearer ${token.trim()}`, "Content-Type": "application/json" };
  const request = { method: body ? "POST" : "GET", headers, body: stringify(body) };
  const attempt = async (): Promise<Reply> => {
    const response = await fetch(url, { ...request, signal: AbortSignal.timeout(timeoutMs) });
    return { status: response.status, headers: response.headers, text: await response.text() };
  };
  for (let failures = 0; failures < retries; failures++) {
    const reply = await attempt().catch(() => undefined);
    if (reply && !MAY_PASS.includes(reply.status)) return answerOf(reply);
    const askedMs = Number(reply?.headers.get("retry-after")) * 1000;
    await new Promise((wake) => setTimeout(wake, Math.min(askedMs || backoffMs(failures), LONGEST_WAIT_MS)));
  }
  return answerOf(await attempt());
}
