// Runs the sections of the benchmark in order. `run` builds what they need, and each one's file gives its method.
// A missed target is a result. Only a section that could not run makes the exit status 1.

import { existsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { BINARY } from "../harness/lineage.ts";
import { auditPage } from "./audit-page.ts";
import { download } from "./download.ts";
import { erasure } from "./erasure.ts";
import { exec } from "./exec.ts";
import { exportCsv } from "./export.ts";
import { filters } from "./filters.ts";
import { firstLoad } from "./first-load.ts";
import { importing } from "./import.ts";
import { longRow } from "./long-row.ts";
import { missed, runScript, stopwatch } from "./measure.ts";
import { neighbours } from "./neighbours.ts";
import { newer } from "./newer.ts";
import { opa } from "./opa.ts";
import { pages } from "./pages.ts";
import { peers } from "./peers.ts";
import { postgres } from "./postgres.ts";
import { replay } from "./replay.ts";
import { row } from "./row.ts";
import { staff } from "./staff.ts";
import { tables } from "./tables.ts";
import { walk } from "./walk.ts";

type Section = (sizes: number[]) => unknown;

const largest = (sizes: number[]): number => sizes[sizes.length - 1];
const SECTIONS: Record<string, Section> = {
  import: importing,
  download,
  staff,
  replay,
  row,
  walk,
  peers,
  "audit-page": auditPage,
  export: exportCsv,
  // These change the logs, so they follow all that read them.
  pages,
  filters,
  erasure,
  newer,
  "long-row": longRow,
  exec,
  opa,
  postgres,
  neighbours,
  tables,
  "first-load": firstLoad,
};
/** Scripts that also run alone. World commits go in one request each, so the walks take a tenth of each size. */
const SCRIPTS: Record<string, (sizes: number[]) => number[]> = {
  intake: (sizes) => [Math.ceil(largest(sizes) / 10), Math.min(300, Math.ceil(sizes[0] / 10))],
  walks: (sizes) => sizes.map((size) => Math.ceil(size / 10)),
  streams: (sizes) => [Math.min(1_000, Math.ceil(sizes[0] / 10))],
};
for (const [name, argumentsFor] of Object.entries(SCRIPTS)) {
  const file = new URL(`${name}.ts`, import.meta.url);
  if (existsSync(file)) SECTIONS[name] = (sizes) => runScript(file, argumentsFor(sizes));
}

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const { values } = parseArgs({ options: { sizes: { type: "string", default: "10000,100000,1000000" }, only: { type: "string" } } });
const sizes = [...new Set(values.sizes.split(",").map(Number))].toSorted((a, b) => a - b);
if (!sizes.every((size) => size >= 200 && size % 50 === 0)) refuse(`--sizes takes multiples of 50 from 200 up, not ${values.sizes}`);
const only = values.only?.split(",") ?? Object.keys(SECTIONS);
for (const name of only) if (!Object.hasOwn(SECTIONS, name)) refuse(`There is no section ${name}. Use: ${Object.keys(SECTIONS).join(", ")}`);

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB; Node ${process.versions.node}; ${BINARY}`);
const [whole, broken] = [stopwatch(), [] as string[]];
for (const name of Object.keys(SECTIONS).filter((known) => only.includes(known))) {
  console.log(`\n## ${name}`);
  const elapsed = stopwatch();
  try {
    await SECTIONS[name](sizes);
  } catch (error) {
    broken.push(name);
    console.log("It could not run:", error);
  }
  console.log(`(${(elapsed() / 1000).toFixed(0)} s)`);
}
console.log(`\n## Summary, after ${(whole() / 1000).toFixed(0)} s\n${missed.map((line) => `${line}\n`).join("")}${missed.length} missed.`);
if (broken.length > 0) console.log(`Could not run: ${broken.join(", ")}`);
process.exit(broken.length > 0 ? 1 : 0);
