// Reads and writes bundles (docs/format.md), so that a test can look at the wire or play a dishonest server.

import { createHash } from "node:crypto";
import type { Json } from "./lineage.ts";

const MAGIC = Buffer.from("lineage-bundle\n\x01", "latin1");

export const Tag = { Proposer: 3, Param: 6, Row: 8, After: 12 } as const;

/** Open, with `salt` and `value`; or closed, with `digest`. */
export interface Part {
  tag: number;
  slot: number;
  name: string;
  salt?: Buffer;
  value?: Buffer;
  digest?: Buffer;
  erased?: boolean;
}

export type Item = { leaf: Buffer } | { envelope: Buffer; parts: Part[] };

export interface Run {
  start: number;
  height: number;
  previous: Buffer;
  proof: Buffer[];
  items: Item[];
}

export interface Bundle {
  checkpoint: string;
  cover: Json;
  consistency: Buffer[];
  runs: Run[];
}

export function sha256(...pieces: (Uint8Array | string)[]): Buffer {
  return pieces.reduce((hash, piece) => hash.update(piece), createHash("sha256")).digest();
}

class Cursor {
  rest: Buffer;

  constructor(bytes: Buffer) {
    this.rest = bytes;
  }

  take(count: number): Buffer {
    if (count > this.rest.length) throw new Error("cut off");
    const taken = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return taken;
  }

  number(): number {
    const [byte] = this.take(1);
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  bytes(): Buffer {
    return this.take(this.number());
  }

  list<T>(item: () => T): T[] {
    return Array.from({ length: this.number() }, item);
  }
}

const number = (n: number): Buffer =>
  n < 128 ? Buffer.of(n) : Buffer.concat([Buffer.of((n % 128) + 128), number(Math.floor(n / 128))]);
const sized = (bytes: Buffer | string): Buffer => Buffer.concat([number(Buffer.byteLength(bytes)), Buffer.from(bytes)]);
const list = (items: Buffer[]): Buffer => Buffer.concat([number(items.length), ...items]);
const label = (part: Part): Buffer => Buffer.concat([Buffer.of(part.tag), number(part.slot), sized(part.name)]);

function readParts(bytes: Buffer): Part[] {
  const cursor = new Cursor(bytes);
  const seed = cursor.number() === 0 ? cursor.take(16) : undefined;
  const parts: Part[] = [];
  while (cursor.rest.length > 0) {
    const named = { tag: cursor.number(), slot: cursor.number(), name: cursor.bytes().toString() };
    const form = seed ? 0 : cursor.number();
    if (form > 1) {
      parts.push({ ...named, digest: cursor.take(32), erased: form === 3 });
      continue;
    }
    const counter = Buffer.alloc(4);
    counter.writeUInt32BE(parts.length >> 1);
    const half = 16 * (parts.length % 2);
    const salt = seed ? sha256(seed, counter).subarray(half, half + 16) : cursor.take(16);
    parts.push({ ...named, salt, value: cursor.bytes() });
  }
  return parts;
}

function digestOf(part: Part): Buffer {
  return part.digest ?? sha256(part.salt ?? "", part.value ?? "");
}

export function commitmentOf(parts: Part[]): Buffer {
  return sha256(...parts.flatMap((part) => [label(part), digestOf(part)]));
}

export function withhold(part: Part): void {
  part.digest = digestOf(part);
}

function writeParts(parts: Part[]): Buffer {
  const body = ({ digest, erased, salt, value }: Part): Buffer[] =>
    digest ? [Buffer.of(erased ? 3 : 2), digest] : [Buffer.of(1), salt ?? Buffer.alloc(16), sized(value ?? "")];
  return Buffer.concat([Buffer.of(1), ...parts.flatMap((part) => [label(part), ...body(part)])]);
}

export function readBundle(bytes: Buffer): Bundle {
  const cursor = new Cursor(bytes);
  if (!cursor.take(MAGIC.length).equals(MAGIC)) throw new Error(`not a bundle: ${bytes.subarray(0, 200)}`);
  const hashes = (): Buffer[] => cursor.list(() => cursor.take(32));
  const item = (): Item =>
    cursor.number() === 0 ? { leaf: cursor.bytes() } : { envelope: cursor.bytes(), parts: readParts(cursor.bytes()) };
  const run = (): Run => ({
    start: cursor.number(),
    height: cursor.number(),
    previous: cursor.take(32),
    proof: hashes(),
    items: cursor.list(item),
  });
  const checkpoint = cursor.bytes().toString();
  return { checkpoint, cover: JSON.parse(cursor.bytes().toString()), consistency: hashes(), runs: cursor.list(run) };
}

export function writeBundle({ checkpoint, cover, consistency, runs }: Bundle): Buffer {
  const item = (it: Item): Buffer =>
    Buffer.concat("leaf" in it ? [Buffer.of(0), sized(it.leaf)] : [Buffer.of(1), sized(it.envelope), sized(writeParts(it.parts))]);
  const run = ({ start, height, previous, proof, items }: Run): Buffer =>
    Buffer.concat([number(start), Buffer.of(height), previous, list(proof), list(items.map(item))]);
  return Buffer.concat([MAGIC, sized(checkpoint), sized(JSON.stringify(cover)), list(consistency), list(runs.map(run))]);
}

/** The parts of the record in entry `index`. */
export function partsOf(bundle: Bundle, index: number): Part[] {
  const run = bundle.runs.find(({ start, items }) => start <= index && index < start + items.length);
  const item = run?.items[index - run.start];
  if (!item || "leaf" in item) throw new Error(`the bundle has no record ${index}`);
  return item.parts;
}
