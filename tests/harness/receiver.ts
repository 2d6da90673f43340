// A webhook's receiver on loopback. It checks each delivery with the library of Standard Webhooks.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import type { Json } from "./lineage.ts";
import { listen } from "./net.ts";
import { until } from "./wait.ts";

export interface Attempt {
  id: string;
  body: string;
  /** Undefined if the signature does not hold. */
  event?: Json;
  status: number;
  /** When it came, in milliseconds. */
  at: number;
}

export class Receiver {
  url = "";
  secret = "";
  readonly attempts: Attempt[] = [];
  /** The status with which a delivery that is truly signed is answered. */
  answer: (event: Json) => number | Promise<number> = () => 204;

  static async start(): Promise<Receiver> {
    const self = new Receiver();
    const server = createServer(async (request, response) => {
      const [at, body, headers] = [Date.now(), await text(request), request.headers as Record<string, string>];
      const event = self.#verified(body, headers);
      const status = event ? await self.answer(event) : 401;
      self.attempts.push({ id: headers["webhook-id"], body, event, status, at });
      response.writeHead(status, { Location: "/elsewhere" }).end();
    });
    self.url = `${await listen(server)}/hook`;
    return self;
  }

  #verified(body: string, headers: Record<string, string>): Json {
    try {
      return new Webhook(this.secret).verify(body, headers);
    } catch {
      return undefined;
    }
  }

  /** What it has accepted, in order, with any repeats. */
  get events(): Json[] {
    return this.attempts.filter(({ status }) => status < 300).map(({ event }) => event);
  }

  /** Waits until it has accepted `count` events, and gives all. */
  async heard(count: number): Promise<Json[]> {
    await until(() => this.events.length >= count);
    return this.events;
  }
}
