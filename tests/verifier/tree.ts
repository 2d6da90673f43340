// "The tree and its checkpoints" of docs/format.md.

import { equal, hashNode } from "./hash.ts";
import { fromBase64, isSignedBy, type Key, textOf } from "./note.ts";
import { Failed } from "./outcome.ts";

export interface Checkpoint {
  size: number;
  root: Uint8Array;
}

/** It does not check who signed. */
export function readCheckpoint(note: string): (Checkpoint & { origin: string }) | undefined {
  const [origin, size = "", base64 = ""] = textOf(note).split("\n");
  const root = fromBase64(base64);
  return /^(0|[1-9]\d{0,14})$/.test(size) && root.length === 32 ? { origin, size: Number(size), root } : undefined;
}

export async function openCheckpoint(note: string, key: Key): Promise<Checkpoint> {
  const checkpoint = readCheckpoint(note);
  if (checkpoint?.origin !== key.name || !(await isSignedBy(note, key))) {
    throw new Failed("logged", null, "the checkpoint is not signed by the key");
  }
  return checkpoint;
}

/** RFC 6962's root over one or more leaf hashes, which it overwrites. */
export function rootOf(level: Uint8Array[]): Uint8Array {
  for (let width = level.length; width > 1; width = (width + 1) >> 1) {
    for (let i = 0; i < width; i += 2) level[i >> 1] = i + 1 < width ? hashNode(level[i], level[i + 1]) : level[i];
  }
  return level[0];
}

/** RFC 9162, section 2.1.3.2. */
export function includes(root: Uint8Array, size: number, index: number, leaf: Uint8Array, proof: Uint8Array[]): boolean {
  let used = 0;
  for (let last = size - 1; last > 0; index = Math.floor(index / 2), last = Math.floor(last / 2)) {
    if (index % 2 === 0 && index === last) continue;
    const sibling = proof[used++];
    if (!sibling) return false;
    leaf = index % 2 === 1 ? hashNode(sibling, leaf) : hashNode(leaf, sibling);
  }
  return used === proof.length && equal(leaf, root);
}

/** RFC 9162, section 2.1.4.2. */
export function extendsTree(old: Checkpoint, tree: Checkpoint, proof: Uint8Array[]): boolean {
  if (old.size >= tree.size) return old.size === tree.size && proof.length === 0 && equal(old.root, tree.root);
  const path = Number.isInteger(Math.log2(old.size)) ? [old.root, ...proof] : proof;
  if (old.size === 0 || proof.length === 0) return false;
  let [first, last] = [old.size - 1, tree.size - 1];
  const halve = (): void => void ([first, last] = [Math.floor(first / 2), Math.floor(last / 2)]);
  while (first % 2 === 1) halve();
  let [before, after] = [path[0], path[0]];
  for (const sibling of path.slice(1)) {
    if (last === 0) return false;
    if (first % 2 === 1 || first === last) {
      [before, after] = [hashNode(sibling, before), hashNode(sibling, after)];
      while (first % 2 === 0 && first !== 0) halve();
    } else {
      after = hashNode(after, sibling);
    }
    halve();
  }
  return last === 0 && equal(before, old.root) && equal(after, tree.root);
}
