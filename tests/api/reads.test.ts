// The log of who looked. `operations/routes.test.ts` checks that no route escapes it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { BINARY, ENGINE, type Json, type Server, Site } from "../harness/lineage.ts";
import { liar } from "../harness/net.ts";
import { Stream } from "../harness/stream.ts";
import { until } from "../harness/wait.ts";
import { rootOf } from "../verifier/tree.ts";

const [A, D] = ["/api/agent/invest", "/api/document/invest/decisions"];
const ANNAS = "?entity=Account&id=acc_anna";

let site: Site, server: Server, auditor: string, olga: string, anna: string;

before(async () => {
  site = new Site().tell("deals", "invest");
  const opening = { id: "carl", at: new Date(), user: "carl", role: "investor", intent: "open_account", params: { accountId: "acc_carl", name: "Carl Roth" } };
  site.importLines("invest", [opening]);
  [auditor, olga, anna] = [site.token("invest", "auditor", "audrey"), site.token("invest", "operations", "olga"), site.token("invest", "investor", "anna")];
  server = await site.serve();
});

async function listed(query = ""): Promise<Json[]> {
  return (await server.get(`${A}/reads?${query}`, auditor)).json.reads;
}

/** The entries that `act` adds, oldest first. A write follows it, which an entry that came late would precede. */
async function loggedBy(act: () => unknown): Promise<Json[]> {
  const [{ entry }] = await listed("limit=1");
  await act();
  await server.post(`${A}/links`, anna, { role: "investor", user: "anna" });
  return (await listed()).filter((read) => read.entry > entry).slice(1).reverse();
}

const whoAndWhom = (reads: Json[]): Json[] => reads.map(({ by, people, everyone }) => [by.user, everyone ? "everyone" : people.join()]);

test("a read by staff names the reader, the route, the people and the rows, and no value", async () => {
  const size = await server.size();
  const [read, ...more] = await loggedBy(() => server.get(`${D}?effectId=e1`, auditor));
  assert.deepEqual([read.action, read.by.user, read.by.role, read.via, more], ["read", "audrey", "auditor", "GET /api/document/{domain}/decisions", []]);
  assert.deepEqual([read.people, read.rows], [["anna"], [{ entity: "Account", id: "acc_anna" }]]);
  assert.match(site.ok("token", "list", "--user", "audrey"), new RegExp(`^${read.by.token} `));
  assert.doesNotMatch(JSON.stringify(read), /Keller/);
  assert.equal(await server.size(), size);
});

test("each format, a what-if, a role's view, a dry run and a stream is logged once", async () => {
  const formats = ["json", "html", "pdf", "csv", "evidence"].map((format) => `&format=${format}`);
  for (const more of [...formats, "&withoutEffect=e2&mode=replay", "&as=investor&viewer=anna"]) {
    const reads = await loggedBy(async () => assert.equal((await server.get(D + ANNAS + more, auditor)).status, 200));
    assert.deepEqual(reads.map(({ by, people }) => [by.user, by.role, people.includes("anna")]), [["audrey", "auditor", true]], more);
  }
  assert.deepEqual(whoAndWhom(await loggedBy(() => server.post(`${A}/erase`, olga, { user: "carl", reason: "why", dryRun: true }))), [["olga", "carl"]]);
  const streamed = await loggedBy(async () => {
    const stream = await Stream.open(`${server.url}${D}/stream?entity=Account&id=acc_carl`, olga);
    const carl = site.token("invest", "investor", "carl");
    for (const amount of [1, 2]) {
      await server.post(`${A}/exec/deposit`, carl, { params: { account: "acc_carl", amount } });
      await stream.take(1);
    }
    stream.close();
  });
  assert.deepEqual(whoAndWhom(streamed.filter(({ action }) => action === "read")), [["olga", "carl"]]);
  assert.deepEqual(whoAndWhom(await loggedBy(() => server.get(`${D}?format=evidence`, auditor))), [["audrey", "everyone"]]);
  const [published] = await loggedBy(() => site.ok("export", "public", "--domain", "invest", "--role", "investor", "--user", "carl"));
  assert.deepEqual([published.by.role, published.via, published.people], ["*", "lineage export", ["carl"]]);
});

test("a message's attachment and a hold are reads of their person", async () => {
  const carl = site.token("invest", "investor", "carl");
  await server.post(`${A}/appeal`, carl, { effectId: "carl", statement: "Why?" });
  const { effectId } = (await server.post(`${A}/message`, carl, { effectId: "carl", text: "See", attachments: [{ name: "a.txt", content: "YWJj" }] })).json;
  await server.post(`${A}/holds`, olga, { entity: "Account", id: "acc_carl", reason: "A claim." });
  for (const path of [`attachments/${effectId}/0`, "holds"]) {
    assert.deepEqual(whoAndWhom(await loggedBy(() => server.get(`${A}/${path}`, olga))), [["olga", "carl"]], path);
  }
});

test("asking a stream for news that there is not is no read", async () => {
  for (const subject of ["effectId=carl", "entity=Account&id=acc_carl"]) {
    assert.deepEqual(await loggedBy(async () => (await Stream.open(`${server.url}${D}/stream?${subject}`, olga)).close()), [], subject);
  }
});

test("a row with no owner is its account holder's, and a filter logs only what it sends", async () => {
  const [order] = Object.keys((await server.get(`${A}/world`, anna)).json.Order);
  assert.deepEqual(whoAndWhom(await loggedBy(() => server.get(`${D}?entity=Order&id=${order}`, olga))), [["olga", "anna"]]);
  const where = new URLSearchParams({ where: "row.proposer.id = 'carl'" });
  assert.deepEqual(whoAndWhom(await loggedBy(() => server.get(`${D}?${where}`, auditor))), [["audrey", "carl"]]);
});

test("in a domain that names no owners, a row is logged for staff, and for anyone if it holds personal values", async () => {
  const sees = "{Member: {rows: all, fields: all}, Plan: {rows: all, fields: all}}";
  site.addDomain(`
domain: club
entities:
  Member: {fields: {name: {type: text, personal: true}}}
  Plan: {fields: {price: number}}
roles:
  clerk: {can: [enrol], sees: ${sees}}
  support: {seesProposers: true, sees: ${sees}}
  auditor: {audits: true}
intents:
  enrol:
    params: {name: text}
    effects: [{add: Member, id: "'m1'", set: {name: name}}, {add: Plan, id: "'p1'", set: {price: 5}}]
`).importLines("club", [{ id: "enrolled", at: new Date(), user: "kim", role: "clerk", intent: "enrol", params: { name: "Mo Adler" } }]);
  const checker = site.token("club", "auditor", "audrey");
  for (const [role, rows] of Object.entries({ clerk: ["m1"], support: ["m1", "p1"] })) {
    assert.match((await server.get("/api/agent/club/world", site.token("club", role, role))).text, /Mo Adler/);
    const looks = async (): Promise<Json[]> => (await server.get(`/api/agent/club/reads?reader=${role}`, checker)).json.reads;
    await until(async () => (await looks()).length > 0);
    assert.deepEqual((await looks()).flatMap((look) => look.rows.map(({ id }: Json) => id)), rows, role);
  }
});

test("one's own records, a refusal and the reply to a write are not logged", async () => {
  const backend = site.token("invest", "backend", "app");
  const reads = await loggedBy(async () => {
    for (const path of [D, D + ANNAS, `${A}/world`, `/api/sealed/invest${ANNAS}`]) assert.equal((await server.get(path, anna)).status, 200);
    assert.equal((await server.get(`${D}?entity=Account&id=acc_carl`, anna)).status, 404);
    const deposit = { params: { account: "acc_anna", amount: 1 }, proposer: { id: "anna", role: "investor" } };
    assert.equal((await server.post(`${A}/exec/deposit`, backend, deposit)).status, 200);
  });
  assert.deepEqual(reads, []);
});

test("each grant and revocation is logged, with who made it", async () => {
  const manager = site.ok("token", "new", "--admin", "--manages-access", "--user", "ines");
  const reads = await loggedBy(async () => {
    const backend = site.token("invest", "backend", "shop");
    await server.post(`${A}/links`, backend, { role: "investor", user: "carl", entity: "Account", id: "acc_carl" });
    const { id } = (await server.post("/api/tokens", manager, { domains: ["invest"], role: "auditor", user: "eve" })).json;
    await server.post("/api/tokens/revoke", manager, { id });
    site.ok("token", "new", "--admin");
    site.token("deals", "auditor", "elsewhere");
  });
  assert.deepEqual(reads.map(({ action, via, by, people, token }) => [action, via, by.user, people.join(), token.role]), [
    ["grant", "command", "", "shop", "backend"],
    ["grant", "link", "shop", "carl", "investor"],
    ["grant", "http", "ines", "eve", "auditor"],
    ["revoke", "http", "ines", "eve", "auditor"],
    ["grant", "command", "", "", ""],
  ]);
});

test("an auditor lists by reader, by person and by row, a page at a time", async () => {
  const all = await listed("limit=500");
  const filters: [string, (read: Json) => boolean][] = [
    ["reader=olga", ({ by }) => by.user === "olga"],
    ["person=carl", ({ people, everyone }) => everyone || people.includes("carl")],
    ["person=carl&reader=olga", ({ people, by }) => by.user === "olga" && people.includes("carl")],
    ["entity=Account&id=acc_carl", ({ rows, everyone }) => everyone || rows.some(({ id }: Json) => id === "acc_carl")],
  ];
  for (const [query, keeps] of filters) {
    const paged: Json[] = [];
    for (let after = ""; after !== null; ) {
      const { reads, next } = (await server.get(`${A}/reads?${query}&limit=2&after=${after}`, auditor)).json;
      paged.push(...reads);
      after = next;
    }
    assert.deepEqual(paged, all.filter(keeps), query);
    assert.ok(paged.length > 1, query);
  }
  const printed = site.ok("reads", "list", "--domain", "invest", "--person", "carl", "--addr", server.url, "--token", auditor);
  assert.match(printed, /olga, operations, read the records of carl \(POST \/api\/agent\/\{domain\}\/erase\)/);
  assert.match(printed, /shop, backend, granted the investor link \w+ of carl/);
  assert.equal(printed, site.ok("reads", "list", "--domain", "invest", "--person", "carl"));
});

test("the leaves give the signed root, and show nothing of another domain but its name", async () => {
  await server.get("/api/agent/deals/world", site.token("deals", "auditor", "dora"));
  const { checkpoint, leaves } = (await server.get("/api/sealed/invest/reads", auditor)).json;
  const sha256 = (...pieces: (Buffer | string)[]) => pieces.reduce((hash, piece) => hash.update(piece), createHash("sha256")).digest();
  const root = Buffer.from(rootOf(leaves.map(({ leaf }: Json) => sha256("\0", Buffer.from(leaf, "hex"))))).toString("base64");
  assert.deepEqual(checkpoint.split("\n").slice(0, 3), [`${site.key().split("+")[0]}/reads`, String(leaves.length), root]);
  for (const { leaf, body } of leaves) {
    const bytes = Buffer.from(leaf, "hex");
    assert.equal(body === undefined, ["deals", "club"].includes(bytes.subarray(34).toString()));
    if (body) assert.deepEqual(bytes.subarray(0, 34), Buffer.concat([Buffer.from([1, 16]), sha256(body)]));
  }
  assert.ok(leaves.some(({ body }: Json) => !body));
});

test("verify proves the log, and fails for each thing that a server could do to it", async () => {
  const verify = async (url: string, ...more: string[]): Promise<Json> => {
    const args = ["reads", "verify", "--domain", "invest", "--addr", url, "--token", auditor, ...more];
    return promisify(execFile)(BINARY, args, { cwd: site.folder }).catch((failure) => failure);
  };
  const key = ["--key", site.key()];
  const proved = JSON.parse((await verify(server.url, ...key, "--person", "carl", "--save", "earlier", "--json")).stdout);
  assert.deepEqual(proved.reads, await listed("person=carl"));
  const old = (await server.get("/api/sealed/invest/reads", auditor)).json;
  await server.get(D + ANNAS, olga);
  await until(async () => (await listed("limit=1"))[0].entry === old.leaves.length);
  const saved = readFileSync(join(site.folder, "earlier"), "utf8");
  site.write("from-notepad", Buffer.from(`\ufeff${saved.replaceAll("\n", "\r\n")}`, "utf16le"));
  assert.match((await verify(server.url, ...key, "--since", "from-notepad", "--save", "later")).stdout, /the given key[^]*unaltered[^]*It extends/);

  const honest = { get: (path: string) => server.get(path, auditor) } as Server;
  const last = (range: Json) => range.leaves.at(-1);
  const lies: [RegExp, (range: Json) => void][] = [
    [/not the one that its leaf names/, (range) => (last(range).body = last(range).body.replace("olga", "otto"))],
    [/left out/, (range) => delete last(range).body],
    [/do not give the signed root/, (range) => (last(range).leaf = last(range).leaf.slice(0, 68) + Buffer.from("deals").toString("hex"))],
    [/another place/, (range) => range.leaves.reverse()],
    [/is missing/, (range) => range.leaves.pop()],
    [/signature/, (range) => (range.checkpoint = range.checkpoint.replace(/\n\d+\n/, "\n1\n"))],
  ];
  for (const [words, lie] of lies) {
    const url = await liar(honest, ({ pathname }, body) => {
      if (!pathname.endsWith("/reads")) return undefined;
      const range = JSON.parse(body.toString());
      lie(range);
      return range;
    });
    const { code, stderr, stdout } = await verify(url, ...key, "--reader", "olga");
    assert.deepEqual([code, stdout], [3, ""], stderr);
    assert.match(stderr, words);
  }
  site.write("forked", saved.replace(/\n.{43}=\n/, `\n${"A".repeat(43)}=\n`));
  const rolledBack = await liar(honest, ({ pathname }) => (pathname.endsWith("/reads") ? old : undefined));
  for (const failed of [await verify(rolledBack, ...key, "--since", "later"), await verify(server.url, "--since", "forked")]) assert.match(failed.stderr, /does not extend/);
  assert.equal((await verify(server.url, "--key", new Site().key())).code, 3);
});

test("an export past the bound is logged as a read of everyone", async () => {
  const large = new Site();
  const { tokens } = JSON.parse(large.ok("init", "shop", "--json"));
  const shop = await large.serve();
  const refund = (at: number) => ({ intent: "refund", status: "rejected", subject: { entity: "Order", id: at, owner: at } });
  for (const first of [0, 760]) await shop.post("/api/agent/shop/record", tokens.app, Array.from({ length: 760 }, (_, at) => refund(first + at)));
  await shop.get("/api/agent/shop/decisions?format=csv", tokens.reviewer);
  const reads = async () => (await shop.get("/api/agent/shop/reads?reader=lineage:reviewer", tokens.auditor)).json.reads;
  await until(async () => (await reads()).length === 4);
  assert.deepEqual((await reads()).map(({ people, everyone }: Json) => [people.length, everyone]), [[0, true], [500, false], [500, false], [500, false]]);
  await shop.stop();
});

test("while the write lock is held a read is answered, and its entry follows, though the server stops", { skip: ENGINE !== "sqlite" }, async () => {
  const holder = spawn("sqlite3", [join(site.data, "lineage.sqlite")]);
  holder.stdin.write(".timeout 10000\nBEGIN IMMEDIATE; SELECT 'held';\n");
  await once(holder.stdout, "data");
  const before = await listed("reader=olga");
  assert.equal((await server.get(D + ANNAS, olga)).status, 200);
  assert.deepEqual(await listed("reader=olga"), before);
  const stopped = server.stop();
  await until(() => server.log.includes("stopping"));
  holder.stdin.end("ROLLBACK;\n");
  await stopped;
  assert.equal(JSON.parse(site.ok("reads", "verify", "--domain", "invest", "--reader", "olga", "--json")).reads.length, before.length + 1);
});
