// The shop of docs/agents.md, with its log, its tool and the agents that call it.

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { buildSync } from "esbuild";
import { BINARY, type Json, newFolder, ROOT, type Server, Site } from "../harness/lineage.ts";
import { documented } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { decisions } from "./support.ts";

export const RULES: string = documented("docs/agents.md", "domain: shop");

/** Bundled, it starts several times faster. */
const SHOP_SERVER = join(newFolder(), "shop-server.mjs");
buildSync({
  entryPoints: [join(ROOT, "tests/intake/shop-server.ts")],
  outfile: SHOP_SERVER,
  bundle: true,
  platform: "node",
  format: "esm",
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
});

export const textOf = (result: Json): string => result.content[0].text;
export const decisionOf = (result: Json): Json => result._meta["lineage/decision"];

export interface Agent {
  tools(): Promise<string[]>;
  /** The result, with the messages of the `progress` that came before it. */
  call(name: string, args: Json): Promise<Json>;
}

/** A process that answers each line with a line. */
export class Lines {
  readonly child: ChildProcessWithoutNullStreams;
  readonly lines: AsyncIterator<string>;
  log = "";

  constructor(t: TestContext, [command, ...args]: string[], env: NodeJS.ProcessEnv) {
    this.child = spawn(command, args, { env });
    this.child.stderr.on("data", (chunk) => (this.log += chunk));
    this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
    t.after(() => void this.child.kill());
  }

  async send(line: string): Promise<string> {
    this.child.stdin.write(`${line}\n`);
    return (await this.lines.next()).value ?? assert.fail(`it stopped: ${this.log}`);
  }

  async ask(message: Json): Promise<Json> {
    return JSON.parse(await this.send(JSON.stringify(message)));
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    this.child.kill(signal);
    await once(this.child, "exit");
  }
}

/** `way` is a command, or one URL. */
export async function typescriptAgent(t: TestContext, [first, ...args]: string[], env: NodeJS.ProcessEnv): Promise<Agent> {
  const client = new Client({ name: "lineage-tests", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Grace" } }));
  t.after(() => client.close());
  await client.connect(args.length ? new StdioClientTransport({ command: first, args, env: env as Json, stderr: "ignore" }) : new StreamableHTTPClientTransport(new URL(first)));
  return {
    async tools() {
      const { tools, nextCursor: cursor } = await client.listTools();
      return [...tools, ...(cursor ? (await client.listTools({ cursor })).tools : [])].map((tool) => tool.name);
    },
    async call(name, given) {
      const progress: unknown[] = [];
      return { ...(await client.callTool({ name, arguments: given }, undefined, { onprogress: ({ message }) => progress.push(message) })), progress };
    },
  };
}

/** Starts a server that takes its port as its last argument, and gives its address. */
export async function serveTool([command, ...args]: string[]): Promise<{ url: string; stop(): void }> {
  const port = freePort();
  const child = spawn(command, [...args, `${port}`], { stdio: "ignore" });
  const [url, stop] = [`http://127.0.0.1:${port}/mcp`, () => void child.kill("SIGKILL")];
  await until(() => fetch(url, { method: "POST" }).catch(() => assert.equal(child.exitCode, null)));
  return { url, stop };
}

export class Shop {
  readonly site: Site;
  readonly file: string;
  /** The TypeScript server's command. */
  readonly tool: string[];
  server!: Server;
  manager!: string;

  constructor(rules: string = RULES) {
    this.site = new Site().addDomain(rules);
    this.file = this.site.write("runs.jsonl", "");
    this.tool = [process.execPath, SHOP_SERVER, this.file];
  }

  async serve(): Promise<this> {
    this.manager = this.site.token("shop", "manager", "maria");
    this.server = await this.site.serve();
    return this;
  }

  /** The flags of a proxy that uses the server, with a token of its own. */
  remote(user: string = "laptop", url: string = this.server.url): string[] {
    return ["--addr", url, "--token", this.site.token("shop", "proxy", user)];
  }

  gate(user: string, ...flags: string[]): string[] {
    return ["mcp", "--domain", "shop", "--decide", "--user", user, ...flags];
  }

  agent(t: TestContext, user: string, ...flags: string[]): Promise<Agent> {
    return typescriptAgent(t, [BINARY, ...this.gate(user, ...flags), "--", ...this.tool], this.site.env);
  }

  /** Starts a proxy that serves HTTP. */
  listen([verb, ...args]: string[]): Promise<Server> {
    return this.site.start(verb, "--listen", "127.0.0.1:0", ...args);
  }

  /** The arguments of each call that reached the tool. */
  runs(): Json[] {
    return readFileSync(this.file, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  records(): Json[] {
    return decisions(this.site, "shop");
  }

  async manage(route: string, body: Json): Promise<Json> {
    const answer = await this.server.post(`/api/agent/shop/${route}`, this.manager, { reason: "Seen.", ...body });
    assert.ok(!answer.json.error, answer.text);
    return answer.json;
  }

  confirm(result: Json): Promise<Json> {
    return this.manage("review", { effectId: decisionOf(result).effectId, outcome: "confirm" });
  }
}
