// A record with its salts, as "The index of heads" of docs/format.md needs it. It has been checked already.

import { hash } from "./hash.ts";
import { decode, Reader, type Value } from "./reader.ts";
import type { Envelope } from "./record.ts";

const [HEAD, ROW, PUT, TARGET, FALLEN] = [1, 8, 9, 22, 24];
const FOLLOWERS = ["appeal", "review", "message", "correction", "decision"];

export interface Link {
  /** The entity and the id, or null if the part is withheld. */
  row: string | null;
  saltBit: number;
}

export interface Whole {
  entry: number;
  envelope: Envelope & { definition?: { effective?: string } };
  salt: Uint8Array;
  effectId: string;
  links: Link[];
  /** The effect ids that it reverses, and the one whose `followers` it counts in. */
  reverses: string[];
  follows: string | null;
}

interface Part {
  tag: number;
  name: string;
  salt: Uint8Array;
  value: Value;
}

export const rowOf = (entity: string, id: string): string => JSON.stringify([entity, id]);

function* partsOf(data: Uint8Array, from: number, to: number): Generator<Part> {
  const reader = new Reader().open(data, from, to);
  const seed = reader.u8() === 0 ? data.subarray(reader.take(16), reader.at) : null;
  for (let position = 0; reader.at < to; position++) {
    const [tag, , name] = [reader.u8(), reader.uint(), reader.text()];
    if (!seed && reader.u8() !== 1) {
      reader.take(32);
      yield { tag, name, salt: new Uint8Array(16), value: null };
      continue;
    }
    const counter = new Uint8Array(4);
    new DataView(counter.buffer).setUint32(0, position >> 1);
    const half = 16 * (position % 2);
    const salt = seed ? hash(Uint8Array.of(...seed, ...counter)).subarray(half, half + 16) : data.slice(reader.take(16), reader.at);
    yield { tag, name, salt, value: new Reader().open(data, reader.bytes(), reader.at).value(true) };
  }
}

function idIn(value: Value | undefined): string {
  const first = Array.isArray(value) ? value[0] : value;
  return typeof first === "string" ? first : "";
}

/** `offsets` are the item's four. */
export function readWhole(entry: number, data: Uint8Array, offsets: number[]): Whole {
  const envelope: Whole["envelope"] = JSON.parse(decode(data, offsets[0], offsets[1]));
  const parts = [...partsOf(data, offsets[2], offsets[3])];
  const tagged = (...tags: number[]): Part[] => parts.filter(({ tag }) => tags.includes(tag));
  const [head] = tagged(HEAD);
  const target = idIn(tagged(TARGET)[0]?.value);
  const isReversal = envelope.kind === "reversal" && envelope.status === "confirmed";
  return {
    entry,
    envelope,
    salt: head?.salt ?? new Uint8Array(16),
    effectId: idIn(head?.value),
    links: tagged(ROW, PUT).map(({ name, salt, value }) => ({ row: value === null ? null : rowOf(name, idIn(value)), saltBit: salt[0] & 1 })),
    reverses: isReversal ? [target, ...tagged(FALLEN).map(({ value }) => idIn(value))].filter(Boolean) : [],
    follows: (FOLLOWERS.includes(envelope.kind) && target) || null,
  };
}
