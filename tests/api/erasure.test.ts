// Erasure: nothing is left in a reply or a file, and everything else still holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { tracesIn } from "../harness/traces.ts";

const A = "/api/agent/deals";
const THEIRS = /checkout|search is broken|image is missing|in hospital|doctor's note|work was not finished/;
const ERASED = { erased: true };

/** From the folder, which also compares the stored state with the fold, and through the server. */
function assertAudited(site: Site, server: Server, auditor: string): void {
  site.ok("verify", site.data);
  site.ok("verify", server.url, "--key", site.key(), "--token", auditor);
}

test("a user's values leave every reply and every file while the server runs", async () => {
  const site = new Site().tell("deals");
  const [customer, sam, auditor] = [["customer", "user_x"], ["support", "sam"], ["auditor", "audrey"]].map(([role, user]) => site.token("deals", role, user));
  const server = await site.serve();
  const keyed = { id: "retry-1", params: { deal: "deal_42", amount: 5, complaint: "The checkout is slow" } };
  const first = (await server.post(`${A}/exec/request_refund`, customer, keyed)).json;
  await server.post(`${A}/appeal`, customer, { effectId: "e29", statement: `I was in hospital. ${"So ill. ".repeat(2000)} Still in hospital.` });
  await server.post(`${A}/review`, sam, { effectId: "e29", outcome: "confirm", reason: "I saw the doctor's note" });
  const other = async () => (await server.get(`${A}/decisions?entity=Deal&id=45`, auditor)).json.lineage;
  const [whole, traces] = [await other(), tracesIn(site.data, THEIRS)];
  assert.equal(traces.length, 6);

  const dry = await server.post(`${A}/erase`, sam, { user: "user_x", reason: "Case 1", dryRun: true });
  assertCovers(dry.json.records[0], { effectId: "e17", parts: ["the parameter complaint", "the attempted complaint"] });
  assert.doesNotMatch(dry.text, THEIRS);
  assert.deepEqual(tracesIn(site.data, THEIRS), traces);
  const done = (await server.post(`${A}/erase`, sam, { user: "user_x", reason: "Case 1" })).json;
  assert.deepEqual(done.records, dry.json.records);
  assert.ok(done.receipt.record);

  assert.deepEqual(tracesIn(site.data, THEIRS), []);
  const formats = ["json", "html", "csv"].map((format) => `${A}/decisions?format=${format}`);
  for (const path of [...formats, `${A}/decisions?entity=Deal&id=42&size=30`, `${A}/world`, `${A}/reviews`, "/api/sealed/deals", "/api/sealed/deals/range"]) {
    const { status, text } = await server.get(path, auditor);
    assert.equal(status, 200, path);
    assert.doesNotMatch(text, THEIRS);
  }
  assertCovers((await server.get(`${A}/world`, customer)).json.Refund.e18, { complaint: ERASED, amount: 300.1 });
  assert.deepEqual(await other(), whole);
  assertCovers((await server.post(`${A}/exec/request_refund`, customer, keyed)).json, { effectId: first.effectId, params: { complaint: ERASED } });
  assert.deepEqual(tracesIn(site.data, THEIRS), []);
  assertCovers((await server.post(`${A}/erase`, sam, { user: "user_x", reason: "Case 2" })).json, { partCount: 0, effectId: null });
  assert.match((await server.post(`${A}/review`, sam, { effectId: "e17", outcome: "confirm", reason: "Yes" })).json.error.message, /erased/);
  assertAudited(site, server, auditor);
});

test("the CLI erases a decision or a row, in the folder or through a server", async () => {
  const site = new Site().tell("deals");
  const [server, sam] = [await site.serve(), site.token("deals", "support", "sam")];
  const erase = (...args: string[]) => site.ok("erase", "--domain", "deals", "--reason", "Case 3", ...args);
  assert.match(erase("--effect-id", "e19", "--dry-run"), /^e19 request_refund: the parameter complaint.*\nThis would erase 2 values in 1 record\./);
  assert.match(erase("--effect-id", "e19", "--by", "dpo"), /Erased 2 values/);
  assert.equal(JSON.parse(erase("--entity", "Refund", "--id", "e18", "--addr", server.url, "--token", sam, "--json")).recordCount, 1);
  assert.deepEqual(tracesIn(site.data, /checkout page|mend the checkout|search is broken/), ["checkout page"]);
  assert.match(erase("--user", "sam"), /Nothing erasable/);
  assert.equal(site.run("erase", "--domain", "deals", "--reason", "x").status, 1);
  assertAudited(site, server, site.token("deals", "auditor", "audrey"));
});

test("only a role that erases may, and with one scope", async () => {
  const site = new Site().tell("deals");
  const [server, sam] = [await site.serve(), site.token("deals", "support", "sam")];
  const status = async (body: Json, token = sam) => (await server.post(`${A}/erase`, token, { reason: "Case 4", ...body })).status;
  assert.equal(await status({ user: "user_x" }, site.token("deals", "auditor", "audrey")), 403);
  for (const bad of [{}, { user: "user_x", effectId: "e18" }, { entity: "Deal" }, { user: "user_x", reason: "" }, { user: "user_x", dryrun: true }]) {
    assert.equal(await status(bad), 400, JSON.stringify(bad));
  }
  assert.equal(await status({ effectId: "e99" }), 404);
  assert.equal(tracesIn(site.data, THEIRS).length, 4);
});

test("values that moved between pages, or were overwritten, leave no copy in an open domain", async () => {
  const site = new Site().addDomain("{domain: shop, open: true, roles: {app: {records: true}, dpo: {erases: true}, auditor: {audits: true}}}");
  const [app, dpo, auditor] = ["app", "dpo", "auditor"].map((role) => site.token("shop", role, role));
  const server = await site.serve();
  const USERS = 40;
  const decision = (at: number) => {
    const [user, row] = [at % USERS, ((at % 400) * 7919) % 10_007];
    const secret = (size: number) => `secret-${user}-`.repeat(1 + (size % 97 === 0 ? 900 : size % 23));
    const subject = { entity: "Loan", id: `loan${row}`, owner: `u${user}`, set: { note: secret(at * 31), [`field${at % 3}`]: secret(at) } };
    return { intent: "score", status: "rejected", subject, params: { name: secret(at * 7) }, reasons: [{ text: secret(1) }] };
  };
  for (let start = 0; start < 1200; start += 200) {
    const { json } = await server.post("/api/agent/shop/record", app, Array.from({ length: 200 }, (_, at) => decision(start + at)));
    assert.ok(json.results.every((result: Json) => result.effectId));
  }
  const left = new Set(Array.from({ length: USERS }, (_, user) => `secret-${user}-`));
  for (let user = 0; user < USERS; user += 2) {
    assertCovers((await server.post("/api/agent/shop/erase", dpo, { user: `u${user}`, reason: "Case 5" })).json, { recordCount: 30, records: [] });
    left.delete(`secret-${user}-`);
    assert.deepEqual(tracesIn(site.data, /secret-\d+-/), [...left].toSorted());
  }
  assertAudited(site, server, auditor);
});

const LOANS = `
domain: loans
entities:
  Loan: {owner: [applicant], fields: {applicant: text, email: text, income: {type: number, personal: true}}}
roles:
  clerk: {can: [apply], erases: true}
  auditor: {audits: true}
intents:
  apply:
    params: {applicant: text, email: text, income: number}
    conditions:
      - {name: earns, check: income > 100}
      - {name: once, check: not exists(l for l in Loan where l.email = email)}
    effects: [{add: Loan, set: {applicant: applicant, email: email, income: income}}]
`;

test("a refused application is the applicant's, and a field can be made personal afterwards", async () => {
  const apply = (id: string, applicant: string, income: number) =>
    ({ id, at: "2026-04-01T09:00:00Z", user: "carl", role: "clerk", intent: "apply", params: { applicant, email: `${applicant}@mail.example`, income } });
  const site = new Site().addDomain(LOANS).importLines("loans", [apply("a", "ann", 5), apply("b", "bob", 5), apply("c", "bob", 500), apply("d", "cy", 500)]);
  site.addDomain(LOANS.replace("email: text, income: {", "email: {type: text, personal: true}, income: {"));
  const left = (user: string) => {
    site.ok("erase", "--domain", "loans", "--user", user, "--reason", "Case 6");
    return tracesIn(site.data, /(ann|bob|cy)(?=@mail)/);
  };
  assert.deepEqual([left("carl"), left("ann"), left("bob")], [["ann", "bob", "cy"], ["bob", "cy"], ["cy"]]);
  assertAudited(site, await site.serve(), site.token("loans", "auditor", "audrey"));
});

const CLUB = `
domain: club
entities:
  Member: {owner: [userId], fields: {userId: text, email: {type: text, personal: true}}}
roles: {member: {can: [join]}}
intents:
  join:
    params: {email: text}
    conditions: [{name: email_free, check: not exists(m for m in Member where m.email = email)}]
    effects: [{add: Member, id: me.id, set: {userId: me.id, email: email}}]
`;

test("an erasure names the rules that will refuse others, and in edition 2 they go on and the audit holds", () => {
  const join = (user: string, email: string) => ({ id: user, at: "2026-04-14T09:00:00Z", user, role: "member", intent: "join", params: { email } });
  for (const edition of [1, 2]) {
    const site = new Site().addDomain(edition === 1 ? CLUB : `edition: 2${CLUB}`);
    site.importLines("club", [join("ann", "ann@example.com"), join("twin", "ann@example.com")]);
    const erase = (...args: string[]) => site.run("erase", "--domain", "club", "--user", "ann", "--reason", "Case 6", ...args);
    const named = edition === 1 ? [{ intentId: "join", check: "email_free" }] : [];
    assert.deepEqual(JSON.parse(erase("--dry-run", "--json").stdout).failingRules, named);
    assert.equal(/`email_free` of `join`/.test(erase().stderr), edition === 1);
    site.importLines("club", [join("bob", "bob@example.com")]);
    assert.equal(site.ok("state", "--domain", "club").includes("bob@example.com"), edition === 2);
    site.ok("verify", site.data);
  }
});

test("a reader's own row proves the erasure that a later decision met, and a walk says what it did not check", async () => {
  const site = new Site().addDomain(`
domain: purse
entities: {Purse: {fields: {holder: text, cash: {type: number, personal: true}}}}
roles:
  clerk: {can: [open, spend], sees: {Purse: {rows: all, fields: all}}}
intents:
  open: {params: {cash: number}, effects: [{add: Purse, id: "'p'", set: {cash: cash}}]}
  spend: {params: {purse: Purse}, effects: [{replace: purse.cash, with: purse.cash - 1}]}
`);
  const line = (intent: string, params: Json) => ({ id: intent, at: "2026-04-14T09:00:00Z", user: "carl", role: "clerk", intent, params });
  site.importLines("purse", [line("open", { cash: 5 })]);
  site.ok("erase", "--domain", "purse", "--entity", "Purse", "--id", "p", "--reason", "Case 7");
  site.importLines("purse", [line("spend", { purse: "p" })]);
  const [server, clerk] = [await site.serve(), site.token("purse", "clerk", "carl")];
  const [, own] = JSON.parse(site.ok("verify", server.url, "--token", clerk, "--json"));
  assertCovers(own.claims[5], { claim: "replayed", standing: "holds" });
  const walk = JSON.parse(site.ok("--addr", server.url, "why", "purse/spend", "--token", clerk, "--json"));
  assert.match(walk.note, /Whether newer records were left out was not checked\.$/);
});
