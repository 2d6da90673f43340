// Versions that take effect at a set time, and rules that are added over HTTP.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const A = "/api/agent/shop";
const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();
const bytes = (text: string) => `x'${Buffer.from(text).toString("hex")}'`;

/** Any version but the first also counts by an index of its own, and lets a buyer see the note. */
function shop(title: string, limit: number, effective?: string): string {
  const isFirst = title === "First";
  return `domain: shop
edition: 2
title: ${title}
${effective ? `effective: ${effective}` : ""}
entities:
  Order: {owner: [buyer], fields: {buyer: text, amount: number, note: text}}
roles:
  buyer: {can: [order], sees: {Order: {rows: own, fields: [buyer, amount${isFirst ? "" : ", note"}]}}}
  auditor: {audits: true, reverses: true}
  policy: {addsRules: true}
intents:
  order:
    params: {amount: number}
    conditions:
      - {name: small, check: amount <= ${limit}}
      ${isFirst ? "" : "- {name: few, check: 'count(o for o in Order where o.buyer = me.id) < 2'}"}
      - {name: unlucky, check: amount != 4242.4242, secret: true}
    effects:
      - {add: Order, set: {buyer: me.id, amount: amount, note: "'inside'"}}
`;
}

async function open(...flags: string[]) {
  const site = new Site().addDomain(shop("First", 100));
  const [buyer, auditor, policy] = [["buyer", "ann"], ["auditor", "aud"], ["policy", "pat"]].map(([role, user]) => site.token("shop", role, user));
  const server = await site.serve(...flags);
  const order = async (amount: number) => (await server.post(`${A}/exec/order`, buyer, { params: { amount } })).json;
  const add = (source: string) => JSON.parse(site.ok("domain", "add", site.write("next.yaml", source), "--json"));
  const audit = () => {
    site.ok("verify", site.data);
    site.ok("verify", server.url, "--token", buyer);
  };
  return { site, server, buyer, auditor, policy, order, add, audit };
}

/** The log's time never goes back, so this is as good as waiting. */
function skipTo(site: Site, time: string): void {
  site.sql(`UPDATE meta SET value = ${bytes(time)} WHERE name = ${bytes("time")}`);
}

/** All that a token, or nobody, can read of the rules in `entry`. */
async function everything(server: Server, token: string | undefined, entry: number): Promise<string> {
  const record = (await server.get(`/v1/log/${entry}`, token)).json.transitionRef;
  assert.match(record, /^sha256:/);
  const formats = ["json", "html", "csv", "evidence"].map((format) => `${A}/decisions?format=${format}`);
  const sealed = ["", "?versions=needed", "/range", "/reviews"].map((route) => `/api/sealed/shop${route}`);
  const objects = [`/v1/objects/${record}?payload=true`, `/v1/objects/by-semantic-id/lineage/record/${entry}`];
  const paths = ["/api/session", `${A}/world`, `/api/walk/find?q=${record}`, `/api/walk/entries/${entry}`, ...formats, ...sealed, ...objects];
  const answers = await Promise.all(paths.map((path) => server.get(path, token)));
  return answers.map(({ text, json }) => text + Buffer.from(json?.payload ?? "", "base64")).join("\n");
}

test("a version decides and governs access from its time on, and appends nothing then", async () => {
  const { site, server, buyer, auditor, order, add, audit } = await open();
  const effective = inDays(2);
  assertCovers(add(shop("Second", 50, effective)), { entryIndex: 1, replaces: [] });
  const first = await order(70);
  assert.equal(first.status, "confirmed");
  const note = async () => (await server.get(`${A}/world`, buyer)).json.Order[first.effectId].note;
  assert.notEqual(await note(), "inside");
  site.importLines("shop", [{ id: "dated", at: inDays(3), user: "bob", role: "buyer", intent: "order", params: { amount: 70 } }]);
  assert.equal((await server.get(`${A}/world`, auditor)).json.Order.dated.amount, 70, "the time of logging counts, and not the source's");
  audit();

  skipTo(site, effective);
  assert.equal(await note(), "inside");
  assert.equal(await server.size(), 4);
  const later = [await order(70), await order(10), await order(10)];
  assert.deepEqual(later.map(({ failedCheck }) => failedCheck), ["small", null, "few"]);
  assert.equal((await server.post(`${A}/reverse`, auditor, { effectId: first.effectId, reason: "A mistake" })).json.status, "confirmed");
  audit();
  for (const [entry, users] of [[0, [3, 2]], [1, [7, 6, 5, 4]]] as const) {
    const { transitionRef } = (await server.get(`/v1/log/${entry}`)).json;
    const { json } = await server.get(`/api/walk/referrers/${transitionRef}`, auditor);
    assert.deepEqual(json.items.filter(({ via }: Json) => via === "transitionFn").map((item: Json) => item.entry), users);
  }
});

test("by the real clock too, with no write to wake it", async () => {
  const { server, buyer, add } = await open();
  const effective = Date.now() + 1500;
  add(shop("Second", 50, new Date(effective).toISOString()));
  await until(async () => (await server.get("/api/session", buyer)).text.includes("Second"));
  assert.ok(Date.now() >= effective);
  assert.equal(await server.size(), 2);
});

test("only auditors see a version that waits, or that was replaced while it did", async () => {
  const { site, server, buyer, auditor, policy, order, add, audit } = await open("--open-reads");
  const [effective, admin] = [inDays(2), site.ok("token", "new", "--admin")];
  add(shop("Unannounced", 50, effective));
  await order(70);
  const assertHidden = async () => {
    for (const token of [buyer, policy, admin, undefined]) assert.doesNotMatch(await everything(server, token, 1), /Unannounced/);
    assert.match(await everything(server, auditor, 1), /Unannounced/);
  };
  await assertHidden();
  assert.match(await everything(server, undefined, 0), /First/);
  site.ok("export", "exported", "--domain", "shop", "--as", "buyer", "--viewer", "ann");
  const files = readdirSync(join(site.folder, "exported"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.doesNotMatch(files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join(""), /Unannounced/);

  assertCovers(add(shop("Corrected", 60, effective)), { replaces: [1] });
  skipTo(site, effective);
  assert.equal((await order(55)).status, "confirmed");
  await assertHidden();
  assert.match(await everything(server, buyer, 3), /Corrected/);
  audit();
});

test("a domain whose first version waits does not exist yet, but can be given tokens", async () => {
  const effective = inDays(1);
  const site = new Site().addDomain(shop("First", 100, effective));
  const [buyer, server] = [site.token("shop", "buyer", "ann"), await site.serve()];
  const order = () => server.post(`${A}/exec/order`, buyer, { params: { amount: 1 } });
  assert.equal((await order()).status, 404);
  skipTo(site, effective);
  assert.equal((await order()).json.status, "confirmed");
  site.ok("verify", site.data);
});

test("a version that took effect while the clock ran ahead stays in force, and a later one still waits", async () => {
  const { site, server, buyer, auditor, order, add, audit } = await open();
  const last = inDays(400);
  add(shop("Second", 50, inDays(2)));
  add(shop("Unannounced", 5, last));
  skipTo(site, inDays(365));
  assert.equal((await order(20)).status, "confirmed");
  assert.match(site.ok("clock", "reset", "--reason", "Wrong year"), /A version of shop took effect early/);
  assert.deepEqual([(await order(70)).failedCheck, (await order(20)).status], ["small", "confirmed"]);
  for (const entry of [2, 6]) assert.doesNotMatch(await everything(server, buyer, entry), /Unannounced/);
  assert.doesNotMatch(await everything(server, buyer, 5), /4242\.4242/, "the version that was logged again keeps its secrets");
  assert.match(await everything(server, auditor, 5), /4242\.4242/);
  audit();
  skipTo(site, last);
  assert.equal((await order(20)).failedCheck, "small");
  assert.equal((await server.get("/v1/objects/by-semantic-id/lineage/record/2", buyer)).json.items.length, 0);
  audit();
});

test("a role with the right adds rules over HTTP, under the checks of `domain add`", async () => {
  const { site, server, buyer, auditor, policy, order, audit } = await open();
  const post = (token: string | undefined, source: string, more = {}) => server.post(`${A}/rules`, token, { source, ...more });
  await order(70);
  const link = (await server.post(`${A}/links`, policy, { role: "policy", user: "pat" })).json.token;
  const second = shop("Second", 50);
  for (const [token, status] of [[undefined, 401], [buyer, 403], [auditor, 403], [link, 403]] as const) {
    assert.equal((await post(token, second)).status, status);
  }
  const refusals: [string, RegExp][] = [
    [second.replace("amount <=", "amout <="), /^line 15, column \d+: .*amout/],
    [second.replace("domain: shop", "domain: other"), /line 1.*this address is for the domain shop/],
    [second.replace("title:", "timezone: Mars/Olympus\ntitle:"), /no time zone/],
    [second.replace("amount: number, note", "amount: json, note").replace("amount: amount, ", ""), /holds data/],
    [shop("Second", 50, inDays(1)).replace("amount: number, note", "amount: json, note").replace("amount: amount, ", ""), /while this version waits/],
    [`${second}tables: {t: {inputs: {a: number}, outputs: {b: number}, rows: t.csv}}`, /"t.csv".*`files`/],
  ];
  for (const [source, cause] of refusals) {
    const { status, json } = await post(policy, source);
    assert.equal(status, 400);
    assert.match(json.error.message, cause);
  }
  assert.equal(await server.size(), 2);

  const stricter = `${second}invariants:\n  - {name: capped, each: Order, check: row.amount <= 50}\n`;
  const added = (await post(policy, `\ufeff${stricter.replaceAll("\n", "\r\n")}`, { reason: "Board, item 4" })).json;
  assertCovers(added, { domain: "shop", entryIndex: 2, waitsUntil: null, breaches: null });
  assert.equal((await post(policy, stricter)).json.entryIndex, null);
  assert.equal((await order(70)).failedCheck, "small");
  assert.match((await server.get("/api/sealed/shop/range", auditor)).text, /"role":"policy"[^]*pat[^]*Board, item 4/);

  site.write("t.csv", "a,b\n-,7\n");
  const file = site.write("third.yaml", `${second.replace("amount <= 50", "amount <= t(1)")}tables: {t: {inputs: {a: number}, outputs: {b: number}, rows: t.csv}}`);
  const remote = ["domain", "add", file, "--addr", server.url, "--token"];
  assert.match(site.run(...remote, buyer).stderr, /may not add rules/);
  assert.match(site.run(...remote, policy, "--by", "someone").stderr, /leave out --by/);
  assert.match(site.ok(...remote, policy), /^Logged a version of shop as entry 4\./);
  assert.deepEqual([(await order(8)).failedCheck, (await order(7)).status], ["small", "confirmed"]);

  assert.equal((await post(policy, second.replace("addsRules: true", "addsRules: false"))).status, 200);
  assert.equal((await post(policy, second)).status, 403);
  audit();
});
