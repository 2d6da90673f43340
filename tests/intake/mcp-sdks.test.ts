// The official TypeScript and Python SDKs, as clients and as servers, over each transport on each side.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test, type TestContext } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { BINARY, ROOT } from "../harness/lineage.ts";
import { type Agent, decisionOf, Lines, serveTool, Shop, textOf, typescriptAgent } from "./shop.ts";

// need_mcp_sdk, in tests/tools, installs it.
const PYTHON = join(ROOT, "target/tools/mcp/bin/python");
const LANGUAGES = ["TypeScript", "Python"] as const;
const TRANSPORTS = ["stdio", "HTTP"] as const;

async function pythonAgent(t: TestContext, way: string[], env: NodeJS.ProcessEnv): Promise<Agent> {
  const client = new Lines(t, [PYTHON, join(ROOT, "tests/intake/agent.py"), ...way], { ...env, no_proxy: "127.0.0.1" });
  return { tools: () => client.ask(null), call: (name, given) => client.ask({ name, arguments: given }) };
}

let shop: Shop;
/** The flags that name a server, by its language and transport. */
const targets: Record<string, string[]> = {};
const stops: (() => void)[] = [];

before(async () => {
  shop = await new Shop().serve();
  const commands = { TypeScript: shop.tool, Python: [PYTHON, join(ROOT, "tests/intake/shop_server.py"), shop.file] };
  for (const language of LANGUAGES) {
    const { url, stop } = await serveTool(commands[language]);
    stops.push(stop);
    targets[`${language} stdio`] = ["--", ...commands[language]];
    targets[`${language} HTTP`] = ["--url", url, "--header", "Authorization: Bearer shop"];
  }
});
after(() => stops.forEach((stop) => stop()));

const ends = LANGUAGES.flatMap((language) => TRANSPORTS.map((transport) => ({ language, transport, name: `${language} ${transport}` })));
for (const [client, server] of ends.flatMap((one) => ends.map((other) => [one, other]))) {
  test(`client: ${client.name}; server: ${server.name}`, async (t) => {
    const user = `${client.name} to ${server.name}`;
    const args = [...shop.gate(user), ...targets[server.name]];
    const listener = client.transport === "HTTP" ? await shop.listen(args) : undefined;
    const connect = client.language === "Python" ? pythonAgent : typescriptAgent;
    const agent = await connect(t, listener ? [listener.url] : [BINARY, ...args], shop.site.env).finally(() => t.after(() => listener?.stop()));
    const [earlier, desk] = [shop.runs().length, { item: "desk ü", amount: 150 }];
    assert.deepEqual((await agent.tools()).slice(-2), ["lineage_why", "lineage_decisions"]);

    assert.match(textOf(await agent.call("buy", { item: "sofa", amount: 5000 })), /refused.*today's budget/s);
    const referred = await agent.call("buy", desk);
    assert.match(textOf(await agent.call("lineage_why", {})), /A manager approves purchases over 100/);
    await shop.confirm(referred);
    const bought = await agent.call("buy", desk);
    assert.equal(textOf(bought), "Bought desk ü");
    assert.ok(bought._meta["lineage/receipt"]);
    assert.equal(decisionOf(await agent.call("buy", desk)).verdict, "refused");
    assert.deepEqual(shop.runs().slice(earlier), [desk]);
    // The TypeScript client can drop a notification that comes in one read with its answer.
    if (client.language === "Python") assert.deepEqual(bought.progress, ["desk ü"]);

    // The Python server asks by `input_required`, which the TypeScript client's revision does not have.
    if (server.language === "Python" && client.language === "TypeScript") return;
    assert.equal(textOf(await agent.call("buy", { item: "gift", amount: 50 })), "Bought gift");
    if (server.language === "TypeScript") return;
    assert.equal(bought.version, "2026-07-28");
    const [decision, start, asked, given, end] = shop.records().slice(-5);
    assertCovers([start, asked, given, end], [
      { parent: decision.effectId },
      { parent: start.effectId, reasons: [{ name: "input required" }] },
      { parent: asked.effectId, params: { inputResponses: { recipient: { content: { name: "Grace" } } } } },
      { parent: given.effectId, status: "confirmed" },
    ]);
  });
}

test("a domain is drafted from the Python server, and the log audits", () => {
  assert.match(shop.site.ok("domain", "draft", "--domain", "drafted", ...targets["Python HTTP"]), /"amount": \{type: number, adjustable: true\}/);
  shop.site.ok("verify", shop.site.data);
});
