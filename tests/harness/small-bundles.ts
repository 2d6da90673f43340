// A relay that sends an audit one run at a time, so that a short log takes as many bundles as a long one.

import { createServer } from "node:http";
import { type Bundle, readBundle, writeBundle } from "./bundle.ts";
import type { Server } from "./lineage.ts";
import { listen } from "./net.ts";

export interface Changes {
  bundle?: (bundle: Bundle) => void;
  /** It may change a tile's bytes, and holds the tile back until it returns. */
  tile?: (path: string, bytes: Buffer) => Promise<void>;
  /** Runs in each worker before its own code. */
  worker?: string;
}

/** Gives its origin. The server's headers are passed on, and so its content security policy. */
export function inSmallBundles(server: Server, changes: Changes = {}): Promise<string> {
  return listen(createServer(async (request, reply) => {
    const [path = "", token] = [request.url, request.headers.authorization?.replace("Bearer ", "")];
    const { status, headers, bytes } = await server.send(path, token, { headers: { "Accept-Encoding": "identity" } });
    let body: Buffer | string = bytes;
    if (path.includes("/worker.js?")) body = `${changes.worker ?? ""}\n${bytes}`;
    if (path.startsWith("/tlog/tile/")) await changes.tile?.(path, bytes);
    if (path.includes("/range?") && status === 200) {
      const bundle = readBundle(bytes);
      bundle.runs.length = 1;
      changes.bundle?.(bundle);
      body = writeBundle(bundle);
    }
    const kept = [...headers].filter(([name]) => ["content-type", "content-security-policy"].includes(name));
    reply.writeHead(status, { ...Object.fromEntries(kept), Connection: "close" }).end(body);
  }));
}

/** Proposals for the deals story. */
export function scores(count: number): object[] {
  const line = { at: "2026-06-01T09:00:00Z", user: "sam", role: "support", intent: "score_deal" };
  return Array.from({ length: count }, (_, n) => ({ id: `s${n}`, ...line, params: { deal: "deal_42", score: n } }));
}
