// "Keys" of docs/format.md, for a reader of a server's newest checkpoint.

import { equal, hash } from "./hash.ts";
import { hex, isSameKey, isSignedBy, type Key, linesOf, readKey, textOf } from "./note.ts";
import { Failed } from "./outcome.ts";

const encoder = new TextEncoder();
const STATEMENT = /^lineage-key\/v1\nentry (\d+)\ntime (\S+)\nkey (\S+)\n(next|rotate|origin) (.+)\n$/;
const STATEMENT_TAG = 27;
const TEXT_TYPE = 4;

function ref(bytes: Uint8Array): string {
  return `sha256:${hex(hash(bytes))}`;
}

function uint(number: number): number[] {
  return number < 128 ? [number] : [(number % 128) + 128, ...uint(Math.floor(number / 128))];
}

function recordDigest(kind: string, time: string, note: string): Uint8Array {
  const text = encoder.encode(note);
  const salt = hash(new Uint8Array(16 + 4)).subarray(0, 16);
  const part = hash(Uint8Array.of(...salt, TEXT_TYPE, ...uint(text.length), ...text));
  const parts = ref(Uint8Array.of(STATEMENT_TAG, 0, 0, ...part));
  return hash(encoder.encode(JSON.stringify({ v: 1, kind, domain: "", at: time, logged: time, parts })));
}

function forged(entry: number | null, reason: string): Failed {
  return new Failed("logged", entry, `a forged succession: ${reason}`);
}

export class Keys {
  /** Today's comes last. */
  readonly held: Key[];
  succession: "same" | "confirmed" | "unconfirmed" = "same";
  readonly origins: { from: string; kept: number; lastSize: number }[] = [];
  private next: { ref: string; isGiven: boolean } | undefined;
  /** The record digest of each statement whose leaf is yet to come. */
  private readonly unmet = new Map<number, Uint8Array>();

  constructor(given: string) {
    const [, first = "", next] = /^([^+]+\+[^,]+)(?:,(sha256:[0-9a-f]{64}))?/.exec(given) ?? [];
    const key = readKey(first);
    if (key?.type !== 1 || key.bytes.length !== 32) throw new Error("That is not a verifier key.");
    this.held = [key];
    if (next) this.next = { ref: next, isGiven: true };
  }

  get current(): Key {
    return this.held[this.held.length - 1];
  }

  async follow(checkpoint: string): Promise<void> {
    for (const line of linesOf(checkpoint, "lineage-key/v1", new Uint8Array(4))) {
      for (const note of new TextDecoder().decode(line).split("\0")) await this.take(note);
    }
  }

  private async take(note: string): Promise<void> {
    const [, entry, time, keyText = "", change, value = ""] = STATEMENT.exec(textOf(note)) ?? [];
    const key = readKey(keyText);
    const signer = change === "rotate" ? readKey(value) : key;
    if (!key || signer?.name !== key.name || !(await isSignedBy(note, signer))) throw forged(null, "a statement is not signed");
    this.unmet.set(Number(entry), recordDigest(change === "origin" ? "origin" : "key", time, note));
    const [name, lastSize] = value.split(" ");
    if (change === "origin") this.origins.push({ from: key.name, kept: Number(entry), lastSize: Number(lastSize) });
    if (!isSameKey(key, this.current)) return;
    if (change === "next") {
      this.next ??= { ref: value, isGiven: false };
      if (this.next.ref !== value) throw forged(null, "it names another next key");
      return;
    }
    if (change === "rotate") {
      if (this.next?.ref !== ref(signer.bytes)) throw forged(null, "the log had not committed to that key");
      this.succession = this.next.isGiven && this.succession !== "unconfirmed" ? "confirmed" : "unconfirmed";
      this.next = undefined;
    }
    const after = change === "rotate" ? signer : { ...key, name };
    if (this.held.some((held) => isSameKey(held, after))) throw forged(null, "it goes back");
    this.held.push(after);
  }

  /** Takes a leaf of kind `key` or `origin`. */
  takeLeaf(entry: number, record: Uint8Array): void {
    if (!equal(record, this.unmet.get(entry) ?? new Uint8Array())) throw forged(entry, "the checkpoint does not state it");
    this.unmet.delete(entry);
  }

  finish(): void {
    for (const entry of this.unmet.keys()) throw forged(entry, "a statement is not logged");
  }
}
