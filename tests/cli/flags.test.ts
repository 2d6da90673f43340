// No flag is passed over: it is used, or the command is refused.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { Site } from "../harness/lineage.ts";

let site: Site;

function refused(command: string, words: RegExp, status = 1): void {
  const run = site.run(...command.split(" "));
  assert.match(run.stderr, words, command);
  assert.deepEqual([run.status, run.stdout], [status, ""], command);
}

before(() => {
  site = new Site().tell("deals");
});

test("a token that is typed never stands beside the folder's full rights", () => {
  const token = site.token("deals", "customer", "user_x");
  for (const verb of ["state", "decisions", "erase --user user_x --reason r"]) {
    refused(`${verb} --domain deals --token ${token}`, /--token needs --addr/);
    refused(`--token ${token} ${verb} --domain deals`, /--token needs --addr/);
  }
  refused(`export site --token ${token}`, /works on --data/);
  site.env.LINEAGE_TOKEN = token;
  assert.ok(JSON.parse(site.ok("state", "--domain", "deals")).Deal.deal_42, "one in the environment is for the verbs that need it");
  delete site.env.LINEAGE_TOKEN;
});

test("an address that a verb would not use is refused", () => {
  refused("key --addr 127.0.0.1:1", /works on --data/);
  refused("serve --addr 127.0.0.1:1", /serves on --listen/);
  refused("verify data --addr 127.0.0.1:1", /leave out --addr/);
});

test("--json gives JSON, or is refused", async () => {
  const json = (...args: string[]) => JSON.parse(site.ok(...args, "--json"));
  const server = await site.serve();
  assert.deepEqual(json("key"), { key: site.key() });
  assert.deepEqual(json("head", "--addr", server.url), { head: (await server.get("/v1/head")).text });
  assert.match(json("token", "new", "--admin").token, /^[\da-f]{64}$/);
  assert.deepEqual(Object.keys(json("token", "list")[0]), ["id", "admin", "domains", "role", "user", "link", "created", "expires", "revoked"]);
  assert.equal(json("domain", "check", json("domain", "init", "shop").file).domain, "shop");
  assert.equal(json("backup", "copy").size, await server.size());
  refused("decisions --domain deals --format csv --json", /cannot go with/);
  refused("export site --json", /prints no JSON/);
});

test("an address that no browser would match or follow stops the start", () => {
  refused("serve --listen 127.0.0.1:0 --public-url decisions.example.com", /such as https:/);
  for (const origin of ["https://shop.example/orders", "https://*.example", "shop.example"]) {
    refused(`serve --listen 127.0.0.1:0 --allow-origin ${origin}`, /is not an origin/, 2);
  }
});

test("an import refuses what it would drop", () => {
  const line = { id: "x", at: "2026-06-01T09:00:00Z", user: "sam", role: "support" };
  for (const rest of [{ intent: "cancel_deal", params: { deal: "deal_42" }, reason: "asked" }, { reverse: "e5", reason: "asked", parent: "e1" }]) {
    site.write("mixed.jsonl", JSON.stringify({ ...line, ...rest }));
    assert.match(site.run("import", "proposals", "mixed.jsonl", "--domain", "deals").stderr, /line 1.*go with `reverse`/);
  }
  refused("import jsonl mixed.jsonl --domain deals --delimiter tab --map id=id intent=id status=id subject.entity=id subject.id=id", /for `import csv`/);
});
