// "Entries" and "Leaves" of docs/format.md.

import { hash, hashJoined, hashScratch, scratch, writeHex } from "./hash.ts";

const encoder = new TextEncoder();
const HOLE = `sha256:${"#".repeat(64)}`;
const HEAD = encoder.encode('{"entryIndex":');
/** All that follows the index. Its four refs are written in place. */
const TAIL = encoder.encode(
  `,"semanticsEpoch":1,"transitionFn":"${HOLE}","interpreter":"${HOLE}",` +
    `"prevEntryHash":"${HOLE}","writtenBy":"lineage","transitionRef":"${HOLE}"}`,
);
const [RULES, INTERPRETER, PREVIOUS, RECORD] = [...String.fromCharCode(...TAIL).matchAll(/#+/g)].map(({ index }) => index);
writeHex(hash(encoder.encode("lineage/rules/v1")), TAIL, INTERPRETER);
let rulesWritten: string | undefined;

export const GENESIS: Uint8Array = hash(encoder.encode("lineage/genesis"));

export function hashEntry(index: number, rules: string | undefined, previous: Uint8Array, record: Uint8Array): Uint8Array {
  if (rules === undefined) writeHex(record, TAIL, RULES);
  else if (rules !== rulesWritten) TAIL.set(encoder.encode(rules.slice(7)), RULES);
  rulesWritten = rules;
  writeHex(previous, TAIL, PREVIOUS);
  writeHex(record, TAIL, RECORD);
  scratch.set(HEAD);
  let at = HEAD.length;
  const digits = String(index);
  for (let i = 0; i < digits.length; i++) scratch[at++] = digits.charCodeAt(i);
  scratch.set(TAIL, at);
  return hashScratch(at + TAIL.length);
}

export function hashLeafOf(kind: number, record: Uint8Array, entry: Uint8Array, domain: Uint8Array): Uint8Array {
  scratch[0] = 0;
  scratch[1] = 1;
  scratch[2] = kind;
  scratch.set(record, 3);
  scratch.set(entry, 35);
  return hashJoined(67, domain, 0, domain.length);
}

export function hashBareLeaf(data: Uint8Array, from: number, to: number): Uint8Array {
  scratch[0] = 0;
  return hashJoined(1, data, from, to);
}

export function entryLength(index: number): number {
  return HEAD.length + String(index).length + TAIL.length;
}
