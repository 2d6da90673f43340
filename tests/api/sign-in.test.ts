// Signing in through a real provider, sessions, and tokens over HTTP.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, type Json, type Server, Site } from "../harness/lineage.ts";
import { comeBack, pairsOf, Provider, PUBLIC_URL, Session } from "../harness/provider.ts";
import { tracesIn } from "../harness/traces.ts";
import { until } from "../harness/wait.ts";

const ACCOUNTS = {
  olga: { name: "Olga Marsh", groups: ["desk", "books"] },
  ines: { name: "Inès Okafor", groups: ["it"] },
  dora: { name: "Dora Quill", groups: ["books"] },
  nils: { name: "Nils Outside", groups: ["canteen"] },
  emil: { name: "Emil Forgotten", groups: ["desk"] },
};
const GROUPS = ["--oidc-group", "desk=invest:operations", "--oidc-group", "books=invest:auditor", "--oidc-group", "books=deals:auditor", "--oidc-admin-group", "it"];
const WORLD = "/api/agent/invest/world";

let site: Site, provider: Provider, server: Server;

before(async () => {
  site = new Site().tell("deals", "invest");
  provider = await Provider.start(ACCOUNTS);
  server = await provider.serve(site, ...GROUPS);
});

function assertRefused(reply: Answer, status: number, words: RegExp): void {
  assert.equal(reply.status, status, reply.text);
  assert.match(reply.text, words);
  assert.deepEqual(pairsOf(reply.headers), []);
}

test("groups give a role in each domain, and the log holds a pseudonym that stays the same", async () => {
  const olga = await provider.session(server, "olga");
  const { account, reader, domains, admin, signIn } = (await olga.get("/api/session")).json;
  assert.match(account.user, /^user~[0-9a-f]{16}$/);
  assert.deepEqual([account.name, reader.user, admin, signIn], ["Olga Marsh", account.user, false, `${server.url}/auth/sign-in`]);
  assert.deepEqual(domains.find(({ name }: Json) => name === "invest").roles.map(({ name }: Json) => name), ["operations"]);
  assert.equal((await olga.get("/api/sealed/deals/range")).status, 200);
  assert.equal((await olga.get("/api/sealed/invest/range")).status, 403);

  const reversed = await olga.post("/api/agent/invest/reverse", { effectId: "e5", reason: "A slip." });
  assert.deepEqual(reversed.json.proposer, { id: account.user, role: "operations" });
  const auditor = site.token("invest", "auditor", "audrey");
  for (const path of ["/api/sealed/invest/range", "/api/sealed/invest/reads"]) {
    const { text } = await server.get(path, auditor);
    assert.ok(text.includes(account.user) && !/Marsh|staff\.example/.test(text), path);
  }
  assert.equal(await (await provider.session(server, "olga")).user(), account.user);
  assert.notEqual(await (await provider.session(server, "dora")).user(), account.user);
});

test("a provider that puts the claims in the ID token does as well, and its users are others", async () => {
  const other = await Provider.start(ACCOUNTS, { claimsInToken: true });
  const second = await other.serve(site, ...GROUPS);
  const { account, reader } = (await (await other.session(second, "emil")).get("/api/session")).json;
  assert.deepEqual([account.name, reader.role], ["Emil Forgotten", "operations"]);
  assert.notEqual(await (await provider.session(server, "emil")).user(), account.user);
  site.ok("user", "erase", account.user);
  await second.stop();
});

test("staff are told their colleagues' names, and nobody else is", async () => {
  const olga = await provider.session(server, "olga");
  await provider.session(server, "ines");
  const names = async (token?: string) => (await server.get("/api/session", token)).json.colleagues?.map(({ name }: Json) => name);
  assert.deepEqual(await names(site.token("deals", "auditor", "audrey")), ["Dora Quill", "Olga Marsh"]);
  assert.deepEqual(await names(site.token("invest", "operations", "otto")), ["Dora Quill", "Emil Forgotten", "Olga Marsh"]);
  const link = await olga.post("/api/agent/invest/links", { role: "operations", user: await olga.user() });
  const others = [link.json.token, site.token("invest", "investor", "anna"), site.token("invest", "backend", "app"), site.ok("token", "new", "--admin")];
  for (const token of [...others, undefined]) assert.equal(await names(token), undefined);
});

test("a wrong, a reused and an expired code sign nobody in", async () => {
  const notAccepted = /provider did not accept this sign-in/;
  const wrong = await provider.authorise(server, "olga");
  wrong.answer.set("code", "made-up");
  assertRefused(await comeBack(server, wrong), 400, notAccepted);

  const reused = await provider.authorise(server, "olga");
  assert.equal((await comeBack(server, reused)).status, 303);
  assertRefused(await comeBack(server, reused), 400, notAccepted);

  provider.codeSeconds = 1;
  const expired = await provider.authorise(server, "olga");
  provider.codeSeconds = 60;
  await sleep(1500);
  assertRefused(await comeBack(server, expired), 400, notAccepted);
});

test("an answer counts only in the browser that asked for it", async () => {
  const [mine, theirs] = [await provider.authorise(server, "olga"), await provider.authorise(server, "dora")];
  for (const cookie of ["", mine.cookie]) assertRefused(await comeBack(server, { ...theirs, cookie }), 400, /begun in another browser/);
  // With this browser's state, the other's code fails PKCE.
  const mixed = new URLSearchParams({ code: theirs.answer.get("code")!, state: mine.answer.get("state")! });
  assertRefused(await comeBack(server, { ...mine, answer: mixed }), 400, /did not accept/);
  assert.equal((await comeBack(server, { ...mine, cookie: `${theirs.cookie}; ${mine.cookie}` })).status, 303);
});

test("an ID token that was altered, or made for another sign-in, proves nothing", async () => {
  let earlier = "";
  provider.alterTokens = (tokens) => (earlier = tokens.id_token);
  await provider.session(server, "ines");
  const asAdmin = (token: string) => {
    const [header, payload, signature] = token.split(".");
    const claims = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), groups: ["it"] };
    return [header, Buffer.from(JSON.stringify(claims)).toString("base64url"), signature].join(".");
  };
  for (const replace of [asAdmin, () => earlier, () => undefined]) {
    provider.alterTokens = (tokens) => (tokens.id_token = replace(tokens.id_token));
    assertRefused(await comeBack(server, await provider.authorise(server, "nils")), 400, /does not prove who you are/);
  }
  provider.alterTokens = undefined;
});

test("someone with no role, or who cancels, is told so, and nothing is kept of them", async () => {
  assertRefused(await comeBack(server, await provider.authorise(server, "nils")), 403, /None of your groups has a role here/);
  assertRefused(await comeBack(server, await provider.authorise(server, "")), 403, /cancelled/);
  assert.doesNotMatch(site.ok("user", "list"), /Nils/);
});

test("while the provider is down nobody signs in, and sessions and servers go on", async () => {
  const [olga, begun] = [await provider.session(server, "olga"), await provider.authorise(server, "dora")];
  provider.isDown = true;
  const replica = await provider.serve(site, ...GROUPS, "--public-url", server.url);
  assertRefused(await replica.send("/auth/sign-in", undefined, { redirect: "manual" }), 503, /could not be reached/);
  assertRefused(await comeBack(server, begun), 503, /could not be reached/);
  assert.equal((await new Session(replica, olga.cookie).get(WORLD)).status, 200);
  provider.isDown = false;

  // One server finishes what another began, and a sign-out on one holds on the other.
  const finished = await comeBack(replica, await provider.authorise(server, "dora"));
  const dora = new Session(server, pairsOf(finished.headers).join("; "));
  assert.equal((await dora.get(WORLD)).status, 200);
  const out = await new Session(replica, dora.cookie).post("/auth/sign-out");
  assert.deepEqual([out.status, out.headers.getSetCookie().length, pairsOf(out.headers)], [204, 2, []]);
  assert.deepEqual([(await dora.get(WORLD)).status, await dora.user()], [401, undefined]);
  await replica.stop();
});

test("behind TLS the cookies are bound to the host, and a session ends by itself", async () => {
  const secure = await provider.serve(site, ...GROUPS, "--public-url", PUBLIC_URL, "--session-life", "3s");
  const begun = await provider.authorise(secure, "olga");
  assert.match(begun.cookie, /^__Host-lineage-attempt-/);
  const { headers } = await comeBack(secure, begun);
  assert.deepEqual(headers.getSetCookie().map((cookie) => cookie.replace(/(?<=attempt).*?;|=.*?;/, "")).sort(), [
    "__Host-lineage-attempt Path=/; Max-Age=0; SameSite=Lax; Secure; HttpOnly",
    "__Host-lineage-session Path=/; Max-Age=3; SameSite=Lax; Secure; HttpOnly",
    "__Host-lineage-signed-in Path=/; Max-Age=3; SameSite=Lax; Secure",
  ]);
  const olga = new Session(secure, pairsOf(headers).join("; "));
  assert.equal((await olga.get(WORLD)).status, 200);
  assert.equal((await new Session(secure, olga.cookie.replaceAll("__Host-", "")).get(WORLD)).status, 401);
  await until(async () => (await olga.get(WORLD)).status === 401);
  await secure.stop();
});

test("another site can neither write, read nor sign out in a session", async () => {
  const olga = await provider.session(server, "olga");
  const send = async (path: string, headers: Record<string, string>, body?: Json) =>
    (await server.send(path, undefined, { method: body ? "POST" : "GET", body: JSON.stringify(body), headers: { Cookie: olga.cookie, ...headers } })).status;
  const [erase, body] = ["/api/agent/invest/erase", { user: "anna", reason: "Asked to.", dryRun: true }];
  const foreign: Record<string, string>[] = [{ "Sec-Fetch-Site": "cross-site" }, { "Sec-Fetch-Site": "same-site" }, { Origin: "https://shop.example" }, { Origin: "null" }];
  for (const headers of foreign) assert.deepEqual([await send(erase, headers, body), await send(WORLD, headers), await send("/auth/sign-out", headers, {})], [401, 401, 403]);
  assert.deepEqual([await send(erase, {}, body), await send(erase, { Origin: server.url }, body), await send(WORLD, { "Sec-Fetch-Site": "none" })], [401, 200, 200]);
  // A token that no sign-in gave does not work as a cookie, and one in a header comes first.
  const anna = site.token("invest", "investor", "anna");
  assert.equal((await new Session(server, `lineage-session=${anna}`).get(WORLD)).status, 401);
  assert.equal((await server.send("/api/session", anna, { headers: { Cookie: olga.cookie } })).json.reader.user, "anna");
});

test("a sign-in goes on to the page that asked, and never to another site", async () => {
  for (const [next, expected] of [["/reviews?domain=invest", "/reviews?domain=invest"], ["//shop.example", "/"], ["https://shop.example/", "/"]]) {
    const { headers } = await comeBack(server, await provider.authorise(server, "olga", `?${new URLSearchParams({ next })}`));
    assert.equal(headers.get("location"), server.url + expected);
  }
});

test("an admin who manages access issues, lists and revokes tokens, by id and by user", async () => {
  const ines = await provider.session(server, "ines");
  const issue = (body: Json) => ines.post("/api/tokens", body);
  const issued: Json[] = [];
  for (const user of ["carl", "carl", "carl", 17]) issued.push((await issue({ domains: ["invest"], role: "backend", user, expiresIn: 600 })).json);
  const works = async (token: string) => (await server.get(WORLD, token)).status === 200;
  const link = (await server.post("/api/agent/invest/links", issued[1].token, { role: "investor", user: "ben" })).json.token;

  const first = (await ines.get("/api/tokens?user=carl&limit=2")).json;
  const second = (await ines.get(`/api/tokens?user=carl&limit=2&after=${first.next}`)).json;
  assert.deepEqual([...first.tokens, ...second.tokens].map(({ id }) => id).sort(), issued.slice(0, 3).map(({ id }) => id).sort());
  assert.deepEqual([second.next, JSON.parse(site.ok("token", "list", "--user", "carl", "--json")).length], [null, 3]);

  assert.deepEqual((await ines.post("/api/tokens/revoke", { id: issued[0].id })).json, { revoked: 1 });
  assert.deepEqual([await works(issued[0].token), await works(issued[1].token), await works(link)], [false, true, true]);
  assert.deepEqual((await ines.post("/api/tokens/revoke", { user: "carl", links: true })).json, { revoked: 3 });
  assert.deepEqual([await works(issued[2].token), await works(link), await works(issued[3].token)], [false, false, true]);

  const refusals: [Promise<Answer>, number, RegExp][] = [
    [issue({ domains: ["invest"], role: "investr", user: "x" }), 400, /did you mean `investor`/],
    [issue({ domains: ["invest"], role: "auditor", user: "x", admin: true }), 400, /give `domains`/],
    [issue({ admin: true, managesAccess: true }), 400, /managesAccess/],
    [ines.post("/api/tokens/revoke", { user: "nobody" }), 404, /has no token/],
    [ines.post("/api/tokens/revoke", {}), 400, /one of `id` and `user`/],
    [ines.get("/api/tokens?usr=carl"), 400, /no parameter/],
    // An admin's token of the first release must not become a way to every record.
    [server.post("/api/tokens", site.ok("token", "new", "--admin"), { domains: ["invest"], role: "auditor", user: "x" }), 403, /--manages-access/],
  ];
  for (const [reply, status, words] of refusals) assertRefused(await reply, status, words);
});

test("revoking a user ends all their sessions, and erasing them destroys the name alone", async () => {
  const [here, there] = [await provider.session(server, "emil"), await provider.session(server, "emil")];
  const user = (await here.user())!;
  const noted = await here.post("/api/agent/invest/reverse", { effectId: "e2", reason: "A slip." });
  site.ok("token", "revoke", "--user", user);
  assert.deepEqual([await here.user(), await there.user()], [undefined, undefined]);

  const [again, ines] = [await provider.session(server, "emil"), await provider.session(server, "ines")];
  assert.equal((await ines.get("/api/users")).json.users.find((known: Json) => known.user === user).email, "emil@staff.example");
  assert.deepEqual((await ines.post("/api/users/erase", { user })).json, { revoked: 1 });
  assert.equal(await again.user(), undefined);
  assert.doesNotMatch(site.ok("user", "list"), /emil/i);
  assert.match(site.run("user", "erase", user).stderr, /no name is kept/);
  assert.equal(JSON.parse(site.ok("decisions", "--domain", "invest", "--effect-id", noted.json.effectId)).lineage[0].proposer.id, user);
  await until(() => tracesIn(site.data, /Emil Forgotten|emil@/).length === 0);
  assert.deepEqual(tracesIn(site.data, /Olga Marsh/), ["Olga Marsh"]);
  assert.notEqual(await (await provider.session(server, "emil")).user(), user);
  site.ok("verify", site.data);
});

test("a server does not start with a provider that could not work", () => {
  const start = (...flags: string[]) => site.run("serve", "--listen", "127.0.0.1:0", "--oidc-client-id", "lineage", ...flags).stderr;
  assert.match(start("--oidc-issuer", provider.url), /nobody could sign in/);
  assert.match(start("--oidc-issuer", provider.url, "--oidc-group", "desk=invest:operation"), /--oidc-group desk: invest has no role .*`operations`/);
  assert.match(start("--oidc-issuer", provider.url, "--oidc-group", "desk"), /GROUP=DOMAIN:ROLE/);
  assert.match(start("--oidc-issuer", "http://login.example"), /https:\/\//);
});
