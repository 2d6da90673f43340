// Drives the built binary: a data folder, its CLI and its servers.

import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { databases, newDatabase, psql } from "./postgres.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY: string = process.env.LINEAGE_BIN ?? join(ROOT, "target/debug/lineage");
export const VECTORS: string | undefined = process.env.LINEAGE_VECTORS;
/** The options of a test that needs other people's data. */
export const needsVectors: { skip: string | false } = { skip: VECTORS ? false : "LINEAGE_VECTORS is not set" };

export const ENGINE: string = process.env.LINEAGE_TEST_ENGINE ?? "sqlite";

// oxlint-disable-next-line no-explicit-any
export type Json = any;
export type Story = "deals" | "invest";

const scratch = mkdtempSync(join(tmpdir(), "lineage-test-"));
const children = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

export function newFolder(): string {
  return mkdtempSync(join(scratch, "case-"));
}

export function readProject(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

/** The values in one of the project's JSON Lines files. */
export function readProjectLines(path: string): Json[] {
  return readProject(path).trim().split("\n").map((line) => JSON.parse(line));
}

export function expectedOf(story: Story): Json {
  return JSON.parse(readProject(`tests/scenarios/${story}.expected.json`));
}

export interface Run {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Buffer;
  text: string;
  /** The body as JSON. Compare `text` where every digit matters. */
  json: Json;
}

/** A working folder with a log in it. */
export class Site {
  readonly folder: string = newFolder();
  readonly data: string = join(this.folder, "data");
  readonly env: NodeJS.ProcessEnv = { ...process.env, LINEAGE_DATA: this.data };
  readonly binary: string;

  /** `database` is a PostgreSQL URL, or null for SQLite. */
  constructor(database: string | null = ENGINE === "postgres" ? newDatabase() : null, binary: string = BINARY) {
    this.binary = binary;
    this.env.LINEAGE_DATABASE = database ?? undefined;
    if (database) databases.set(this.data, database);
  }

  /** Runs a statement behind the binary's back. `x'…'` stands for bytes on both engines. */
  sql(statement: string): string {
    const database = this.env.LINEAGE_DATABASE;
    if (database) return psql(database, statement.replaceAll(/\bx'(\w*)'/g, "'\\x$1'::bytea"));
    return execFileSync("sqlite3", [join(this.data, "lineage.sqlite"), statement], { encoding: "utf8" }).trim();
  }

  run(...args: string[]): Run {
    return spawnSync(this.binary, args, { cwd: this.folder, env: this.env, encoding: "utf8", maxBuffer: 1 << 30 });
  }

  /** Runs a verb that must succeed, and gives what it printed. */
  ok(...args: string[]): string {
    const { status, stdout, stderr } = this.run(...args);
    if (status !== 0) throw new Error(`lineage ${args.join(" ")} exited ${status}: ${stderr}${stdout}`);
    return stdout.trim();
  }

  write(name: string, content: string | Uint8Array): string {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  addDomain(source: string): this {
    this.ok("domain", "add", this.write("domain.yaml", source));
    return this;
  }

  importLines(domain: string, lines: Json[]): this {
    const file = this.write("lines.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
    this.ok("import", "proposals", file, "--domain", domain);
    return this;
  }

  tell(...stories: Story[]): this {
    for (const story of stories) {
      this.ok("domain", "add", join(ROOT, `public/demo/${story}.yaml`));
      this.ok("import", "proposals", join(ROOT, `public/demo/${story}.proposals.jsonl`), "--domain", story);
    }
    return this;
  }

  token(domain: string, role: string, user: string, ...more: string[]): string {
    return this.ok("token", "new", "--domain", domain, "--role", role, "--user", user, ...more);
  }

  key(): string {
    return this.ok("key");
  }

  serve(...args: string[]): Promise<Server> {
    return this.start("serve", ...args);
  }

  demo(...args: string[]): Promise<Server> {
    const database = this.env.LINEAGE_DATABASE;
    const few = args.includes("--applications") ? [] : ["--applications", "0"];
    return this.start("demo", "--data", this.data, ...few, ...(database ? ["--database", database] : []), ...args);
  }

  /** Starts a verb that serves, on a free port unless one is named. It never outlives the tests. */
  async start(...args: string[]): Promise<Server> {
    const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
    const child = spawn(this.binary, [...args, ...listen], { cwd: this.folder, env: this.env });
    const server = new Server(child);
    children.add(child);
    for await (const line of createInterface(child.stdout)) {
      server.url = /^Lineage is at (http\S+)/.exec(line)?.[1] ?? "";
      if (!server.url) continue;
      for (const handle of [child, child.stdout.resume(), child.stderr]) (handle as ChildProcess).unref();
      return server;
    }
    throw new Error(`lineage ${args.join(" ")} did not start: ${server.log}`);
  }
}

export class Server {
  url = "";
  /** What it has written to stderr. */
  log = "";
  readonly child: ChildProcess;

  constructor(child: ChildProcess) {
    this.child = child;
    child.stderr?.on("data", (chunk) => (this.log += chunk));
  }

  get(path: string, token?: string): Promise<Answer> {
    return this.send(path, token, {});
  }

  /** How many entries its log has. */
  async size(): Promise<number> {
    return Number((await this.get("/tlog/checkpoint")).text.split("\n")[1]);
  }

  /** A string or bytes go as they are; anything else as JSON. */
  post(path: string, token: string | undefined, body: Json): Promise<Answer> {
    const sent = typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
    return this.send(path, token, { method: "POST", body: sent as string });
  }

  async send(path: string, token: string | undefined, init: RequestInit): Promise<Answer> {
    const headers = { ...(token ? { Authorization: `Bearer ${token}` } : {}), ...init.headers };
    const response = await fetch(this.url + path, { ...init, headers });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, bytes, text, json: isJson ? JSON.parse(text) : undefined };
  }

  /** Gives its exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    if (this.child.exitCode === null && this.child.signalCode === null) {
      this.child.ref();
      this.child.kill(signal);
      await once(this.child, "exit");
    }
    children.delete(this.child);
    return this.child.exitCode;
  }
}
