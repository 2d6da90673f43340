// "Bundles" of docs/format.md. Items stay where they are, and are named by their offsets.

import { CutOff, Malformed, NotChecked } from "./outcome.ts";
import { Reader } from "./reader.ts";

export interface Run {
  start: number;
  height: number;
  before: Uint8Array;
  proof: Uint8Array[];
  /** Four offsets an item: the start and end of its leaf or envelope, then of its parts, which are 0 for a leaf. */
  items: number[];
}

export interface Bundle {
  data: Uint8Array;
  checkpoint: string;
  cover: string;
  runs: Run[];
}

const MAGIC = "lineage-bundle\n";
/** The bytes of a leaf before its domain. */
export const LEAF_HEAD = 66;

export function readHash(reader: Reader): Uint8Array {
  return reader.data.subarray(reader.take(32), reader.at);
}

export function readHashes(reader: Reader): Uint8Array[] {
  const hashes: Uint8Array[] = [];
  for (let left = reader.uint(); left > 0; left--) hashes.push(readHash(reader));
  return hashes;
}

function readRun(reader: Reader): Run {
  const run: Run = { start: reader.uint(), height: reader.u8(), before: readHash(reader), proof: readHashes(reader), items: [] };
  for (let left = reader.uint(); left > 0; left--) {
    const form = reader.u8();
    if (form > 1) throw new Malformed(`there is no item form ${form}`);
    run.items.push(reader.bytes(), reader.at);
    if (form === 1) run.items.push(reader.bytes(), reader.at);
    else if (reader.at - run.items[run.items.length - 2] < LEAF_HEAD) throw new Malformed("a leaf is too short");
    else run.items.push(0, 0);
  }
  return run;
}

function read(data: Uint8Array): Bundle {
  const reader = new Reader().open(data, 0, data.length);
  if (![...MAGIC].every((char) => char.charCodeAt(0) === reader.u8())) throw new NotChecked("it is not a bundle");
  const version = reader.u8();
  if (version === 0) throw new Malformed("there is no version 0");
  if (version !== 1) throw new NotChecked(`bundle version ${version}`);
  const bundle: Bundle = { data, checkpoint: reader.text(), cover: reader.text(), runs: [] };
  readHashes(reader);
  for (let left = reader.uint(); left > 0; left--) bundle.runs.push(readRun(reader));
  reader.finish();
  return bundle;
}

export function readBundle(data: Uint8Array): Bundle {
  try {
    return read(data);
  } catch (error) {
    throw error instanceof CutOff ? new NotChecked("the bundle is cut off") : error;
  }
}
