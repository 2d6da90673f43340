// A served log that takes World commits.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, type Json, type Run, type Server, Site, VECTORS } from "../harness/lineage.ts";
import { Chain, type Commit } from "./commits.ts";

export const vector = (path: string): string => readFileSync(join(VECTORS ?? "", "world", path), "utf8");

/** The four commits of World's own demonstration, as they were sent. */
export function incidentCommits(): string[] {
  const files = readdirSync(join(VECTORS ?? "", "world/demo-commits")).sort();
  return files.map((file) => vector(`demo-commits/${file}`));
}

export const decoded = (base64: string): Json => JSON.parse(Buffer.from(base64, "base64").toString());

/** Runs a verb without blocking, so that a server in this process can answer it. */
export async function run(args: string[], input = ""): Promise<Run> {
  const child = spawn(BINARY, args);
  const printed = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (chunk) => (printed.stdout += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (printed.stderr += chunk));
  // Even an empty write fails if the child has already ended.
  child.stdin.end(input || undefined);
  const [status] = await once(child, "close");
  return { status, ...printed };
}

/** `lineage why --json`, with the walk if one was printed. */
export async function why(url: string, ...args: string[]): Promise<Run & { walk: Json }> {
  const result = await run(["--addr", url, "why", ...args, "--json"]);
  return { ...result, walk: result.stdout ? JSON.parse(result.stdout) : undefined };
}

/** Each link's name, marked `!` if it failed and `?` if it was not checked. */
export function outline(walk: Json): string {
  return walk.links.map(({ name, ok }: Json) => name + (ok ? "" : ok === false ? "!" : "?")).join(" ");
}

export class Log {
  readonly chain: Chain = new Chain();
  readonly site: Site;
  readonly server: Server;
  readonly admin: string;

  private constructor(site: Site, server: Server) {
    this.site = site;
    this.server = server;
    this.admin = site.ok("token", "new", "--admin");
  }

  static async start(flags: string[] = ["--open-reads"], site: Site = new Site()): Promise<Log> {
    return new Log(site, await site.serve(...flags));
  }

  async commit(...commits: (Commit | string)[]): Promise<this> {
    for (const commit of commits) {
      const { status, text } = await this.server.post("/v1/commit", this.admin, commit);
      assert.equal(status, 200, text);
    }
    return this;
  }
}
