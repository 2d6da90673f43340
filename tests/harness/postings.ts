// The store's postings, read and changed behind the binary's back. `store/postings/block.rs` has the layout.

import { sha256 } from "./bundle.ts";
import type { Site } from "./lineage.ts";

interface Posting {
  key: bigint;
  entry: bigint;
}

const FIRST_KEY = -(2n ** 63n);

function numbersIn(bytes: Buffer): bigint[] {
  const numbers: bigint[] = [];
  let [number, shift] = [0n, 0n];
  for (const byte of bytes) {
    number |= BigInt(byte & 0x7f) << shift;
    shift += 7n;
    if (byte >= 0x80) continue;
    numbers.push(number);
    [number, shift] = [0n, 0n];
  }
  return numbers;
}

const bytesOf = (number: bigint): number[] => (number < 0x80n ? [Number(number)] : [Number(number & 0x7fn) | 0x80, ...bytesOf(number >> 7n)]);

function unpack(hex: string): Posting[] {
  const [numbers, postings] = [numbersIn(Buffer.from(hex, "hex")), [] as Posting[]];
  for (let at = 0; at < numbers.length; at += 2) {
    const { key, entry } = postings.at(-1) ?? { key: FIRST_KEY, entry: 0n };
    postings.push({ key: key + numbers[at], entry: numbers[at + 1] + (numbers[at] === 0n ? entry : 0n) });
  }
  return postings;
}

function pack(postings: Posting[]): string {
  const numbers = postings.flatMap(({ key, entry }, at) => {
    const before = postings[at - 1] ?? { key: FIRST_KEY, entry: 0n };
    return [key - before.key, key === before.key ? entry - before.entry : entry];
  });
  return Buffer.from(numbers.flatMap(bytesOf)).toString("hex");
}

function blocks(site: Site): { level: string; postings: Posting[] }[] {
  const hex = site.env.LINEAGE_DATABASE ? "encode(block, 'hex')" : "hex(block)";
  const rows = site.sql(`SELECT level, ${hex} FROM posting_blocks`).split("\n").map((row) => row.split("|"));
  return rows.map(([level, block]) => ({ level, postings: unpack(block) }));
}

/** How many entries are posted under the key that these short texts give. */
export function postedUnder(site: Site, ...texts: string[]): number {
  const key = sha256(...texts.flatMap((text) => [Buffer.of(Buffer.byteLength(text)), text])).readBigInt64BE();
  return blocks(site).flatMap(({ postings }) => postings.filter((posting) => posting.key === key)).length;
}

/** A statement that stores a block. Its postings must be in order. */
export function insertBlock(level: string, postings: Posting[]): string {
  const { key, entry } = postings[postings.length - 1];
  return `INSERT INTO posting_blocks VALUES (${level}, ${key}, ${entry}, x'${pack(postings)}');`;
}

/** Statements that take out every posting of an entry, and leave the blocks well formed. */
export function unposting(site: Site, entry: number): string {
  const statements = blocks(site).flatMap(({ level, postings }) => {
    const [last, kept] = [postings[postings.length - 1], postings.filter((posting) => posting.entry !== BigInt(entry))];
    if (kept.length === postings.length) return [];
    const removal = `DELETE FROM posting_blocks WHERE level = ${level} AND key = ${last.key} AND entry = ${last.entry};`;
    return kept.length > 0 ? [removal, insertBlock(level, kept)] : [removal];
  });
  return statements.join(" ");
}
