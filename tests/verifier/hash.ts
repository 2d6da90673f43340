// SHA-256. Nearly every message here is under 500 bytes, where hash-wasm is several times quicker than WebCrypto.

import { createSHA256 } from "hash-wasm";

const hasher = await createSHA256();
const HEX = new TextEncoder().encode("0123456789abcdef");

/** Room in which to put a short message together, since each call into the hasher costs about as much as a block. */
export const scratch: Uint8Array = new Uint8Array(2048);
const views: Uint8Array[] = Array.from({ length: scratch.length + 1 }, (_, length) => scratch.subarray(0, length));

export function hash(message: Uint8Array): Uint8Array {
  return hasher.init().update(message).digest("binary");
}

export function hashScratch(length: number): Uint8Array {
  return hash(views[length]);
}

/** The hash of the first `length` bytes of `scratch` and then of `data[from..to]`. */
export function hashJoined(length: number, data: Uint8Array, from: number, to: number): Uint8Array {
  if (to - from <= 256) return hashScratch(copy(data, from, to, scratch, length));
  return hasher.init().update(views[length]).update(data.subarray(from, to)).digest("binary");
}

export function hashNode(left: Uint8Array, right: Uint8Array): Uint8Array {
  scratch[0] = 1;
  scratch.set(left, 1);
  scratch.set(right, 33);
  return hashScratch(65);
}

/** For short spans, where a loop beats making a view. Gives where the copy ends. */
export function copy(data: Uint8Array, from: number, to: number, target: Uint8Array, at: number): number {
  while (from < to) target[at++] = data[from++];
  return at;
}

export function equal(a: Uint8Array, b: Uint8Array): boolean {
  let same = a.length === b.length;
  for (let i = 0; same && i < a.length; i++) same = a[i] === b[i];
  return same;
}

export function writeHex(digest: Uint8Array, target: Uint8Array, at: number): void {
  for (let i = 0; i < digest.length; i++) {
    target[at++] = HEX[digest[i] >> 4];
    target[at++] = HEX[digest[i] & 15];
  }
}

export function isRefOf(ref: string, digest: Uint8Array): boolean {
  let same = ref.length === 71 && ref.startsWith("sha256:");
  for (let i = 0; same && i < 32; i++) {
    same = ref.charCodeAt(7 + 2 * i) === HEX[digest[i] >> 4] && ref.charCodeAt(8 + 2 * i) === HEX[digest[i] & 15];
  }
  return same;
}
