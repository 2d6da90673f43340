// Both clients, each installed from its own package outside the checkout, and a network that fails.

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { type Json, newFolder, ROOT, type Server } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";

export interface Installed {
  project: string;
  /** The name for a program's file, and the commands that check its types and run it. */
  program: string;
  check: string[];
  run: string[];
  driver: string[];
}

export function installTypeScript(): Installed {
  const project = newFolder();
  const npm = (...args: string[]) => execFileSync("npm", args, { cwd: project, encoding: "utf8" }).trim();
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  npm("install", "--no-audit", `./${npm("pack", "--silent", join(ROOT, "npm"))}`);
  cpSync(join(ROOT, "tests/clients/driver.mjs"), join(project, "driver.mjs"));
  const modules = join(ROOT, "tests/node_modules");
  const options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "--types", "node", "--typeRoots", join(modules, "@types")];
  const check = [join(modules, ".bin/tsc"), ...options, "app.ts"];
  return { project, program: "app.ts", check, run: [process.execPath, "app.js"], driver: [process.execPath, "driver.mjs"] };
}

export function installPython(): Installed {
  const project = newFolder();
  const python = join(project, "venv/bin/python");
  execFileSync("python3", ["-m", "venv", "venv"], { cwd: project });
  const pip = (...args: string[]) => execFileSync(python, ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args], { cwd: project });
  pip("wheel", "--no-deps", join(ROOT, "python"));
  pip("install", readdirSync(project).find((name) => name.endsWith(".whl")) ?? assert.fail("no wheel was built"));
  const check = ["mypy", "--strict", "--python-executable", python, "app.py"];
  return { project, program: "app.py", check, run: [python, "app.py"], driver: [python, join(ROOT, "tests/clients/driver.py")] };
}

/** A process that holds a client, or with `folder` an outbox. */
export class App {
  /** What it has written to stderr. */
  warnings = "";
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #answers: AsyncIterator<string>;

  constructor(t: TestContext, { project, driver: [program, ...args] }: Installed, options: object) {
    this.#child = spawn(program, [...args, JSON.stringify(options)], { cwd: project });
    this.#child.stderr.on("data", (chunk) => (this.warnings += chunk));
    this.#child.stdin.on("error", () => {});
    this.#answers = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    t.after(() => this.kill());
  }

  /** The call and its answer are JSON text, which keeps every digit. */
  async callAsText(call: string): Promise<string> {
    this.#child.stdin.write(`${call}\n`);
    return (await this.#answers.next()).value ?? assert.fail(`the app has ended: ${this.warnings}`);
  }

  async call(method: string, ...given: Json[]): Promise<Json> {
    const { value, thrown } = JSON.parse(await this.callAsText(JSON.stringify([method, ...given])));
    if (thrown) throw Object.assign(new Error(), thrown);
    return value;
  }

  async kill(): Promise<void> {
    if (this.#child.kill("SIGKILL")) await once(this.#child, "exit");
  }
}

/** With `lost` and `silent` the request is delivered, and its answer is not. */
export type Mishap = "down" | "lost" | "silent" | { status: number; body?: object; headers?: Record<string, string> };

/** A proxy before `server`. */
export class Network {
  url = "";
  /** The body of each request. */
  readonly requests: string[] = [];
  mishap: (body: string) => Mishap | undefined = () => undefined;

  static async before(server: Server): Promise<Network> {
    const network = new Network();
    network.url = await listen(createServer(async (asked, reply) => {
      const body = await text(asked).catch(() => undefined);
      if (body === undefined) return;
      network.requests.push(body);
      const mishap = network.mishap(body);
      const headers = { "Content-Type": "application/json", Connection: "close" };
      if (mishap === "down") return void reply.destroy();
      if (typeof mishap === "object") return void reply.writeHead(mishap.status, { ...headers, ...mishap.headers }).end(JSON.stringify(mishap.body ?? {}));
      const answer = await server.send(asked.url ?? "", asked.headers.authorization?.split(" ")[1], { method: asked.method, body: body || undefined });
      if (mishap === "lost") reply.destroy();
      else if (!mishap) reply.writeHead(answer.status, headers).end(answer.bytes);
    }));
    return network;
  }
}
