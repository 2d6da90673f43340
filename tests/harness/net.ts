// Loopback: free ports, servers of the tests' own, and HTTP by hand.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server as Listener } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import type { Server } from "./lineage.ts";

export function freePort(): number {
  const script = "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(`${s.address().port}`); s.close(); })";
  return Number(execFileSync(process.execPath, ["-e", script], { encoding: "utf8" }));
}

/** Gives its origin. It does not keep the tests from ending. */
export async function listen(server: Listener): Promise<string> {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Gives what is sent in place of a reply's body, or nothing to pass it on. */
export type Lie = (url: URL, body: Buffer) => Buffer | string | object | undefined;

/** Serves `answer` on loopback until the tests end. */
export function mock(answer: (url: URL) => Promise<{ status: number; body: Buffer | string }>): Promise<string> {
  const server = createServer(async (request, response) => {
    const { status, body } = await answer(new URL(request.url ?? "", "http://mock"));
    response.writeHead(status, { Connection: "close" }).end(body);
  });
  return listen(server);
}

export function liar(honest: Server, lie: Lie, token?: string): Promise<string> {
  return mock(async (url) => {
    const { status, bytes } = await honest.get(url.pathname + url.search, token);
    const body = (status === 200 ? lie(url, bytes) : undefined) ?? bytes;
    return { status, body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body) };
  });
}

/** A connection on which a test writes HTTP by hand. */
export class Wire {
  received = "";
  readonly socket: Socket;
  readonly closed: Promise<unknown>;

  constructor(server: { url: string }, first: string) {
    this.socket = connect(Number(new URL(server.url).port), "127.0.0.1");
    this.socket.on("data", (chunk) => (this.received += chunk));
    this.closed = once(this.socket, "close").catch(() => {});
    this.socket.write(first);
  }
}

export function head(method: string, path: string, token: string, ...more: string[]): string {
  return [`${method} ${path} HTTP/1.1`, "Host: test", `Authorization: Bearer ${token}`, ...more, "", ""].join("\r\n");
}
