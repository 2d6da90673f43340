// Signed notes and verifier keys, from "The tree and its checkpoints" of docs/format.md.

import { equal, hash } from "./hash.ts";

export interface Key {
  name: string;
  type: number;
  bytes: Uint8Array<ArrayBuffer>;
}

const encoder = new TextEncoder();

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const wellFormed = text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
  return Uint8Array.from(wellFormed ? atob(text) : "", (char) => char.charCodeAt(0));
}

export function hex(bytes: Uint8Array): string {
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function idOf({ name, type, bytes }: Key): Uint8Array {
  return hash(Uint8Array.of(...encoder.encode(`${name}\n`), type, ...bytes)).subarray(0, 4);
}

export function readKey(text: string): Key | undefined {
  const [, name = "", id = "", material = ""] = /^([^+]+)\+([0-9a-f]{8})\+(.+)$/.exec(text) ?? [];
  const bytes = fromBase64(material);
  const key = { name, type: bytes[0], bytes: bytes.subarray(1) };
  return hex(idOf(key)) === id ? key : undefined;
}

export function isSameKey(one: Key, other: Key): boolean {
  return one.name === other.name && equal(one.bytes, other.bytes);
}

export function textOf(note: string): string {
  return note.slice(0, note.lastIndexOf("\n\n") + 1);
}

/** What follows the id in each line that has this name and id. */
export function linesOf(note: string, name: string, id: Uint8Array): Uint8Array<ArrayBuffer>[] {
  const named = note.slice(textOf(note).length + 1).split("\n").filter((line) => line.startsWith(`— ${name} `));
  const bodies = named.map((line) => fromBase64(line.slice(name.length + 3)));
  return bodies.filter((body) => equal(body.subarray(0, 4), id)).map((body) => body.subarray(4));
}

export function linesBy(note: string, key: Key): Uint8Array<ArrayBuffer>[] {
  return linesOf(note, key.name, idOf(key));
}

export async function isEd25519(key: Key, signature: Uint8Array<ArrayBuffer>, text: string): Promise<boolean> {
  const publicKey = await crypto.subtle.importKey("raw", key.bytes, "Ed25519", false, ["verify"]);
  return signature.length === 64 && crypto.subtle.verify("Ed25519", publicKey, signature, encoder.encode(text));
}

export async function isSignedBy(note: string, key: Key): Promise<boolean> {
  const results = await Promise.all(linesBy(note, key).map((signature) => isEd25519(key, signature, textOf(note))));
  return key.type === 1 && results.length > 0 && !results.includes(false);
}
