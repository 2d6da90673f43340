// Signs notes by hand, so that a test can play a log, a thief or a witness.

import { createPrivateKey, createPublicKey, type KeyObject, randomBytes, sign } from "node:crypto";
import { sha256 } from "./bundle.ts";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export function textOf(note: string): string {
  return note.slice(0, note.lastIndexOf("\n\n") + 1);
}

export function keyId(name: string, type: number, bytes: Uint8Array): Buffer {
  return sha256(`${name}\n`, Buffer.of(type), bytes).subarray(0, 4);
}

export function verifierKey(name: string, type: number, bytes: Uint8Array): string {
  return `${name}+${keyId(name, type, bytes).toString("hex")}+${Buffer.concat([Buffer.of(type), bytes]).toString("base64")}`;
}

export function line(name: string, ...body: Uint8Array[]): string {
  return `— ${name} ${Buffer.concat(body).toString("base64")}\n`;
}

export function bigEndian(number: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(number));
  return bytes;
}

export class Signer {
  readonly name: string;
  readonly bytes: Buffer;
  readonly #secret: KeyObject;

  constructor(name: string, seed: Buffer = randomBytes(32)) {
    this.name = name;
    this.#secret = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
    this.bytes = createPublicKey(this.#secret).export({ type: "spki", format: "der" }).subarray(-32);
  }

  /** From the first line of a key file. */
  static of(file: string): Signer {
    const [, name, body] = /^PRIVATE\+KEY\+([^+]+)\+\w+\+(\S+)/.exec(file) ?? [];
    return new Signer(name, Buffer.from(body, "base64").subarray(1));
  }

  key(type = 1): string {
    return verifierKey(this.name, type, this.bytes);
  }

  commitment(): string {
    return `sha256:${sha256(this.bytes).toString("hex")}`;
  }

  /** The whole note. */
  sign(text: string): string {
    return `${text}\n${line(this.name, keyId(this.name, 1, this.bytes), sign(null, Buffer.from(text), this.#secret))}`;
  }

  /** One line. */
  cosign(text: string, seconds: number = Math.floor(Date.now() / 1000)): string {
    const signature = sign(null, Buffer.from(`cosignature/v1\ntime ${seconds}\n${text}`), this.#secret);
    return line(this.name, keyId(this.name, 4, this.bytes), bigEndian(seconds), signature);
  }
}
