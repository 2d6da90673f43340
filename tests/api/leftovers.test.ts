// On a random history in which every personal value is marked with whose it is, an erasure leaves none of that
// person's marks in any file or reply, and all of everyone else's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { seeded } from "../harness/random.ts";
import { tracesIn } from "../harness/traces.ts";

const POST = `
domain: post
entities:
  Customer: {owner: [userId], fields: {userId: text, name: {type: text, personal: true}}}
  Product: {fields: {seller: Customer}}
  Order: {fields: {customer: Customer, product: Product, address: {type: text, personal: true}}}
  Parcel: {fields: {order: Order, label: text, phone: {type: text, personal: true}}}
  Scan: {fields: {parcel: Parcel, signature: {type: text, personal: true}}}
roles:
  customer:
    can: [order]
    sees: {Customer: {rows: own, fields: all}, Product: {rows: all, fields: all}, Order: {rows: row.customer.userId = me.id, fields: all}}
  clerk: {can: [register, stock, order, ship, set_phone, scan], audits: true, records: true, reverses: true}
  officer: {audits: true, reviews: true, erases: true}
intents:
  register: {params: {who: text, name: text}, effects: [{add: Customer, id: who, set: {userId: who, name: name}}]}
  stock: {params: {seller: Customer}, effects: [{add: Product, set: {seller: seller}}]}
  order:
    params: {customer: Customer, product: Product, address: text, weight: number}
    conditions:
      - {name: light, check: weight < 8, waivable: true}
      - {name: new_address, check: "not exists(o for o in Order where o.customer = customer and o.address = address)"}
      - {name: known, check: "customer.name != 'nobody'", secret: true, reason: No.}
    effects: [{add: Order, set: {customer: customer, product: product, address: address}}]
  ship:
    params: {order: Order}
    effects: [{add: Parcel, set: {order: order, label: "concat(order.customer.name, ', ', order.address)"}}]
  set_phone: {params: {parcel: Parcel, phone: text}, effects: [{replace: parcel.phone, with: phone}]}
  scan:
    params: {parcel: Parcel, signature: text, weight: number}
    conditions: [{name: light, check: weight < 8}]
    effects: [{add: Scan, set: {parcel: parcel, signature: signature}}]
`;
const API = "/api/agent/post";
const PEOPLE = ["ann", "bob", "cy"];
const MARK = /mark-[a-z]+-\d+-(reversal)?/;

/** Makes `count` random requests, each about one person. */
async function live(site: Site, server: Server, seed: number, count: number, marksSource: boolean): Promise<void> {
  const below = seeded(seed);
  const [clerk, officer] = [site.token("post", "clerk", "kim"), site.token("post", "officer", "olu")];
  const send = async (path: string, token: string, body: Json): Promise<Json> => {
    const answer = await server.post(`${API}/${path}`, token, body);
    // A review or an appeal may be out of turn.
    assert.ok(answer.json.effectId || answer.status === 200 || (answer.status >= 400 && answer.status < 500 && /appeal|review/.test(path)), answer.text);
    return answer.json;
  };
  let marks = 0;
  const people = PEOPLE.map((id) => ({
    id,
    token: site.token("post", "customer", id),
    mark: () => `mark-${id}-${marks++}-`,
    made: { order: [], ship: [], any: [], refused: [] } as Record<string, string[]>,
  }));
  for (const { id, mark } of people) await send("exec/register", clerk, { params: { who: id, name: mark() } });
  const product = (await send("exec/stock", clerk, { params: { seller: "bob" } })).effectId;
  for (let n = 0; n < count; n++) {
    const { id, token, mark, made } = people[below(people.length)];
    const one = (kind: string): string | undefined => made[kind][below(made[kind].length)];
    const propose = async (intent: string, params: Json, more: Json = {}) => {
      // The officer may propose nothing, and a customer only an order.
      const { effectId, status } = await send(`exec/${intent}`, [clerk, clerk, clerk, token, officer][below(5)], { params, ...more });
      made.any.push(effectId);
      made[status === "confirmed" ? intent : "refused"]?.push(effectId);
    };
    const order = { customer: id, product: below(5) ? product : "mistyped", address: mark(), weight: below(10) };
    const [parcel, earlier, refused] = [one("ship"), one("any"), one("refused")];
    const kind = below(12);
    if (kind === 0) await propose("register", { who: id, name: mark() });
    else if (kind === 1 && refused) await send("exec/order", clerk, { params: order, parent: refused });
    else if (kind < 4 && one("order")) await propose("ship", { order: one("order") });
    else if (kind === 4 && parcel) await propose("set_phone", { parcel, phone: mark() });
    else if (kind === 5 && parcel) await propose("scan", { parcel, signature: mark(), weight: below(12) });
    else if (kind === 6 && earlier) await send("reverse", clerk, { effectId: earlier, reason: `${mark()}reversal` });
    else if (kind === 7 && refused) {
      await send("appeal", token, { effectId: refused, statement: mark() });
      await send("review", officer, { effectId: refused, outcome: below(2) ? "confirm" : "reject", reason: mark() });
    } else if (kind === 8) {
      const source = marksSource ? { model: mark(), ruleVersion: mark() } : {};
      const subject = { entity: "Customer", id, set: { name: mark() } };
      await send("record", clerk, { intent: "screen", status: "confirmed", subject, params: { note: mark() }, reasons: [{ text: mark() }], ...source });
    } else await propose("order", order);
  }
}

/** The marks in every reply that an auditor can get. */
async function marksInReplies(server: Server, token: string): Promise<string[]> {
  const lists = ["json", "html", "csv"].map((format) => `${API}/decisions?limit=500&format=${format}`);
  const found = new Set<string>();
  for (const path of [...lists, `${API}/world`, `${API}/reviews`, "/api/sealed/post?limit=500", "/api/sealed/post/range"]) {
    const { status, bytes } = await server.get(path, token);
    assert.equal(status, 200, path);
    for (const mark of bytes.toString("latin1").match(new RegExp(MARK, "g")) ?? []) found.add(mark);
  }
  return [...found].toSorted();
}

for (const edition of [1, 2]) {
  test(`in edition ${edition}, an erasure takes every mark of one person and no other`, async () => {
    const site = new Site().addDomain(edition === 1 ? POST : `edition: 2${POST}`);
    const [server, officer] = [await site.serve(), site.token("post", "officer", "olu")];
    await live(site, server, Number(process.env.LINEAGE_SEED ?? edition), 110, edition === 2);
    let left = await marksInReplies(server, officer);
    // Bob sells the product that all the others order.
    for (const user of ["bob", "ann", "cy"]) {
      const theirs = (mark: string) => mark.startsWith(`mark-${user}-`);
      assert.ok(left.filter(theirs).length > 15);
      assert.equal((await server.post(`${API}/erase`, officer, { user, reason: "Case 1" })).status, 200);
      left = left.filter((mark) => !theirs(mark));
      const found = await marksInReplies(server, officer);
      // The reason for a reversal may be about any of the rows that it joins, the product included.
      left = left.filter((mark) => found.includes(mark) || !(user === "bob" && mark.endsWith("reversal")));
      assert.deepEqual(found, left);
      assert.deepEqual(tracesIn(site.data, MARK).filter(theirs), []);
      site.ok("verify", site.data);
    }
  });
}
