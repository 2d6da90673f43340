// "The index of heads" of docs/format.md. It is written to be plain: each revision's trees are hashed from their leaves.

import { readHash, readHashes } from "./bundle.ts";
import { equal, hash } from "./hash.ts";
import { fromBase64, isEd25519, type Key, linesBy, textOf } from "./note.ts";
import { Failed, Malformed, NotChecked } from "./outcome.ts";
import { Reader } from "./reader.ts";
import { type Checkpoint, extendsTree, includes, openCheckpoint, rootOf } from "./tree.ts";
import type { Whole } from "./whole.ts";

const encoder = new TextEncoder();

export interface OpenIndex extends Checkpoint {
  /** In Unix seconds. */
  dated: number | null;
}

interface Revision extends Checkpoint {
  leaf: Uint8Array;
  time: number;
  domains: Uint8Array;
  way: { bit: number; other: Uint8Array }[];
}

interface Facts {
  reversed: number;
  followers: number;
  links: number[];
}

const joined = (...pieces: Iterable<number>[]): Uint8Array<ArrayBuffer> => Uint8Array.from(pieces.flatMap((piece) => [...piece]));
const uint = (n: number): number[] => (n < 128 ? [n] : [(n % 128) + 128, ...uint(Math.floor(n / 128))]);
const eightBytes = (bytes: Uint8Array, at: number): number => Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(at));
const fail = (entry: number | null, reason: string): Failed => new Failed("nothingNewer", entry, reason);

function cellHash({ salt, entry }: Whole, { reversed, followers, links }: Facts): Uint8Array {
  return hash(joined([0], salt, uint(entry), [reversed], uint(followers), uint(links.length), links));
}

function climb(domain: string, cells: Checkpoint, rules: number, way: Revision["way"]): Uint8Array {
  const name = encoder.encode(domain);
  const key = hash(name);
  let reached = hash(joined([0], uint(cells.size), cells.root, uint(rules), name));
  for (const { bit, other } of way) {
    const isRight = (key[bit >> 3] >> (7 - (bit % 8))) & 1;
    reached = hash(isRight ? joined([1, bit], other, reached) : joined([1, bit], reached, other));
  }
  return reached;
}

function proofIn(cover: string): Reader {
  const bytes = fromBase64(JSON.parse(cover).index?.proof ?? "");
  return new Reader().open(bytes, 0, bytes.length);
}

function readCarried(reader: Reader): Revision {
  const bytes = reader.data.subarray(reader.bytes(), reader.at);
  if (bytes[0] > 1) throw new NotChecked("a revision is of a later format");
  if (bytes[0] !== 1 || bytes.length !== 81) throw new Malformed("a revision cannot be read");
  const way = Array.from({ length: reader.uint() }, () => ({ bit: reader.u8(), other: readHash(reader) }));
  const [root, domains] = [bytes.subarray(17, 49), bytes.subarray(49)];
  return { leaf: hash(joined([0], bytes)), time: eightBytes(bytes, 1), size: eightBytes(bytes, 9), root, domains, way };
}

/** Null if the cover has no index. `key` is the main log's. */
export async function openIndex(cover: string, key: Key): Promise<OpenIndex | null> {
  const note: string | undefined = JSON.parse(cover).index?.checkpoint;
  if (note === undefined) return null;
  const own = { ...key, name: `${key.name}/index` };
  const checkpoint = await openCheckpoint(note, own).catch(() => {
    throw fail(null, "the index's checkpoint is not signed by the key");
  });
  for (const line of linesBy(note, { ...own, type: 4 }).filter(({ length }) => length === 72)) {
    const dated = eightBytes(line, 0);
    if (await isEd25519(own, line.subarray(8), `cosignature/v1\ntime ${dated}\n${textOf(note)}`)) return { ...checkpoint, dated };
  }
  return { ...checkpoint, dated: null };
}

/** What `records`, of which `record` is one, say of it. */
function factsOf(record: Whole, records: Whole[]): Facts {
  const later = records.filter(({ entry }) => entry > record.entry);
  const isContinued = (row: string | null): boolean => later.some(({ links }) => links.some((link) => link.row === row));
  return {
    reversed: Number(later.some(({ reverses }) => reverses.includes(record.effectId))),
    followers: later.filter(({ follows }) => follows === record.effectId).length,
    links: record.links.map(({ row, saltBit }) => Number(isContinued(row)) ^ saltBit),
  };
}

export class IndexAudit {
  private readonly leaves: Uint8Array[] = [];
  private readonly records: Whole[] = [];
  private readonly taken: Revision[] = [];
  private due: Revision[] = [];
  private readonly index: OpenIndex;
  private readonly domain: string;

  constructor(index: OpenIndex, domain: string) {
    this.index = index;
    this.domain = domain;
  }

  takeCover(cover: string): void {
    const reader = proofIn(cover);
    this.due = [];
    for (let position = reader.uint(); reader.at < reader.end; position++) {
      const revision = readCarried(reader);
      if (position >= this.taken.length && position < this.index.size) this.due.push(revision);
    }
    this.checkDue();
  }

  takeRecord(record: Whole): void {
    this.records.push(record);
  }

  takeLeaf(leaf: Uint8Array): void {
    this.leaves.push(leaf);
    this.checkDue();
  }

  private checkDue(): void {
    while (this.due.length > 0 && this.due[0].size <= this.leaves.length) {
      const [revision] = this.due.splice(0, 1);
      const entry = revision.size - 1;
      if (revision.size <= (this.taken.at(-1)?.size ?? 0)) throw fail(entry, "a revision is stale");
      if (!equal(revision.root, rootOf([...this.leaves]))) throw fail(entry, "a revision is of another history");
      if (this.records.length > 0 && !equal(revision.domains, this.reach(revision))) throw fail(entry, "a revision is false");
      this.taken.push(revision);
    }
  }

  private reach({ way }: Revision): Uint8Array {
    const { records } = this;
    const logged = Date.parse(records[records.length - 1].envelope.logged);
    const isInForce = ({ envelope: { kind, definition } }: Whole): boolean => kind === "domain" && !(Date.parse(definition?.effective ?? "") > logged);
    const root = rootOf(records.map((record) => cellHash(record, factsOf(record, records))));
    return climb(this.domain, { size: records.length, root }, records.findLast(isInForce)?.entry ?? 0, way);
  }

  /** How many revisions were checked. */
  finish(): number {
    const { taken, index } = this;
    const isWhole = taken.length === index.size && (index.size === 0 || equal(rootOf(taken.map(({ leaf }) => leaf)), index.root));
    if (!isWhole) throw fail(null, "the revisions are not those of the index's checkpoint");
    return taken.length;
  }
}

/** A page whose records have been proved into `checkpoint`. With a `row`, `items` are its newest records; else one decision. */
export interface ProvedPage {
  domain: string;
  checkpoint: Checkpoint;
  cover: string;
  records: Whole[];
  row: string | null;
}

/** Gives the Unix time up to which nothing newer was left out. The numbers are those of "In a bundle". */
export async function checkPage(key: Key, { domain, checkpoint, cover, records, row }: ProvedPage): Promise<number> {
  const index = await openIndex(cover, key);
  if (!index) throw new NotChecked("the page came with no index");
  const reader = proofIn(cover);
  const revision = readCarried(reader);
  // 1 to 4
  if (!includes(index.root, index.size, index.size - 1, revision.leaf, readHashes(reader))) throw fail(null, "the revision is not the last");
  if (!extendsTree(revision, checkpoint, readHashes(reader))) throw fail(null, "the revision is of another history");
  if (index.dated !== null && revision.size !== checkpoint.size) throw fail(null, "the revision is stale");
  const cells = { size: reader.uint(), root: readHash(reader) };
  const rules = reader.uint();
  if (!equal(climb(domain, cells, rules, revision.way), revision.domains)) throw fail(null, "the head is not the revision's");
  if (!records.some(({ entry, envelope }) => envelope.kind === "domain" && entry >= rules)) throw fail(rules, "newer rules were left out");

  const sent = new Map<number, { position: number; facts: Facts; proof: Uint8Array[] }>();
  while (reader.at < reader.end) {
    const [entry, position] = [reader.uint(), reader.uint()];
    const facts = { reversed: reader.u8(), followers: reader.uint(), links: [...reader.data.subarray(reader.bytes(), reader.at)] };
    sent.set(entry, { position, facts, proof: readHashes(reader) });
  }
  const newest = records.findLast(({ entry }) => JSON.parse(cover).items.includes(entry));
  if (!newest) throw new NotChecked("the page lists no record");
  const outcomes = records.filter(({ envelope, follows }) => !row && envelope.kind === "decision" && follows === newest.effectId);
  const covered = records.filter(({ entry }) => entry < revision.size);
  for (const record of [newest, ...outcomes].filter((latest) => covered.includes(latest))) {
    // 5
    const cell = sent.get(record.entry);
    if (!cell || !includes(cells.root, cells.size, cell.position, cellHash(record, cell.facts), cell.proof)) throw fail(record.entry, "its cell is not proved");
    // 6
    const given = factsOf(record, covered);
    const isLast = record.links.every((link, at) => link.row !== row || cell.facts.links[at] === link.saltBit);
    const isWhole = row ? isLast : given.reversed === cell.facts.reversed && given.followers === cell.facts.followers;
    if (!isWhole) throw fail(record.entry, "something newer was left out");
  }
  return index.dated ?? revision.time;
}
