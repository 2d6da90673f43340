// `examples/mortgage.yaml` under wrk: one thread and 64 connections, on the same machine as the server. One application in ten
// is refused. Each server is warmed first. The peers then take turns, and a figure is the median of their rounds.
// Lineage signs and syncs each decision before it answers. Its request log is off, as OPA's is.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type Json, readProject, type Server, Site } from "../harness/lineage.ts";
import { median, processorSeconds, shown } from "./measure.ts";

export const CLIENTS = 64;
export const MINIMAL: Record<string, string> = { Prefer: "return=minimal" };

export const APPLICATIONS: Json[] = Array.from({ length: 10 }, (_, turn) => ({
  paymentsToIncome: turn === 9 ? 0.51 : (25 + turn) / 100,
  loanToValue: (70 + turn) / 100,
  creditGrade: 1 + (turn % 4),
  publicRecord: false,
  insuranceRefused: false,
}));

export interface Round {
  /** Replies a second. */
  rate: number;
  /** In ms. */
  p99: number;
  /** The server's processor time for each, in µs. */
  micros: number;
}

export interface Peer {
  name: string;
  run(seconds: number): Promise<Round>;
}

interface Load {
  site: Site;
  url: string;
  headers: Record<string, string>;
  bodies: Json[];
  /** The server's. */
  pid: number;
}

/** With how many replies came, and how many of those were no success. */
export async function wrk({ site, url, headers, bodies, pid }: Load, seconds: number): Promise<Round & { count: number; refused: number }> {
  const script = `local bodies, requests, turn = {${bodies.map((body) => `[[${JSON.stringify(body)}]]`).join(", ")}}, {}, 0
function init() for at, body in ipairs(bodies) do requests[at] = wrk.format("POST", nil, nil, body) end end
function request() turn = turn % #requests + 1 return requests[turn] end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99), errors.status, errors.connect + errors.read + errors.write + errors.timeout)
end`;
  const sent = Object.entries({ "Content-Type": "application/json", ...headers }).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const flags = ["-t1", `-c${CLIENTS}`, `-d${seconds}s`, "--timeout", "60s", "-s", site.write("load.lua", script), ...sent];
  const before = processorSeconds(pid);
  const { stdout } = await promisify(execFile)("wrk", [...flags, url]);
  const [count, micros, p99, refused, lost] = stdout.trim().split("\n").slice(-1)[0].split("\t").map(Number);
  assert.equal(lost, 0, stdout);
  return { count, refused, rate: (1e6 * count) / micros, p99: p99 / 1000, micros: (1e6 * (processorSeconds(pid) - before)) / Math.max(1, count) };
}

/** A log with the policy, and its server. */
export class Lender {
  readonly site: Site;
  readonly server: Server;
  readonly #token: string;

  private constructor(site: Site, server: Server, token: string) {
    [this.site, this.server, this.#token] = [site, server, token];
  }

  static async open(site: Site = new Site(null)): Promise<Lender> {
    const token = site.addDomain(readProject("examples/mortgage.yaml")).token("mortgage", "applicant", "anna");
    return new Lender(site, await site.serve("--rate-limit", "off", "--request-log", "off"), token);
  }

  peer(name: string, headers: Record<string, string> = {}): Peer {
    const { site, server } = this;
    const load = { site, pid: server.child.pid ?? 0, url: `${server.url}/api/agent/mortgage/exec/apply`, bodies: APPLICATIONS.map((params) => ({ params })) };
    const run = async (seconds: number): Promise<Round> => {
      const before = await server.size();
      const round = await wrk({ ...load, headers: { ...headers, Authorization: `Bearer ${this.#token}` } }, seconds);
      assert.ok((await server.size()) - before >= round.count, "every reply is of a logged decision");
      assert.ok(Math.abs(round.refused - round.count / 10) <= CLIENTS, `${round.refused} of ${round.count} were refused`);
      return round;
    };
    return { name, run };
  }
}

/** Three rounds of 10 s, or at sizes that only show that it runs, one of a second. Gives each peer's rate. */
export async function race(peers: Peer[], sizes: number[]): Promise<number[]> {
  const isTrial = sizes[0] < 1_000;
  const rounds = peers.map((): Round[] => []);
  if (!isTrial) for (const peer of peers) await peer.run(2);
  for (let round = 0; round < (isTrial ? 1 : 3); round++) {
    for (const [at, peer] of peers.entries()) rounds[at].push(await peer.run(isTrial ? 1 : 10));
  }
  return peers.map(({ name }, at) => {
    const [rate, p99, micros] = (["rate", "p99", "micros"] as const).map((figure) => median(rounds[at].map((round) => round[figure])));
    const each = micros > 0 ? `, ${shown(micros)} µs of its process's time each` : "";
    console.log(`${name}: ${shown(rate)} a second (${rounds[at].map((round) => shown(round.rate)).join("; ")}), 99% within ${shown(p99)} ms${each}`);
    return rate;
  });
}
