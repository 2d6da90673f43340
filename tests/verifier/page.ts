// One page's bundle, as far as "Nothing newer" needs it: each record intact and logged, and then the index.

import { readBundle } from "./bundle.ts";
import { hashEntry, hashLeafOf } from "./entry.ts";
import { hash } from "./hash.ts";
import { checkPage } from "./heads.ts";
import { Keys } from "./keys.ts";
import { Failed } from "./outcome.ts";
import { KINDS, Parts, readEnvelope } from "./record.ts";
import { includes, openCheckpoint } from "./tree.ts";
import { readWhole, rowOf, type Whole } from "./whole.ts";

/** Gives the Unix time up to which nothing newer was left out. With no `row`, the page is of one decision. */
export async function nothingNewer(key: string, domain: string, bytes: Uint8Array, row?: [entity: string, id: string]): Promise<number> {
  const { data, checkpoint: note, cover, runs } = readBundle(bytes);
  const keys = new Keys(key);
  await keys.follow(note);
  const checkpoint = await openCheckpoint(note, keys.current);
  const records = new Map<number, Whole>();
  for (const { start, before, proof, items } of runs) {
    const envelope = readEnvelope(data, items[0], items[1]);
    new Parts().read(data, items[2], items[3], envelope.parts, envelope.v);
    const record = hash(data.subarray(items[0], items[1]));
    const entry = hashEntry(start, envelope.rules, before, record);
    const leaf = hashLeafOf(KINDS.indexOf(envelope.kind), record, entry, new TextEncoder().encode(domain));
    if (!includes(checkpoint.root, checkpoint.size, start, leaf, proof)) throw new Failed("logged", start, "its proof does not lead to the root");
    records.set(start, readWhole(start, data, items));
  }
  const inOrder = [...records.values()].toSorted((a, b) => a.entry - b.entry);
  return checkPage(keys.current, { domain, checkpoint, cover, records: inOrder, row: row ? rowOf(...row) : null });
}
