// "Records" of docs/format.md: the envelope, the parts and their commitment.

import { copy, hash, hashJoined, hashScratch, isRefOf, scratch } from "./hash.ts";
import { Malformed, NotChecked } from "./outcome.ts";
import { decode, Reader } from "./reader.ts";

export const KINDS: string[] = "world domain decision recorded reversal appeal review erasure confirmation mirrored clock message assignment correction retention".split(" ");
KINDS[15] = "key";
KINDS[17] = "origin";
KINDS[18] = "file";
const STATUSES: (string | undefined)[] = [undefined, "confirmed", "rejected", "referred", "noted"];
const TAGS = new Set([...Array.from({ length: 36 }, (_, at) => at + 1), 40, 41, 42, 46, 50, 51, 52, 53, 54, 55, 56, 57]);
const ERASABLE = new Set([6, 7, 11, 12, 14, 15, 17, 18, 21, 27, 28, 40, 41, 42, 46, 50, 51, 52]);
/** Erasable from envelope version 2 on. */
const SOURCE = 29;
const REF = /^sha256:[0-9a-f]{64}$/;

/** Stand in `Parts` for the offset of a value that was not sent. */
export const IS_WITHHELD = -2;
export const IS_ERASED = -3;

export interface Envelope {
  v: number;
  kind: string;
  domain: string;
  rules?: string;
  status?: string;
  at: string;
  logged: string;
  parts: string;
}

let lastRules: string | undefined;

export function readEnvelope(data: Uint8Array, from: number, to: number): Envelope {
  let envelope: Envelope | null;
  try {
    envelope = JSON.parse(decode(data, from, to));
  } catch {
    throw new Malformed("the envelope is not JSON");
  }
  if (typeof envelope?.v !== "number") throw new Malformed("the envelope has no version");
  if (envelope.v !== 1 && envelope.v !== 2) throw new NotChecked(`envelope version ${envelope.v}`);
  const { kind, domain, rules, status, at, logged, parts } = envelope;
  const texts = typeof kind === "string" && typeof domain === "string" && typeof parts === "string";
  if (!texts || typeof at !== "string" || typeof logged !== "string") throw new Malformed("the envelope lacks a key");
  if (!KINDS.includes(kind) || kind === "world" || kind === "mirrored") throw new NotChecked(`kind ${kind}`);
  if (!STATUSES.includes(status)) throw new Malformed(`there is no status ${status}`);
  if (rules !== undefined && rules !== lastRules) {
    if (typeof rules !== "string" || !REF.test(rules)) throw new Malformed("the envelope's rules are not a ref");
    lastRules = rules;
  }
  return envelope;
}

/** The parts of one run's records, as offsets into their bundle. */
export class Parts {
  /** Two offsets a part: its label, and its value. */
  offsets: Int32Array = new Int32Array(1 << 14);
  length = 0;
  private message: Uint8Array = new Uint8Array(1 << 12);
  private readonly reader = new Reader();

  /** Adds one record's parts, and checks them against its `commitment`. */
  read(data: Uint8Array, from: number, to: number, commitment: string, version: number): void {
    const reader = this.reader.open(data, from, to);
    const form = reader.u8();
    if (form > 1) throw new Malformed(`there is no form ${form} of parts`);
    const seed = form === 0 ? reader.take(16) : 0;
    let salts = data;
    let filled = 0;
    let isKnown = true;
    for (let position = 0; reader.at < to; position++) {
      const label = reader.at;
      const tag = reader.u8();
      isKnown &&= TAGS.has(tag);
      reader.uint();
      reader.passText();
      this.reserve(filled + reader.at - label + 32);
      filled = copy(data, label, reader.at, this.message, filled);
      this.offsets[this.length++] = label;

      const state = form === 0 ? 1 : reader.u8();
      if (state === 3 && TAGS.has(tag) && !ERASABLE.has(tag) && !(tag === SOURCE && version > 1)) throw new Malformed(`no erasure may take a part of tag ${tag}`);
      if (state === 2 || state === 3) {
        filled = copy(data, reader.take(32), reader.at, this.message, filled);
        this.offsets[this.length++] = -state;
        continue;
      }
      if (state !== 1) throw new Malformed(`there is no form ${state} of a part`);
      if (form === 0 && position % 2 === 0) salts = saltsOf(data, seed, position >> 1);
      const salt = form === 0 ? 16 * (position % 2) : reader.take(16);
      const value = reader.bytes();
      const end = reader.at;
      if (isKnown) {
        reader.open(data, value, end).value(false);
        reader.finish();
        reader.end = to;
      }
      this.message.set(hashJoined(copy(salts, salt, salt + 16, scratch, 0), data, value, end), filled);
      filled += 32;
      this.offsets[this.length++] = value;
    }
    if (!isRefOf(commitment, hash(this.message.subarray(0, filled)))) throw new Malformed("the parts were altered");
    if (!isKnown) throw new NotChecked("a part has a tag of a later format");
  }

  private reserve(size: number): void {
    if (size > this.message.length) {
      const larger = new Uint8Array(2 * size);
      larger.set(this.message);
      this.message = larger;
    }
    if (this.length === this.offsets.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.offsets);
      this.offsets = larger;
    }
  }
}

function saltsOf(data: Uint8Array, seed: number, pair: number): Uint8Array {
  copy(data, seed, seed + 16, scratch, 0);
  for (let i = 0; i < 4; i++) scratch[16 + i] = pair >>> (24 - 8 * i);
  return hashScratch(20);
}
