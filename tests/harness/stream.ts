// A reader of server-sent events that can send a token.

import type { Json } from "./lineage.ts";

export interface Sent {
  event?: string;
  id?: string;
  data?: Json;
}

export class Stream {
  /** What a browser would send as Last-Event-ID. */
  lastId = "";
  readonly #closing = new AbortController();
  #events?: AsyncGenerator<Sent>;

  /** Resolves once the server has fixed where the stream starts. */
  static async open(url: string, token: string, lastId?: string): Promise<Stream> {
    const stream = new Stream();
    const headers = { Authorization: `Bearer ${token}`, ...(lastId ? { "Last-Event-ID": lastId } : {}) };
    const response = await fetch(url, { headers, signal: stream.#closing.signal });
    if (!response.ok || !response.body) throw new Error(`${response.status} ${await response.text()}`);
    // Node cancels a body that is not locked by the time its response is collected.
    stream.#events = events(response.body.values());
    return stream;
  }

  /** The next event with an id or data; undefined once the stream has ended. */
  async next(): Promise<Sent | undefined> {
    const sent: Sent | undefined = (await this.#events?.next())?.value;
    this.lastId = sent?.id ?? this.lastId;
    return sent;
  }

  /** The data of the next `count` events that have any. */
  async take(count: number): Promise<Json[]> {
    const taken: Json[] = [];
    while (taken.length < count) {
      const sent = await this.next();
      if (!sent) throw new Error(`the stream ended after ${taken.length} of ${count} events`);
      if (sent.data) taken.push(sent.data);
    }
    return taken;
  }

  close(): void {
    this.#closing.abort();
  }
}

async function* events(body: AsyncIterable<Uint8Array>): AsyncGenerator<Sent> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of body) {
    const blocks = (rest + decoder.decode(chunk, { stream: true })).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const { event, id, data } = Object.fromEntries([...block.matchAll(/^(\w+): ?([^\n]*)/gm)].map((line) => line.slice(1)));
      if (id || data) yield { event, id, data: data && JSON.parse(data) };
    }
  }
}
