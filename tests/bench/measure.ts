// Clocks, memory, and how figures and targets are printed. A KB is 1,000 bytes, and an MB 1,000,000.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { fileURLToPath } from "node:url";
import type { Site } from "../harness/lineage.ts";

export const missed: string[] = [];
/** The binary of release 0.1.0, if it is to run as a peer. */
export const RELEASE: string | undefined = process.env.LINEAGE_RELEASE_BIN || undefined;

export function shown(figure: number): string {
  return figure.toLocaleString("en", figure >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export function median(figures: number[]): number {
  const sorted = figures.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function target(what: string, figure: number, side: "at most" | "at least", bound: number, unit: string): void {
  const isMet = side === "at most" ? figure <= bound : figure >= bound;
  const line = `${isMet ? "met   " : "MISSED"} ${what}: ${shown(figure)} ${unit} (${side} ${shown(bound)})`;
  if (!isMet) missed.push(line);
  console.log(line);
}

/** Holds each larger size's cost against the smallest's. */
export function growth(what: string, sizes: number[], costs: number[], bound: number): void {
  for (let at = 1; at < sizes.length; at++) {
    target(`${what}, ${shown(sizes[at])} over ${shown(sizes[0])}`, costs[at] / costs[0], "at most", bound, "times");
  }
}

/** Gives the milliseconds since it was made. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => performance.now() - start;
}

/** All that a process has had so far, in all its threads. Linux counts it in hundredths. */
export function processorSeconds(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13).map(Number);
  return (user + system) / 100;
}

/** The median of each case. They take turns, so that drift falls on all alike. The first `warm` rounds are not counted. */
export async function inTurns(cases: ((round: number) => Promise<number>)[], rounds: number, warm = 1): Promise<number[]> {
  const figures = cases.map((): number[] => []);
  for (let round = 0; round < warm + rounds; round++) {
    for (const [at, measure] of cases.entries()) figures[at].push(await measure(round));
  }
  return figures.map((all) => median(all.slice(warm)));
}

export function python(script: string, args: (string | number)[], env?: NodeJS.ProcessEnv): string {
  const run = spawnSync("python3", ["-c", script, ...args.map(String)], { env, encoding: "utf8" });
  if (run.status !== 0) throw new Error(`${args.join(" ")} failed: ${run.stderr}${run.stdout}`);
  return run.stdout;
}

// Node cannot read the peak memory of a child that has ended.
const MEASURE = `import json, resource, subprocess, sys, time
start = time.perf_counter()
run = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
ms, peak = (time.perf_counter() - start) * 1000, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
print(json.dumps({"ms": ms, "peak": peak, "stdout": run.stdout}))
sys.exit(run.returncode)`;

export interface Measured {
  ms: number;
  /** In MB. */
  peak: number;
  stdout: string;
}

/** Runs a verb, which must succeed. */
export function measured(site: Site, ...args: string[]): Measured {
  return JSON.parse(python(MEASURE, [site.binary, ...args], site.env));
}

export async function runScript(file: URL, args: number[]): Promise<void> {
  const child = spawn(process.execPath, ["--import", "tsx", fileURLToPath(file), ...args.map(String)], { stdio: "inherit" });
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(`it exited ${status}`);
}

/** The encodings that Chromium accepts. */
export const AS_CHROMIUM: Record<string, string> = { "Accept-Encoding": "gzip, deflate, br, zstd" };
const agent = new Agent({ keepAlive: true });

/** Lighter than `fetch`, and it leaves the body as it was sent. */
export async function send(url: string, token: string, headers: Record<string, string> = {}, body?: string): Promise<IncomingMessage> {
  const options = { agent, method: body ? "POST" : "GET", headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers } };
  return (await once(request(url, options).end(body), "response"))[0];
}

export async function bytesOf(reply: IncomingMessage): Promise<number> {
  if (reply.statusCode !== 200) throw new Error(`the server answered ${reply.statusCode}`);
  let bytes = 0;
  for await (const chunk of reply) bytes += chunk.length;
  return bytes;
}
