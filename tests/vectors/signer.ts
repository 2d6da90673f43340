// An operator who holds a key, and signs whatever it is given.

import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { type Bundle, type Item, type Run, sha256 } from "../harness/bundle.ts";
import { KINDS } from "../verifier/record.ts";

const NAME = "vectors.example";
const HEIGHT = 1;
const WIDTH = 2 ** HEIGHT;
/** RFC 8410's wrapping of an Ed25519 seed. */
const PKCS8 = Buffer.from("302e020100300506032b657004220420", "hex");

export const ref = (digest: Buffer): string => `sha256:${digest.toString("hex")}`;
const split = (count: number): number => 2 ** (Math.ceil(Math.log2(count)) - 1);

function root(hashes: Buffer[]): Buffer {
  const at = split(hashes.length);
  return hashes.length === 1 ? hashes[0] : sha256(Buffer.of(1), root(hashes.slice(0, at)), root(hashes.slice(at)));
}

function path(index: number, hashes: Buffer[]): Buffer[] {
  if (hashes.length === 1) return [];
  const [left, right] = [hashes.slice(0, split(hashes.length)), hashes.slice(split(hashes.length))];
  return index < left.length ? [...path(index, left), root(right)] : [...path(index - left.length, right), root(left)];
}

export function leafOf(item: Item, entryIndex: number, previous: Buffer): Buffer {
  if ("leaf" in item) return item.leaf;
  const [{ kind, domain, rules }, record] = [JSON.parse(item.envelope.toString()), sha256(item.envelope)];
  const entry = {
    entryIndex,
    semanticsEpoch: 1,
    transitionFn: rules ?? ref(record),
    interpreter: ref(sha256("lineage/rules/v1")),
    prevEntryHash: ref(previous),
    writtenBy: "lineage",
    transitionRef: ref(record),
  };
  return Buffer.concat([Buffer.of(1, KINDS.indexOf(kind)), record, sha256(JSON.stringify(entry)), Buffer.from(domain)]);
}

export class Signer {
  readonly key: string;
  private readonly id: Buffer;
  private readonly secret: ReturnType<typeof createPrivateKey>;

  constructor(seed: string) {
    this.secret = createPrivateKey({ key: Buffer.concat([PKCS8, sha256(seed)]), format: "der", type: "pkcs8" });
    const material = Buffer.concat([Buffer.of(1), createPublicKey(this.secret).export({ format: "der", type: "spki" }).subarray(-32)]);
    this.id = sha256(`${NAME}\n`, material).subarray(0, 4);
    this.key = `${NAME}+${this.id.toString("hex")}+${material.toString("base64")}`;
  }

  note(text: string): string {
    return `${text}\n— ${NAME} ${Buffer.concat([this.id, sign(null, Buffer.from(text), this.secret)]).toString("base64")}\n`;
  }

  /** Runs of two entries. The one that starts at `unchained` follows an entry that never was. */
  bundle(items: Item[], unchained?: number): Bundle {
    const [runs, roots] = [[] as Run[], [] as Buffer[]];
    let previous = sha256("lineage/genesis");
    for (let start = 0; start < items.length; start += WIDTH) {
      if (start === unchained) previous = sha256("another entry");
      runs.push({ start, height: HEIGHT, previous, proof: [], items: items.slice(start, start + WIDTH) });
      const leaves = items.slice(start, start + WIDTH).map((item, offset) => {
        const leaf = leafOf(item, start + offset, previous);
        previous = leaf.subarray(34, 66);
        return sha256(Buffer.of(0), leaf);
      });
      roots.push(root(leaves));
    }
    runs.forEach((run, index) => (run.proof = path(index, roots)));
    const checkpoint = this.note(`${NAME}\n${items.length}\n${root(roots).toString("base64")}\n`);
    return { checkpoint, cover: {}, consistency: [], runs };
  }
}
