// A second verifier, for Node and browsers, which shares no code with the core. It follows "Checking a whole domain" in
// docs/format.md, short of Replayed, and the numbers in its comments are that section's.

import { LEAF_HEAD, readBundle, type Run } from "./bundle.ts";
import { GENESIS, hashBareLeaf, hashEntry, hashLeafOf } from "./entry.ts";
import { Fold } from "./fold.ts";
import { equal, hash } from "./hash.ts";
import { IndexAudit, type OpenIndex, openIndex } from "./heads.ts";
import { Keys } from "./keys.ts";
import { type Claim, Failed, Malformed, NotChecked } from "./outcome.ts";
import { type Envelope, KINDS, Parts, readEnvelope } from "./record.ts";
import { Timeline } from "./timeline.ts";
import { readWhole } from "./whole.ts";
import { type Checkpoint, includes, openCheckpoint, rootOf } from "./tree.ts";
import { witnessedSize } from "./witnesses.ts";

export type Outcome =
  | { verdict: "verified"; records: number; state: Fold; clockResets: number[]; revisions: number | null; keys: Keys; witnessed: number | null }
  | { verdict: "failed"; claim: Claim; entry: number | null; reason: string }
  | { verdict: "unchecked"; reason: string };

const encoder = new TextEncoder();

class Checker {
  readonly state = new Fold();
  records = 0;
  witnessed: number | null = null;
  private readonly keys: Keys;
  private next = 0;
  private previous = GENESIS;
  private readonly timeline = new Timeline();
  private readonly parts = new Parts();
  private readonly checkpoint: Checkpoint;
  private readonly domain: string;
  private readonly name: Uint8Array;
  readonly index: IndexAudit | null;

  constructor(checkpoint: Checkpoint, domain: string, index: OpenIndex | null, keys: Keys) {
    this.index = index && new IndexAudit(index, domain);
    this.keys = keys;
    this.checkpoint = checkpoint;
    this.domain = domain;
    this.name = encoder.encode(domain);
  }

  run(data: Uint8Array, cover: string, { start, height, before, proof, items }: Run): void {
    const { parts, checkpoint: { size, root } } = this;
    const [width, count] = [2 ** height, items.length / 4];
    // 2, 3
    if (start !== this.next) throw new Failed("noGaps", this.next, "a run does not start where the last ended");
    if (start % width !== 0 || count === 0 || count !== Math.min(width, size - start)) {
      throw new Failed("logged", start, "the run is not a whole subtree");
    }

    // 4, 5
    const leaves: Uint8Array[] = [];
    const envelopes: (Envelope | null)[] = [];
    const bounds = [(parts.length = 0)];
    let [previous, index] = [before, start];
    try {
      for (let i = 0; i < items.length; i += 4, index++) {
        const from = items[i];
        const to = items[i + 1];
        if (items[i + 2] === 0) {
          previous = data.subarray(from + LEAF_HEAD - 32, from + LEAF_HEAD);
          leaves.push(hashBareLeaf(data, from, to));
          envelopes.push(null);
        } else {
          const envelope = readEnvelope(data, from, to);
          parts.read(data, items[i + 2], items[i + 3], envelope.parts, envelope.v);
          const record = hash(data.subarray(from, to));
          const ours = envelope.domain === this.domain;
          previous = hashEntry(index, envelope.rules, previous, record);
          leaves.push(hashLeafOf(KINDS.indexOf(envelope.kind), record, previous, ours ? this.name : encoder.encode(envelope.domain)));
          envelopes.push(envelope);
        }
        bounds.push(parts.length);
      }
    } catch (error) {
      throw error instanceof Malformed ? new Failed("intact", index, error.message) : error;
    }
    if (!includes(root, Math.ceil(size / width), start / width, rootOf([...leaves]), proof)) {
      throw new Failed("logged", start, "the run's proof does not lead to the root");
    }

    // 6
    if (!equal(before, this.previous)) throw new Failed("noGaps", start, "the run does not follow the entry before it");
    [this.previous, this.next] = [previous, index];

    // 7 to 10
    for (let i = 0; i < count; i++) {
      const envelope = envelopes[i];
      if (!envelope) {
        this.bare(start + i, data.subarray(items[4 * i], items[4 * i + 1]), cover);
        this.index?.takeLeaf(leaves[i]);
        continue;
      }
      if (envelope.domain === this.domain) {
        this.state.apply(start + i, envelope, data, parts.offsets, bounds[i], bounds[i + 1]);
        this.records++;
        this.index?.takeRecord(readWhole(start + i, data, items.slice(4 * i, 4 * i + 4)));
      }
      this.timeline.take(start + i, envelope, parts.offsets.subarray(bounds[i], bounds[i + 1]));
      this.index?.takeLeaf(leaves[i]);
    }
  }

  private bare(entry: number, leaf: Uint8Array, cover: string): void {
    if (leaf[0] === 1 && KINDS[leaf[1]] === "clock") this.timeline.takeCarried(entry, leaf.subarray(2, 34), cover);
    const isOfKey = leaf[0] === 1 && leaf.length === LEAF_HEAD && (KINDS[leaf[1]] === "key" || KINDS[leaf[1]] === "origin");
    if (isOfKey) this.keys.takeLeaf(entry, leaf.subarray(2, 34));
    if (!equal(leaf.subarray(LEAF_HEAD), this.name)) return;
    if (leaf[0] !== 1 || !KINDS[leaf[1]]) throw new NotChecked("a leaf of this domain is of a later format");
    throw new Failed("noGaps", entry, "a record of this domain came as a bare leaf");
  }

  finish(): Outcome {
    if (this.next !== this.checkpoint.size) throw new Failed("noGaps", this.next, "the runs end before the checkpoint does");
    for (const entry of this.state.unexplained.keys()) throw new Failed("nothingOwed", entry, "no erasure names an erased part");
    this.keys.finish();
    if (this.records === 0) throw new NotChecked("the log holds no record of this domain");
    const revisions = this.index?.finish() ?? null;
    const { records, state, keys, witnessed } = this;
    return { verdict: "verified", records, state, clockResets: this.timeline.resets, revisions, keys, witnessed };
  }
}

/** `bundles` are the replies of the range route, in order. `policy` is the reader's own witness policy. */
export async function verify(
  key: string,
  domain: string,
  bundles: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  policy?: string,
): Promise<Outcome> {
  try {
    let checker: Checker | undefined;
    for await (const bytes of bundles) {
      const { data, checkpoint, cover, runs } = readBundle(bytes);
      // 1
      if (!checker) {
        const keys = new Keys(key);
        await keys.follow(checkpoint);
        checker = new Checker(await openCheckpoint(checkpoint, keys.current), domain, await openIndex(cover, keys.current), keys);
        checker.witnessed = await witnessedSize(checkpoint, cover, keys.held, keys.origins.length > 0, policy);
      }
      checker.index?.takeCover(cover);
      for (const run of runs) checker.run(data, cover, run);
    }
    return checker?.finish() ?? { verdict: "unchecked", reason: "no bundle came" };
  } catch (error) {
    if (error instanceof Failed) return { verdict: "failed", claim: error.claim, entry: error.entry, reason: error.message };
    if (error instanceof Malformed) return { verdict: "failed", claim: "intact", entry: null, reason: error.message };
    if (error instanceof NotChecked) return { verdict: "unchecked", reason: error.message };
    throw error;
  }
}

/** Fetches an auditor's bundles, all in the tree of the first. `also` is one more parameter, such as `index=1`. */
export async function* fetchBundles(url: string, domain: string, token: string, also = ""): AsyncGenerator<Uint8Array> {
  for (let query = "", size = ""; ; ) {
    const response = await fetch(`${url}/api/sealed/${domain}/range?${[query, also].filter(Boolean).join("&")}`, { headers: { Authorization: `Bearer ${token}` } });
    if (!response.ok) throw new NotChecked(`the server answered ${response.status}`);
    const bytes = new Uint8Array(await response.arrayBuffer());
    yield bytes;
    const { checkpoint, cover } = readBundle(bytes);
    const { next } = JSON.parse(cover);
    if (next === undefined || next === null) return;
    size ||= checkpoint.split("\n")[1];
    query = `from=${next}&size=${size}`;
  }
}
