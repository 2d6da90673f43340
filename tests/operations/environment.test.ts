// Every flag of `serve` can come from the environment.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Site } from "../harness/lineage.ts";
import { freePort } from "../harness/net.ts";
import { Provider } from "../harness/provider.ts";

/** Every verb's help lists these, and `serve` refuses them. */
const NOT_FOR_SERVE = ["--addr", "--token", "--json"];

function siteWith(variables: Record<string, string>): Site {
  const site = new Site();
  Object.assign(site.env, variables);
  return site;
}

test("each flag in the help names its own variable", () => {
  const site = new Site();
  const entries = site.ok("serve", "--help").split(/^\s+(?:-\w, )?(?=--[a-z])/m).slice(1);
  const flags = entries.map((entry) => ({ flag: /^--[\w-]+/.exec(entry)![0], variable: /\[env: (\w+)/.exec(entry)?.[1] }));
  assert.ok(flags.length > 25);
  for (const { flag, variable } of flags.filter(({ flag }) => ![...NOT_FOR_SERVE, "--help"].includes(flag))) {
    assert.equal(variable, `LINEAGE_${flag.slice(2).toUpperCase().replaceAll("-", "_")}`, flag);
  }
  for (const flag of NOT_FOR_SERVE) assert.match(site.run("serve", flag, ...(flag === "--json" ? [] : ["x"])).stderr, /leave out/);
});

test("variables take effect, lists and switches too, and a flag wins", async () => {
  const site = siteWith({
    LINEAGE_ORIGIN: "log.example",
    LINEAGE_LISTEN: `127.0.0.1:${freePort()}`,
    LINEAGE_PUBLIC_URL: "https://example.com/why",
    LINEAGE_ALLOW_ORIGIN: "https://a.example,https://b.example",
    LINEAGE_OPEN_READS: "1",
    LINEAGE_REQUEST_LOG: "off",
  });
  const server = await site.serve();
  assert.notEqual(new URL(server.url).host, site.env.LINEAGE_LISTEN);
  assert.match((await server.get("/why/tlog/checkpoint")).text, /^log\.example\n/);
  const allowed = async (Origin: string) => (await server.send("/healthz", undefined, { headers: { Origin } })).headers.get("access-control-allow-origin");
  assert.deepEqual([await allowed("https://b.example"), await allowed("https://c.example")], ["https://b.example", null]);
  const object = `/v1/objects/sha256:${"0".repeat(64)}`;
  assert.equal((await server.get(object)).status, 404);
  await server.stop();
  assert.doesNotMatch(server.log, /"request"/);
  site.env.LINEAGE_OPEN_READS = "false";
  assert.equal((await (await site.serve()).get(object)).status, 401);
});

test("sign-in is set up from variables alone, with a group whose name has commas", async () => {
  const group = "CN=Support team,DC=example";
  const provider = await Provider.start({ sam: { name: "Sam", groups: [group] } });
  const groups = `others=deals:auditor;${group}=deals:support`;
  const site = siteWith({ LINEAGE_OIDC_ISSUER: provider.url, LINEAGE_OIDC_CLIENT_ID: "lineage", LINEAGE_OIDC_SECRET: "a secret of the tests", LINEAGE_OIDC_GROUP: groups });
  const session = await provider.session(await site.tell("deals").serve(), "sam");
  assert.equal((await session.get("/api/document/deals/decisions?limit=1")).json.reader.role, "support");
});

test("a value that cannot be read stops the start, and is named", () => {
  const wrong = { LINEAGE_OPEN_READS: "maybe", LINEAGE_MAX_CONNECTIONS: "many", LINEAGE_PUBLIC_URL: "https://example.com/a;b" };
  for (const [variable, value] of Object.entries(wrong)) {
    const { status, stderr } = siteWith({ [variable]: value }).run("serve", "--listen", "127.0.0.1:0");
    assert.equal(status, 1);
    assert.ok(stderr.includes(`'${value}' for '--${variable.slice(8).toLowerCase().replaceAll("_", "-")}`), stderr);
  }
});
