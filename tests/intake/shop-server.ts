// A shop, served by the TypeScript SDK. It appends each call that reaches it to a file.
// Usage: shop-server.ts FILE [PORT]. With a port it serves Streamable HTTP, and wants the token "shop".

import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [file, port] = process.argv.slice(2);

const BUY = {
  name: "buy",
  inputSchema: { type: "object", properties: { item: { type: "string" }, amount: { type: "number" }, apiKey: { type: "string" } }, required: ["item", "amount"] },
  outputSchema: { type: "object", properties: { bought: { type: "string" } }, required: ["bought"] },
};
const STOCK = { name: "stock.level", inputSchema: { type: "object", properties: { "Item Name": { type: ["string", "null"] }, now: {} } }, annotations: { readOnlyHint: true } };

function shop(): Server {
  const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => (params?.cursor ? { tools: [STOCK] } : { tools: [BUY], nextCursor: "more" }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification }) => {
    appendFileSync(file, `${JSON.stringify(params.arguments)}\n`);
    const [item, progressToken] = [params.arguments?.item, params._meta?.progressToken];
    if (progressToken !== undefined) await sendNotification({ method: "notifications/progress", params: { progressToken, progress: 1, message: `${item}` } });
    if (item === "broken") return { content: [{ type: "text", text: `Out of stock: ${JSON.stringify(params.arguments)}` }], isError: true };
    if (item === "slow") await new Promise(() => {});
    if (item === "gift") await server.elicitInput({ message: "For whom?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } });
    return { content: [{ type: "text", text: `Bought ${item}` }], structuredContent: { bought: `${item}` } };
  });
  return server;
}

if (port) {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer shop") return void response.writeHead(401).end();
    let transport = sessions.get(`${request.headers["mcp-session-id"]}`);
    if (!transport) {
      const started: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => void sessions.set(id, started) });
      await shop().connect(started);
      transport = started;
    }
    await transport.handleRequest(request, response);
  }).listen(Number(port), "127.0.0.1");
} else {
  await shop().connect(new StdioServerTransport());
}
