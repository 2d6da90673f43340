// The half of `peers.ts` that runs in the browser.

import { readBundle } from "../verifier/bundle.ts";
import { entryLength } from "../verifier/entry.ts";
import { hashScratch, scratch } from "../verifier/hash.ts";
import { Reader } from "../verifier/reader.ts";
import { verify } from "../verifier/verify.ts";

const BINDINGS = "/speed.js";
const core = await import(BINDINGS);
await core.default();

const DOMAIN = "invest";
const SAMPLE = 50_000;
const source = crypto.getRandomValues(new Uint8Array(1 << 16));
let [key, decisions, bundles, lengths] = ["", 0, [] as Uint8Array[], [] as Uint32Array[]];

export function begin(verifierKey: string, size: number): void {
  [key, decisions, bundles, lengths] = [verifierKey, size, [], []];
}

/** The length of each message that checking a bundle of seeded records hashes. */
function messagesOf(data: Uint8Array): Uint32Array {
  const [all, reader] = [[] as number[], new Reader()];
  for (const { start, items, proof } of readBundle(data).runs) {
    for (let i = 0; i < items.length; i += 4) {
      let commitment = 0;
      reader.open(data, items[i + 2] + 17, items[i + 3]);
      for (let position = 0; reader.at < reader.end; position++) {
        const label = reader.take(1);
        reader.uint();
        reader.bytes();
        commitment += reader.at - label + 32;
        if (position % 2 === 0) all.push(20);
        const value = reader.bytes();
        all.push(16 + reader.at - value);
      }
      all.push(commitment, items[i + 1] - items[i], entryLength(start + i / 4), 67 + DOMAIN.length);
    }
    for (let nodes = items.length / 4 - 1 + proof.length; nodes > 0; nodes--) all.push(65);
  }
  return Uint32Array.from(all);
}

/** Gives how many messages it holds. */
export async function fetchBundle(): Promise<number> {
  const bytes = new Uint8Array(await (await fetch("/bundle")).arrayBuffer());
  bundles.push(bytes);
  lengths.push(messagesOf(bytes));
  return lengths[lengths.length - 1].length;
}

function expect(found: unknown, wanted: number): void {
  if (found !== wanted) throw new Error(`expected ${wanted} records, found ${found}`);
}

function feed(checker: { take(bytes: Uint8Array): void; finish(): number }): number {
  for (const bytes of bundles) checker.take(bytes);
  return checker.finish();
}

/** Gives the share of all messages that it hashed. */
async function sampled(work: (sample: Uint32Array) => unknown): Promise<number> {
  const sample = lengths[lengths.length >> 1].subarray(-SAMPLE).filter((length) => length <= scratch.length);
  await work(sample);
  return sample.length / lengths.reduce((sum, { length }) => sum + length, 0);
}

const ENTRANTS = {
  fold: () => expect(feed(new core.Folding(key, bundles[0])), decisions + 1),
  audit: () => expect(feed(new core.Auditing(key, bundles[0], DOMAIN)), decisions),
  async typescript() {
    const outcome = await verify(key, DOMAIN, bundles);
    expect(outcome.verdict === "verified" ? outcome.records : outcome.reason, decisions + 1);
  },
  each: () => lengths.forEach((some) => core.hash_each(source, some)),
  together: () => lengths.forEach((some) => core.hash_together(source, some)),
  hashWasm: () => sampled((sample) => sample.forEach((length) => hashScratch(length))),
  webCrypto: () =>
    sampled(async (sample) => {
      for (let at = 0; at < sample.length; at += 1_000) {
        await Promise.all(Array.from(sample.subarray(at, at + 1_000), (length) => crypto.subtle.digest("SHA-256", source.subarray(0, length))));
      }
    }),
};

export type Entrant = keyof typeof ENTRANTS;

/** In milliseconds, for the whole log. */
export async function time(name: Entrant): Promise<number> {
  const start = performance.now();
  const share = await ENTRANTS[name]();
  return (performance.now() - start) / (typeof share === "number" ? share : 1);
}
