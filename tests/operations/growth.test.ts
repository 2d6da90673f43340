// What a request costs as a domain grows, counted in steps and in what it asks of the store.

import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, cards, join } from "../harness/cards.ts";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { seeded } from "../harness/random.ts";
import { metric } from "./heavy.ts";

const BANK = `
domain: bank
entities:
  Account: {owner: [userId], fields: {userId: text, cash: number, note: {type: text, personal: true}}}
  Payment: {fields: {account: Account, amount: {type: number, personal: true}}}
  Letter: {fields: {sender: text, recipient: text}}
roles:
  holder:
    can: [open, deposit, move, annotate, pay, amend, cancel, write]
    sees:
      Account: {rows: own, fields: all}
      Payment: {rows: row.account.userId = me.id, fields: all}
      Letter: {rows: row.sender = me.id or row.recipient = me.id, fields: all}
  staff:
    can: [move]
    audits: true
    reverses: true
    reviews: true
    erases: true
    records: true
intents:
  open: {effects: [{add: Account, id: me.id, set: {userId: me.id, cash: 0}}]}
  deposit: {params: {account: Account, amount: number}, effects: [{replace: account.cash, with: account.cash + amount}]}
  move:
    params: {account: Account, to: Account, amount: number}
    conditions: [{name: covered, check: account.cash >= amount}]
    effects: [{replace: account.cash, with: account.cash - amount}, {replace: to.cash, with: to.cash + amount}]
  annotate: {params: {account: Account, note: text}, effects: [{replace: account.note, with: note}]}
  pay:
    params: {account: Account, amount: number}
    conditions: [{name: positive, check: "sum(p.amount for p in Payment where p.account = account) + amount >= 0"}]
    effects: [{add: Payment, set: {account: account, amount: amount}}]
  amend: {params: {payment: Payment, amount: number}, effects: [{replace: payment.amount, with: amount}]}
  cancel: {params: {payment: Payment}, effects: [{remove: payment}]}
  write: {params: {to: text}, effects: [{add: Letter, set: {sender: me.id, recipient: to}}]}
`;
const API = "/api/agent/bank";
const at = "2026-04-14T09:00:00Z";
const line = (id: string, user: string, intent: string, params: Json = {}) => ({ id, at, user, role: "holder", intent, params });
const undo = (id: string, target: string) => ({ id, at, user: "sam", role: "staff", reverse: target, reason: "A mistake" });
const many = (count: number, make: (n: number) => Json) => Array.from({ length: count }, (_, n) => make(n));

interface Bank {
  site: Site;
  server: Server;
  staff: string;
}

async function bank(lines: Json[]): Promise<Bank> {
  const site = new Site().addDomain(BANK).importLines("bank", [line("opened", "ann", "open"), ...lines]);
  return { site, staff: site.token("bank", "staff", "sam"), server: await site.serve() };
}

/** The bytes that the server read from its store during `request`, which must succeed. */
async function bytesRead({ site, server }: Bank, request: () => Promise<{ status: number; text: string }>): Promise<number> {
  const admin = site.ok("token", "new", "--admin");
  const readIn = (kind: string) => metric(server, admin, `store_read_bytes_total{in="${kind}"}`);
  const total = async () => (await readIn("read")) + (await readIn("write"));
  const before = await total();
  const { status, text } = await request();
  assert.equal(status, 200, text);
  const read = (await total()) - before;
  assert.ok(read > 0);
  return read;
}

const audit = (site: Site): Json => JSON.parse(site.ok("verify", site.data, "--json")).at(-1);
const reverse = ({ server, staff }: Bank, effectId: string) => server.post(`${API}/reverse`, staff, { effectId, reason: "A mistake" });

test("a payment costs the same steps however many came before, and the sum stays right", async () => {
  const site = new Site().addDomain(BANK);
  // A scan of 300 rows would take over 4,000.
  site.env.LINEAGE_MAX_STEPS = "800";
  site.importLines("bank", [line("opened", "ann", "open"), ...many(300, (n) => line(`p${n}`, "ann", "pay", { account: "ann", amount: 1 }))]);
  const [ann, server] = [site.token("bank", "holder", "ann"), await site.serve()];
  const pay = async (amount: number) => (await server.post(`${API}/exec/pay`, ann, { params: { account: "ann", amount } })).json.status;
  assert.deepEqual([await pay(-301), await pay(-300), await pay(-1)], ["rejected", "confirmed", "rejected"]);
  site.ok("verify", site.data);
});

test("reversing a user's first decision and then erasing them is linear in their rows", async () => {
  const cost = async (rows: number) => {
    const it = await bank([line("note", "ann", "annotate", { account: "ann", note: "Hers" }), ...many(rows, (n) => line(`l${n}`, "ann", "pay", { account: "ann", amount: 1 }))]);
    const reversing = await bytesRead(it, () => reverse(it, "opened"));
    return [reversing, await bytesRead(it, () => it.server.post(`${API}/erase`, it.staff, { user: "ann", reason: "Case 1" }))];
  };
  // A record grows until it lists 100 contributors, so fewer rows would flatter the small case.
  const [few, more] = [await cost(200), await cost(600)];
  for (const step of [0, 1]) assert.ok(more[step] <= 4.5 * few[step], `${few} became ${more}`);
});

test("reversing a row's newest decisions costs the same however many came before", async () => {
  const cost = async (deposits: number) => {
    const it = await bank(many(deposits, (n) => line(`d${n}`, "ann", "deposit", { account: "ann", amount: 1 })));
    const costs = [await bytesRead(it, () => reverse(it, `d${deposits - 1}`)), await bytesRead(it, () => reverse(it, `d${deposits - 4}`))];
    assert.equal((await it.server.get(`${API}/world`, it.staff)).json.Account.ann.cash, deposits - 2);
    assert.equal(audit(it.site).verdict, "verified");
    return costs;
  };
  // The two differ by whole tiles, since a commit reads the last one however full it is.
  const [few, more] = [await cost(60), await cost(60 + 3 * 256)];
  for (const step of [0, 1]) assert.ok(more[step] <= 1.2 * few[step], `${few} became ${more}`);
});

test("a list for `a = me.id or b = me.id` reads only the reader's rows", async () => {
  const cost = async (others: number) => {
    const own = [line("from", "ann", "write", { to: "bob" }), line("to", "cy", "write", { to: "ann" })];
    const it = await bank([...own, ...many(others, (n) => line(`l${n}`, `u${n}`, "write", { to: "bob" }))]);
    const ann = it.site.token("bank", "holder", "ann");
    const listed = (await it.server.get(`${API}/decisions`, ann)).json.lineage.map((item: Json) => item.effectId);
    assert.deepEqual(listed, ["opened", "from", "to"]);
    assert.deepEqual(Object.keys((await it.server.get(`${API}/world`, ann)).json.Letter), ["from", "to"]);
    return bytesRead(it, () => it.server.get(`${API}/decisions?limit=20`, ann));
  };
  const [few, more] = [await cost(20), await cost(200)];
  assert.ok(more <= 1.2 * few, `${few} became ${more}`);
});

test("search, Home's list and the Person page read no more as other people's decisions grow", async () => {
  const cost = async (others: number) => {
    const crowd = many(others, (n) => [join(`u${n}`, `Kim${n} Lee`), apply(`a${n}`, `u${n}`)]).flat();
    const site = cards([join("anna", "Anna Keller", { id: "C-Anna" }), apply("own", "anna", { customer: "C-Anna" }), ...crowd]);
    const [server, costs] = [await site.serve(), [] as number[]];
    for (const staff of [site.token("cards", "support", "sam"), site.token("cards", "privacy", "pia")]) {
      const searches = ["keller", "lee", "anna", "c-anna", "nobody"].map((text) => () => server.post("/api/search", staff, { text }));
      const paths = ["/api/sealed/cards?order=newest&limit=20", "/api/people/anna", "/api/sealed/cards?person=anna&order=newest&limit=20"];
      for (const request of [...searches, ...paths.map((path) => () => server.get(path, staff))]) costs.push(await bytesRead({ site, server, staff }, request));
    }
    return costs;
  };
  // Each has 256 postings of "lee" or more, which is as many as one read takes.
  const [few, more] = [await cost(300), await cost(1500)];
  few.forEach((bytes, step) => assert.ok(more[step] <= 1.5 * bytes, `${few} became ${more}`));
});

// The audit replays each reversal from the rows' first records, and scans groups of up to 100.
test("on a random history, the store's totals and its short way back give what an audit does", () => {
  const below = seeded(Number(process.env.LINEAGE_SEED ?? 2));
  const users = ["ann", "bob", "cy"];
  const lines = users.map((user) => line(`open-${user}`, user, "open"));
  const payments: [string, string][] = [];
  for (let n = 0; n < 260; n++) {
    const [id, user, amount] = [`e${n}`, users[below(5) % 3], (below(900) - 200) / 100];
    const [payment, payer] = payments[below(payments.length)] ?? ["none", user];
    const kind = below(n < 120 ? 9 : 11);
    if (kind < 3) lines.push(line(id, user, "deposit", { account: user, amount }));
    else if (kind < 5) lines.push({ ...line(id, "sam", "move", { account: user, to: users[below(3)], amount: amount * 9 }), role: "staff" });
    else if (kind < 7) lines.push(line(id, user, "pay", { account: user, amount }));
    else if (kind === 7) lines.push(line(id, payer, "amend", { payment, amount }));
    else if (kind === 8) lines.push(line(id, payer, "cancel", { payment }));
    else lines.push(undo(id, `e${n - 1 - below(kind === 9 ? 6 : 40)}`) as Json);
    if (kind === 5 || kind === 6) payments.push([id, user]);
  }
  const site = new Site().addDomain(BANK).importLines("bank", lines);
  const report = audit(site);
  assert.equal(report.verdict, "verified");
  assert.ok(report.counts.reversals > 10);
  // A version with another sum, and an erasure, leave the stored totals as a rebuild makes them.
  site.addDomain(BANK.replace("sum(p.amount", "sum(p.amount * 2"));
  site.ok("erase", "--domain", "bank", "--user", "bob", "--reason", "Case 1");
  site.ok("verify", site.data);
});

test("a reviewer's own cases and the unclaimed ones cost the same, however many decisions there are", async (t) => {
  const costs = [];
  for (const count of [300, 3_000]) {
    const opened = await bank(many(count, (n) => line(`d${n}`, "ann", "deposit", { account: "ann", amount: 1 })));
    const { site, server, staff } = opened;
    const ann = site.token("bank", "holder", "ann");
    for (let n = 0; n < 10; n++) await server.post(`${API}/appeal`, ann, { effectId: `d${20 * n}`, statement: "Why?" });
    for (let n = 0; n < 4; n++) await server.post(`${API}/assign`, staff, { effectId: `d${20 * n}` });
    const list = (whose: string) => server.get(`${API}/reviews?assigned=${whose}`, staff);
    assert.deepEqual([(await list("me")).json.lineage.length, (await list("nobody")).json.lineage.length], [4, 6]);
    costs.push((await bytesRead(opened, () => list("me"))) + (await bytesRead(opened, () => list("nobody"))));
  }
  t.diagnostic(`bytes read: ${costs.join(", ")}`);
  assert.ok(costs[1] < 1.5 * costs[0], String(costs));
});
