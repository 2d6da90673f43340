// "Notation" and "Values" of docs/format.md.

import { CutOff, Malformed } from "./outcome.ts";

export type Value =
  | null
  | boolean
  | string
  | Value[]
  | { mantissa: number | bigint; scale: number }
  | { seconds: number | bigint; nanos: number }
  | { json: string }
  | { gap: number }
  | { days: number }
  | { members: [string, Value][] };

export const ERASED: Value = { gap: 1 };
const MANTISSA_BOUND = 10n ** 28n;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
/** One array for each short length: TextDecoder costs more to call than a short text costs to copy. */
const codes: number[][] = Array.from({ length: 49 }, (_, length) => Array.from({ length }, () => 0));
const names: string[] = Array.from({ length: 1024 }, () => "");

export function decode(data: Uint8Array, from: number, to: number): string {
  if (to - from < codes.length) {
    const chars = codes[to - from];
    let all = 0;
    for (let i = 0; i < chars.length; i++) all |= chars[i] = data[from + i];
    if (all < 128) return String.fromCharCode.apply(null, chars);
  }
  try {
    return utf8.decode(data.subarray(from, to));
  } catch {
    throw new Malformed("a text is not UTF-8");
  }
}

export class Reader {
  data: Uint8Array = new Uint8Array();
  at = 0;
  end = 0;

  open(data: Uint8Array, at: number, end: number): this {
    this.data = data;
    this.at = at;
    this.end = end;
    return this;
  }

  u8(): number {
    if (this.at >= this.end) throw new CutOff("it ends too soon");
    return this.data[this.at++];
  }

  /** Passes `length` bytes, and gives where they start. */
  take(length: number): number {
    if (length > this.end - this.at) throw new CutOff("it ends too soon");
    this.at += length;
    return this.at - length;
  }

  /** Passes a `bytes`, and gives where its content starts. */
  bytes(): number {
    return this.take(this.uint());
  }

  finish(): void {
    if (this.at !== this.end) throw new Malformed("something follows its end");
  }

  /** Exact below 2^53. */
  uint(): number {
    let byte = this.u8();
    if (byte < 128) return byte;
    let sum = byte & 127;
    for (let count = 1, weight = 128; count < 18; count++, weight *= 128) {
      byte = this.u8();
      sum += (byte & 127) * weight;
      if (byte === 0) break;
      if (byte < 128) return sum;
    }
    throw new Malformed("a number is not in its shortest form");
  }

  sint(): number | bigint {
    const from = this.at;
    const small = this.uint();
    if (this.at - from <= 7) return small % 2 === 0 ? small / 2 : -(small + 1) / 2;
    let large = 0n;
    for (let i = this.at - 1; i >= from; i--) large = (large << 7n) | BigInt(this.data[i] & 127);
    return (large >> 1n) ^ -(large & 1n);
  }

  text(): string {
    return decode(this.data, this.bytes(), this.at);
  }

  /** A text that recurs, such as a field's name. The same string comes back, with its hash already known to a Map. */
  name(): string {
    const from = this.bytes();
    const { data, at } = this;
    let mix = 0;
    for (let i = from; i < at; i++) mix = (mix * 31 + data[i]) & 1023;
    const known = names[mix];
    let same = known.length === at - from;
    for (let i = from; same && i < at; i++) same = data[i] < 128 && known.charCodeAt(i - from) === data[i];
    return same ? known : (names[mix] = decode(data, from, at));
  }

  /** Passes a `text`, making no string unless it has to. */
  passText(): void {
    const from = this.bytes();
    let all = 0;
    for (let i = from; i < this.at; i++) all |= this.data[i];
    if (all >= 128) decode(this.data, from, this.at);
  }

  /** Checks a value. Unless `keep` is set, nothing is built and the result means nothing. */
  value(keep: boolean, depth = 0): Value {
    const type = this.u8();
    switch (type) {
      case 0:
        return null;
      case 1:
      case 2:
        return type === 2;
      case 3: {
        const scale = this.u8();
        const mantissa = this.sint();
        const large = typeof mantissa === "bigint" && (mantissa >= MANTISSA_BOUND || -mantissa >= MANTISSA_BOUND);
        if (scale > 28 || large) throw new Malformed("a number is out of range");
        return keep ? { mantissa, scale } : null;
      }
      case 4:
      case 7:
        if (keep) return type === 4 ? this.text() : { json: this.text() };
        this.passText();
        return null;
      case 5: {
        const seconds = this.sint();
        const nanos = this.uint();
        if (nanos >= 1e9) throw new Malformed("a time is out of range");
        return keep ? { seconds, nanos } : null;
      }
      case 6: {
        if (depth === 8) throw new Malformed("lists nest too deep");
        const items: Value[] | null = keep ? [] : null;
        for (let left = this.uint(); left > 0; left--) {
          const item = this.value(keep, depth + 1);
          items?.push(item);
        }
        return items;
      }
      case 8: {
        const gap = this.u8();
        if (gap > 9) throw new Malformed(`there is no gap ${gap}`);
        return keep ? { gap } : null;
      }
      case 9: {
        const days = Number(this.sint());
        if (days < -719_528 || days > 2_932_896) throw new Malformed("a date is out of range");
        return keep ? { days } : null;
      }
      case 10: {
        if (depth === 8) throw new Malformed("record values nest too deep");
        const count = this.uint();
        if (count > 256) throw new Malformed("a record value has too many members");
        const members = new Map<string, Value>();
        for (let left = count; left > 0; left--) members.set(this.text(), this.value(keep, depth + 1));
        if (members.size < count) throw new Malformed("a record value has a name twice");
        return keep ? { members: [...members] } : null;
      }
      default:
        throw new Malformed(`there is no value type ${type}`);
    }
  }
}
