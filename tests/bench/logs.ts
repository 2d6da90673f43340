// Seeded `invest` logs. Each account has 50 decisions, four a day: it is opened, funded and given a mandate, and then an agent
// mostly places orders, some of which break a limit. All accounts take each step before any takes the next, so one account's
// records lie far apart, as they do in life. Effect ids are hashes, so that they do not compress or sort well.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Json, readProject, ROOT, type Server, Site } from "../harness/lineage.ts";
import { type Measured, measured, RELEASE } from "./measure.ts";

export const HISTORY = 50;
export const AGENTS = 20;
export const ORDER = "agent_execute_preapproved_order";
const START = Date.UTC(2025, 0, 6);
const HOUR = 3_600_000;
const NAMES = "Anna Ben Chloé Deniz Elif Femi Greta Hugo Ines Jonas Keller Lindqvist Moreau Novak Okafor Petrov".split(" ");

const DOMAIN = "public/demo/invest.yaml";
/** The release imports more slowly as a log grows, so it is given none that is larger. */
const LARGEST_RELEASED = 1_000_000;

const asReleased = (path: string): string => execFileSync("git", ["show", `1fd881f:${path}`], { cwd: ROOT, encoding: "utf8" });
const draw = (account: number, step: number): Buffer => createHash("sha256").update(`invest ${account} ${step}`).digest();
export const effectOf = (account: number, step: number): string => draw(account, step).toString("hex", 0, 8);
export const accountOf = (account: number): string => `acc_${account}`;
export const holderOf = (account: number): string => `user_${account}`;
export const agentOf = (account: number): string => `bot_${account % AGENTS}`;

/** Steps 0 to 2 open the account, deposit `cash` and give the mandate. */
export function proposal(number: number, step: number, time: number, cash = 6_000): Json {
  const [random, account] = [draw(number, step), accountOf(number)];
  const [choice, cents] = [random[8] % 100, random.readUInt32BE(12)];
  const line = (user: string, role: string, intent: string, params: Json): Json => {
    return { id: effectOf(number, step), at: new Date(time).toISOString(), user, role, intent, params };
  };
  const holder = (intent: string, params: Json): Json => line(holderOf(number), "investor", intent, params);
  const amount = (most: number): string => ((1_000 + (cents % (100 * most - 1_000))) / 100).toFixed(2);
  if (step === 0) return holder("open_account", { accountId: account, name: `${NAMES[random[9] % 10]} ${NAMES[10 + (random[10] % 6)]}` });
  if (step === 1) return holder("deposit", { account, amount: cash });
  if (step === 2) {
    const limits = { maxAmount: 300, dailyLimit: 750, assets: ["stock", "bond"], expiresAt: "2099-01-01T00:00:00Z" };
    return holder("delegate_to_agent", { account, agentId: agentOf(number), ...limits });
  }
  if (choice < 8) return holder("deposit", { account, amount: amount(1_000) });
  if (choice < 11) return holder("withdraw", { account, amount: amount(400) });
  if (choice < 15) return line("olga", "operations", "recompute_risk_score", { account, score: cents % 84 });
  return line(agentOf(number), "agent", ORDER, { account, asset: choice < 17 ? "crypto" : choice % 2 ? "stock" : "bond", amount: amount(310) });
}

export function* history(accounts: number, steps: number): Generator<Json> {
  for (let step = 0; step < steps; step++) {
    for (let account = 0; account < accounts; account++) yield proposal(account, step, START + 6 * HOUR * (step + account / accounts));
  }
}

export class Log {
  readonly site: Site;
  readonly imported: Measured;
  readonly key: string;
  readonly auditor: string;
  readonly size: number;

  /** With `kept`, the import is made once into that folder, and later runs copy it and report its figures. */
  constructor(lines: Iterable<Json>, kept?: string, site: Site = new Site()) {
    this.site = site;
    if (kept && existsSync(`${kept}.json`)) {
      ({ size: this.size, imported: this.imported } = JSON.parse(readFileSync(`${kept}.json`, "utf8")));
      cpSync(kept, this.site.data, { recursive: true });
    } else {
      [this.size, this.imported] = this.take(lines);
      if (kept) cpSync(this.site.data, kept, { recursive: true });
      if (kept) writeFileSync(`${kept}.json`, JSON.stringify({ size: this.size, imported: this.imported }));
    }
    this.key = this.site.key();
    this.auditor = this.token("auditor", "aud");
  }

  private take(lines: Iterable<Json>): [number, Measured] {
    this.site.addDomain(this.site.binary === RELEASE ? asReleased(DOMAIN) : readProject(DOMAIN));
    const file = this.site.write("proposals.jsonl", "");
    let [text, size] = ["", 0];
    for (const line of lines) {
      text += `${JSON.stringify(line)}\n`;
      if (++size % 10_000 > 0) continue;
      appendFileSync(file, text);
      text = "";
    }
    appendFileSync(file, text);
    const imported = measured(this.site, "import", "proposals", file, "--domain", "invest");
    rmSync(file);
    return [size, imported];
  }

  token(role: string, user: string): string {
    return this.site.token("invest", role, user);
  }

  /** An account for each round, spread over the log. They repeat only if there are fewer accounts than rounds. */
  account(round: number): number {
    return (round * 7_919) % (this.size / HISTORY);
  }

  /** Runs `work` against a new server, whose peak memory is then that work's. */
  async serving<T>(work: (server: Server) => Promise<T>): Promise<T> {
    return servingAll([this], ([server]) => work(server));
  }
}

export async function servingAll<T>(logs: Log[], work: (servers: Server[]) => Promise<T>): Promise<T> {
  const servers = await Promise.all(logs.map(({ site }) => site.serve("--rate-limit", "off")));
  try {
    return await work(servers);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

const logs = new Map<string, Log>();

/** Imported on first use. */
function named(name: string, size: number, binary?: string): Log {
  const kept = process.env.LINEAGE_BENCH_LOGS && resolve(process.env.LINEAGE_BENCH_LOGS, name);
  const log = logs.get(name) ?? new Log(history(size / HISTORY, HISTORY), kept, new Site(undefined, binary));
  assert.equal(log.size, size);
  logs.set(name, log);
  return log;
}

export function logOf(size: number): Log {
  return named(`${size}`, size);
}

/** The same histories, as release 0.1.0 stores and serves them. None unless it is a peer. */
export function releasedLogs(sizes: number[]): Log[] {
  return sizes.filter((size) => RELEASE && size <= LARGEST_RELEASED).map((size) => named(`released-${size}`, size, RELEASE));
}
