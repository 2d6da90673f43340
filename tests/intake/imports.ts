// What the tests of imported files share.

import type { Json, Run, Site } from "../harness/lineage.ts";
import { opened } from "./support.ts";

export const FILED: string[] = ["intent='file'", "status='noted'", "subject.entity='Case'"];

/** Imports into the domain `d`, and gives the run with its counts. */
export function importRows(site: Site, format: string, content: string | Uint8Array, flags: string[], maps: string[]): Run & Json {
  const run = site.run("import", format, site.write("rows", content), "--domain", "d", "--json", ...flags, "--map", ...maps);
  return { ...run, ...JSON.parse(run.stdout || "{}") };
}

/** Its domain `d` declares a field of each type. */
export function typedSite(): Site {
  return opened("other").site.addDomain(`
domain: d
edition: 2
roles: {auditor: {audits: true}}
entities:
  Case:
    fields: {amount: number, paid: bool, day: date, at: time, tags: list, details: json, note: text}`);
}

const FULL = { amount: 1250.5, paid: true, day: "2026-03-04", at: "2026-03-04T09:15:00.123Z", tags: ["a", 'b "c"'], details: { floor: 3 }, note: "Café, bar" };

/** The table that each program exports, and a mapping with no cast. */
export const EXPORTED: { maps: string[]; rows: Json } = {
  maps: [...FILED, "subject.id=id", ...Object.keys(FULL).map((name) => `subject.set.${name}=${name}`)],
  rows: { 1: FULL, 2: { amount: null, paid: false, day: null, at: null, tags: null, details: null, note: null } },
};
