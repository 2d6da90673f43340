// "Clock resets" of docs/format.md: the log's time goes back only across one.

import { equal, hash } from "./hash.ts";
import { Failed, Malformed } from "./outcome.ts";
import { type Envelope, IS_ERASED, IS_WITHHELD, Parts, readEnvelope } from "./record.ts";

/** As a bundle's cover carries it. */
interface Carried {
  entry: number;
  envelope: string;
  parts: string;
}

export class Timeline {
  readonly resets: number[] = [];
  private reached = -Infinity;

  /** Any record that was sent. `offsets` are those of its parts. */
  take(entry: number, { kind, at, logged }: Envelope, offsets: Int32Array): void {
    if (kind === "clock") {
      if (offsets.includes(IS_WITHHELD) || offsets.includes(IS_ERASED)) throw new Failed("nothingOwed", entry, "a clock reset lacks a part");
      this.resets.push(entry);
    }
    if (Date.parse(kind === "clock" ? at : logged) < this.reached) throw new Failed("noGaps", entry, "the log's time goes back");
    this.reached = Date.parse(logged);
  }

  /** A reset that came as a bare leaf, whose record digest is `record`. */
  takeCarried(entry: number, record: Uint8Array, cover: string): void {
    const carried: Carried | undefined = JSON.parse(cover).clockResets?.find((reset: Carried) => reset.entry === entry);
    if (!carried) throw new Failed("nothingOwed", entry, "a clock reset was not sent");
    const text = new TextEncoder().encode(carried.envelope);
    if (!equal(hash(text), record)) throw new Failed("intact", entry, "the clock reset is not the one logged");
    const bytes = Uint8Array.from(carried.parts.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    const parts = new Parts();
    let envelope: Envelope;
    try {
      envelope = readEnvelope(text, 0, text.length);
      parts.read(bytes, 0, bytes.length, envelope.parts, envelope.v);
    } catch (error) {
      throw error instanceof Malformed ? new Failed("intact", entry, error.message) : error;
    }
    this.take(entry, envelope, parts.offsets.subarray(0, parts.length));
  }
}
