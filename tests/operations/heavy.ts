// Logs that make heavy requests possible, for the tests of their cost and for the benchmark of their neighbours.

import { execFile } from "node:child_process";
import { appendFileSync } from "node:fs";
import { promisify } from "node:util";
import { BINARY, type Json, type Server, type Site } from "../harness/lineage.ts";

const STAFF = "staff: {audits: true, reverses: true, erases: true}";

/** `audit_stock` compares every item with every other. */
export const STOCK = `
domain: stock
entities:
  Item: {fields: {sku: {type: text, personal: true}}}
roles: {user: {can: [add, audit_stock]}, ${STAFF}}
intents:
  add: {params: {sku: text}, effects: [{add: Item, set: {sku: sku}}]}
  audit_stock:
    conditions:
      - {name: no_twins, check: "count(a for a in Item where count(b for b in Item where b.sku = a.sku) > 1) = 0"}`;

/** Each payment reads the sum of all before it. */
export const WALLET = `
domain: wallet
entities:
  Payment: {fields: {payer: text, amount: number}}
roles:
  user: {can: [pay], sees: {Payment: {rows: row.payer = me.id, fields: all}}}
  ${STAFF}
intents:
  pay:
    params: {amount: number}
    conditions: [{name: covered, check: "sum(p.amount for p in Payment where p.payer = me.id) + amount >= 0"}]
    effects: [{add: Payment, set: {payer: me.id, amount: amount}}]`;

/** A folder has a text and a count of visits, and holds notes, which a second person may share. */
export const NOTES = `
domain: notes
entities:
  Folder: {owner: [holder], fields: {holder: text, text: {type: text, personal: true}, visits: number}}
  Note: {owner: [author], fields: {folder: Folder, author: text, reader: text, text: {type: text, personal: true}}}
roles:
  user:
    can: [open, edit, visit, note]
    sees: {Folder: {rows: own, fields: all}, Note: {rows: own, fields: all}}
  sharer: {sees: {Note: {rows: row.author = me.id or row.reader = me.id, fields: all}}}
  ${STAFF}
intents:
  open: {params: {name: text}, effects: [{add: Folder, id: name, set: {holder: me.id, text: "''", visits: 0}}]}
  edit: {params: {folder: Folder, text: text}, effects: [{replace: folder.text, with: text}]}
  visit: {params: {folder: Folder}, effects: [{replace: folder.visits, with: folder.visits + 1}]}
  note:
    params: {folder: Folder, text: text}
    effects: [{add: Note, set: {folder: folder, author: me.id, reader: "'rita'", text: text}}]`;

/** The domain that only wants to be left alone. */
export const NEIGHBOUR = `
domain: neighbour
entities:
  Tick: {fields: {text: text}}
roles: {user: {can: [tick]}, ${STAFF}}
intents:
  tick: {params: {text: text}, effects: [{add: Tick, set: {text: text}}]}`;

export type Step = [intent: string, params: Json];

/** A file for `import proposals`, with Ann as the proposer of `d0`, `d1`, and so on. */
export function proposals(site: Site, count: number, step: (at: number) => Step): string {
  const file = site.write("proposals.jsonl", "");
  for (let at = 0; at < count; at++) {
    const [intent, params] = step(at);
    appendFileSync(file, `${JSON.stringify({ id: `d${at}`, at: "2026-01-05T09:00:00Z", user: "ann", role: "user", intent, params })}\n`);
  }
  return file;
}

/** Ann opens the folder `f`, and then does `step` so many times. */
export function inFolder(site: Site, count: number, step: (at: number) => Step): string {
  return proposals(site, count + 1, (at) => (at === 0 ? ["open", { name: "f" }] : step(at)));
}

export const note = (at: number): Step => ["note", { folder: "f", text: `private ${at}` }];
export const visit = (): Step => ["visit", { folder: "f" }];
export const largeEdit = (at: number): Step => ["edit", { folder: "f", text: `${at} `.padEnd(1_000_000, "lorem ipsum ") }];

/** Runs a verb, which must succeed, while the caller goes on. */
export async function inBackground(site: Site, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(BINARY, args, { cwd: site.folder, env: site.env })).stdout;
}

export function importing(site: Site, domain: string, file: string): Promise<string> {
  return inBackground(site, "import", "proposals", file, "--domain", domain);
}

/** One figure of `/metrics`, by its name and labels after `lineage_`. */
export async function metric(server: Server, admin: string, name: string): Promise<number> {
  const line = (await server.get("/metrics", admin)).text.split("\n").find((text) => text.startsWith(`lineage_${name} `));
  if (!line) throw new Error(`there is no metric ${name}`);
  return Number(line.split(" ")[1]);
}
