// "Witnesses" of docs/format.md.

import { equal } from "./hash.ts";
import { isEd25519, isSameKey, type Key, linesBy, readKey, textOf } from "./note.ts";
import { Failed } from "./outcome.ts";
import { type Checkpoint, extendsTree, readCheckpoint } from "./tree.ts";

interface Policy {
  logs: (Key | undefined)[];
  witnesses: Map<string, Key>;
  groups: Map<string, { needed: number; members: string[] }>;
  quorum: string;
}

interface Witnessing {
  policy?: string;
  cosigned?: { checkpoint: string; proof: string[] }[];
}

const ML_DSA_44 = 6;
const encoder = new TextEncoder();

function readPolicy(text: string): Policy {
  const policy: Policy = { logs: [], witnesses: new Map(), groups: new Map(), quorum: "none" };
  for (const [word, name, value, ...members] of text.split("\n").map((line) => line.trim().split(/[ \t]+/))) {
    if (word === "log") policy.logs.push(readKey(name));
    if (word === "quorum") policy.quorum = name;
    if (word === "group") policy.groups.set(name, { needed: { any: 1, all: members.length }[value] ?? Number(value), members });
    if (word !== "witness") continue;
    const key = readKey(value);
    if (!key) throw new Error(`The key of ${name} cannot be read.`);
    policy.witnesses.set(name, key.type === 1 ? { ...key, type: 4 } : key);
  }
  return policy;
}

function isMet(policy: Policy, name: string, has: (witness: string) => boolean): boolean {
  const group = policy.groups.get(name);
  return group ? group.members.filter((member) => isMet(policy, member, has)).length >= group.needed : has(name);
}

function bigEndian(number: number): Uint8Array {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(number));
  return bytes;
}

async function holds(key: Key, line: Uint8Array<ArrayBuffer>, note: string, { origin, size, root }: Checkpoint & { origin: string }): Promise<boolean> {
  if (line.length < 8 || line[0] >= 128) return false;
  const [time, signature] = [line.slice(0, 8), line.subarray(8)];
  if (key.type !== ML_DSA_44) {
    return isEd25519(key, signature, `cosignature/v1\ntime ${new DataView(time.buffer).getBigUint64(0)}\n${textOf(note)}`);
  }
  const sized = (text: string) => [encoder.encode(text).length, ...encoder.encode(text)];
  const message = [...encoder.encode("subtree/v1\n\0"), ...sized(key.name), ...time, ...sized(origin), ...bigEndian(0), ...bigEndian(size), ...root];
  const { ml_dsa44 } = await import("@noble/post-quantum/ml-dsa.js");
  return ml_dsa44.verify(signature, Uint8Array.from(message), key.bytes);
}

function fromRef(ref: string): Uint8Array {
  return Uint8Array.from(ref.slice(7).match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

const fails = (reason: string) => new Failed("witnessed", null, reason);

async function sizeSeen(policy: Policy, note: string, { cosigned = [] }: Witnessing): Promise<number> {
  const [own, seen] = [readCheckpoint(note), new Map<string, number>()];
  for (const [name, key] of policy.witnesses) {
    for (const { checkpoint, proof } of [...cosigned, { checkpoint: note, proof: [] }]) {
      const other = readCheckpoint(checkpoint);
      if (!own || other?.origin !== own.origin) continue;
      for (const line of linesBy(checkpoint, key)) {
        if (!(await holds(key, line, checkpoint, other))) throw fails("a cosignature is false");
        if (equal(line.subarray(0, 8), bigEndian(0))) continue;
        const [old, later] = other.size <= own.size ? [other, own] : [own, other];
        if (old.size > 0 && !extendsTree(old, later, proof.map(fromRef))) throw fails("a split view");
        seen.set(name, Math.max(seen.get(name) ?? 0, old.size));
      }
    }
  }
  const met = [...seen.values()].filter((size) => isMet(policy, policy.quorum, (name) => (seen.get(name) ?? 0) >= size));
  return Math.max(0, ...met);
}

/** The witnessed size, or null if there is no policy. `given` is the reader's own, and `keys` are the log's. `isRenamed` says that it has had another origin. */
export async function witnessedSize(note: string, cover: string, keys: Key[], isRenamed: boolean, given?: string): Promise<number | null> {
  const { witnessing = {}, index }: { witnessing?: Witnessing; index?: { checkpoint: string } } = JSON.parse(cover);
  const text = given ?? witnessing.policy;
  if (!text) return null;
  const policy = readPolicy(text);
  if (policy.logs.length > 0 && !policy.logs.some((log) => log && keys.some((key) => isSameKey(key, log)))) throw fails("another log");
  if ([...policy.witnesses.values()].some((witness) => keys.some(({ bytes }) => equal(bytes, witness.bytes)))) throw fails("the log's own key");
  if (index) await sizeSeen(policy, index.checkpoint, witnessing);
  const size = await sizeSeen(policy, note, witnessing);
  if (given && policy.quorum !== "none" && size === 0 && !isRenamed) throw fails("no quorum");
  return size;
}
