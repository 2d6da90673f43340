// "The fold" of docs/format.md, with the two checks that need the state: what is owed, and each row's chain.

import { Failed } from "./outcome.ts";
import { ERASED, Reader, type Value } from "./reader.ts";
import { type Envelope, IS_ERASED, IS_WITHHELD } from "./record.ts";

const [HEAD, ROW, PUT, AFTER, REMOVE, OPEN_AFTER, OWNER, TARGET, FALLEN, ERASES] = [1, 8, 9, 12, 13, 15, 16, 22, 24, 33];

export interface Row {
  life: "absent" | "live" | "removed";
  /** The entry of its last record. */
  last: number | null;
  /** What `last` was before that record, against which a second slot for the row is checked. */
  earlier: number | null;
  owner: Value;
  fields: Map<string, Value> | null;
}

function entryIn(value: Value | undefined): number | null {
  return value && typeof value === "object" && "scale" in value && value.scale === 0 ? Number(value.mantissa) : null;
}

export class Fold {
  readonly rows = new Map<string, Map<string, Row>>();
  /** The effect ids of the decisions that stand. */
  readonly standing = new Set<string>();
  /** By entry, the positions of erased parts that no erasure has named yet. */
  readonly unexplained = new Map<number, Set<number>>();
  private readonly reader = new Reader();
  private readonly slots: (Row | undefined)[] = [];

  /** `offsets[from..to]` are the record's parts. */
  apply(entry: number, { kind, status }: Envelope, data: Uint8Array, offsets: Int32Array, from: number, to: number): void {
    const { reader, slots } = this;
    for (let i = from; i < to; i += 2) {
      if (offsets[i + 1] === IS_WITHHELD) throw new Failed("nothingOwed", entry, "a part is withheld");
      if (offsets[i + 1] !== IS_ERASED) continue;
      this.unexplained.set(entry, (this.unexplained.get(entry) ?? new Set<number>()).add((i - from) / 2));
    }
    const stands = status === "confirmed" && (kind === "decision" || kind === "recorded");
    const reverses = status === "confirmed" && kind === "reversal";
    slots.fill(undefined);
    for (let i = from; i < to; i += 2) {
      const tag = data[offsets[i]];
      const at = offsets[i + 1];
      const slot = reader.open(data, offsets[i] + 1, data.length).uint();
      const row = slots[slot];
      if (tag === ROW || tag === PUT) {
        slots[slot] = this.bind(entry, tag === PUT, reader.name(), this.valueAt(at)) ?? row;
      } else if (tag === AFTER) {
        if (row?.life === "live") row.fields?.set(reader.name(), this.valueAt(at));
      } else if (tag === OPEN_AFTER) {
        if (row?.life === "live" && row.fields) setOpen(row.fields, this.valueAt(at));
      } else if (tag === OWNER) {
        if (row) row.owner = this.valueAt(at);
      } else if (tag === REMOVE) {
        if (row?.life === "live") row.life = "removed";
      } else if (tag === HEAD ? stands : reverses && (tag === TARGET || tag === FALLEN)) {
        const value = this.valueAt(at);
        const id = Array.isArray(value) ? value[0] : value;
        if (typeof id === "string") this.standing[stands ? "add" : "delete"](id);
      } else if (tag === ERASES && kind === "erasure") {
        this.explain(this.valueAt(at));
      }
    }
  }

  private valueAt(at: number): Value {
    if (at === IS_ERASED) return ERASED;
    this.reader.at = at;
    return this.reader.value(true);
  }

  private bind(entry: number, creates: boolean, entity: string, link: Value): Row | undefined {
    if (!Array.isArray(link) || typeof link[0] !== "string") return undefined;
    let table = this.rows.get(entity);
    if (!table) this.rows.set(entity, (table = new Map()));
    let row = table.get(link[0]);
    if (!row) table.set(link[0], (row = { life: "absent", last: null, earlier: null, owner: null, fields: null }));
    if (row.last !== entry) row.earlier = row.last;
    if (entryIn(link[1]) !== row.earlier) throw new Failed("noGaps", entry, "a row's chain is broken");
    row.last = entry;
    if (creates && row.life !== "live") {
      row.life = "live";
      row.fields = new Map();
    }
    return row;
  }

  private explain(erases: Value): void {
    if (!Array.isArray(erases) || !Array.isArray(erases[1])) return;
    const entry = entryIn(erases[0]) ?? -1;
    const open = this.unexplained.get(entry);
    for (const position of erases[1]) open?.delete(entryIn(position) ?? -1);
    if (open?.size === 0) this.unexplained.delete(entry);
  }
}

function setOpen(fields: Map<string, Value>, pair: Value): void {
  if (pair === ERASED) for (const name of fields.keys()) fields.set(name, ERASED);
  else if (Array.isArray(pair) && typeof pair[0] === "string") fields.set(pair[0], pair[1] ?? null);
}
