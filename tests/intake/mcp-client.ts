// The MCP SDK's own client, and the reference filesystem server.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ROOT } from "../harness/lineage.ts";

export const FILESYSTEM: string[] = [process.execPath, join(ROOT, "tests/node_modules/.bin/mcp-server-filesystem")];

export async function connect([command, ...args]: string[]): Promise<Client> {
  const client = new Client({ name: "lineage-tests", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  return client;
}
