// A reverse proxy in front of a server, which a test can break and mend.

import { createServer, request } from "node:http";
import type { Server } from "./lineage.ts";
import { listen } from "./net.ts";

/** `silent` is a phone that has changed network: nothing arrives, and nothing is closed. */
export type Weather = "clear" | "silent" | "not-found" | "sign-in-page";

export class Gateway {
  url = "";
  #weather: Weather = "clear";
  /** Stops each reply that is under way. */
  readonly #replies = new Set<(weather: Weather) => void>();

  static async before(server: Server): Promise<Gateway> {
    const gateway = new Gateway();
    gateway.url = await listen(createServer((asked, reply) => {
      // The app's own files always arrive, as they would from a cache.
      const weather = asked.url?.startsWith("/api/") ? gateway.#weather : "clear";
      if (weather === "silent") return;
      if (weather !== "clear") return void reply.writeHead(weather === "not-found" ? 404 : 200).end("<style>p { }</style><p>Hello");
      const onward = request(server.url + asked.url, { method: asked.method, headers: asked.headers }, (answer) => {
        const stop = (now: Weather): void => void (now === "silent" ? answer.unpipe(reply) : reply.destroy());
        gateway.#replies.add(stop);
        reply.on("close", () => gateway.#replies.delete(stop));
        answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers));
      });
      reply.on("close", () => onward.destroy());
      asked.pipe(onward.on("error", () => reply.destroy()));
    }));
    return gateway;
  }

  set(weather: Weather): void {
    this.#weather = weather;
    if (weather !== "clear") for (const stop of this.#replies) stop(weather);
  }
}
