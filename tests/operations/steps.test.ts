// The budget of steps: past it a request is refused by name, and what was logged still replays.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Answer, type Server, Site } from "../harness/lineage.ts";

const STOCK = `
domain: stock
entities:
  Item: {fields: {sku: {type: text, personal: true}}}
roles:
  keeper: {can: [add, audit_stock], audits: true, reverses: true}
  visitor:
    sees: {Item: {rows: "count(a for a in Item where count(b for b in Item where b.sku = a.sku) > 1) = 0", fields: all}}
intents:
  add: {params: {sku: text}, effects: [{add: Item, set: {sku: sku}}]}
  audit_stock:
    conditions:
      - {name: some, check: "exists(a for a in Item)"}
      - {name: no_twins, check: "count(a for a in Item where count(b for b in Item where b.sku = a.sku) > 1) = 0"}
`;
const API = "/api/agent/stock";
const KIM = { at: "2026-04-14T09:00:00Z", user: "kim", role: "keeper" };
const line = (id: string, intent: string, params: object) => ({ id, ...KIM, intent, params });
const items = (count: number) => Array.from({ length: count }, (_, n) => line(`i${n}`, "add", { sku: `sku${n}` }));

function assertPastLimit(answer: Answer, message: RegExp): void {
  assert.equal(answer.status, 422, answer.text);
  assert.equal(answer.json.error.class, "TooMuchWork");
  assert.match(answer.json.error.message, message);
}

let site: Site, strict: Server, keeper: string;
before(async () => {
  site = new Site().addDomain(STOCK).importLines("stock", [...items(60), line("counted", "audit_stock", {})]);
  keeper = site.token("stock", "keeper", "kim");
  strict = await site.serve("--max-steps", "100");
});

test("by default, a rule that compares every row with every other is refused by name, and nothing is logged", async () => {
  const large = new Site().addDomain(STOCK).importLines("stock", items(500));
  const token = large.token("stock", "keeper", "kim");
  const server = await large.serve();
  const size = await server.size();
  const answer = await server.post(`${API}/exec/audit_stock`, token, { params: {} });
  assertPastLimit(answer, /^the rule `no_twins` of `audit_stock` needs more than 2000000 steps.*--max-steps/);
  assert.equal(await server.size(), size);
  assert.equal((await server.post(`${API}/exec/add`, token, { params: { sku: "more" } })).status, 200);
});

test("a limit is a fact about the request: the same count passes or fails on every run", () => {
  const small = new Site().addDomain(STOCK).importLines("stock", items(3));
  const file = small.write("one.jsonl", JSON.stringify(line("once", "audit_stock", {})));
  const run = (steps: number) => small.run("import", "proposals", file, "--domain", "stock", "--max-steps", `${steps}`);
  // `some` scans 3 rows: 80. `no_twins` does too, and for each row a comparison (3), a key (1) and a scan with 3 tests (89).
  // Judging reads the two sealed totals: 4.
  const needed = 80 + (80 + 3 * (3 + 1 + 89)) + 4;
  const refused = run(needed - 1);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr + refused.stdout, /`no_twins`.* 442 steps/);
  assert.equal(run(needed).status, 0);
});

test("reversals, what-ifs, filters and `rows` rules are bounded too", async () => {
  const size = await strict.size();
  const reversal = await strict.post(`${API}/reverse`, keeper, { effectId: "i0", reason: "Miscounted" });
  assertPastLimit(reversal, /`no_twins`.* 5000 steps/);
  assertPastLimit(await strict.get(`${API}/decisions?withoutEffect=i0&mode=replay`, keeper), /`no_twins`.* 5000 steps/);
  const filter = encodeURIComponent(`row.intent in [${Array(100).fill("'x'")}]`);
  assertPastLimit(await strict.get(`${API}/decisions?where=${filter}`, keeper), /^`where`.* 5000 steps/);
  const visitor = site.token("stock", "visitor", "vic");
  assertPastLimit(await strict.get(`${API}/decisions`, visitor), /the `rows` rule of `visitor` for Item.* 5000 steps/);
  assert.equal(await strict.size(), size);
});

test("a record that is past today's limit is still shown, repeated, audited and rebuilt", async () => {
  const page = await strict.get(`${API}/decisions?effectId=counted`, keeper);
  assert.equal(page.json.lineage[0].status, "confirmed");
  site.importLines("stock", [{ id: "undo", ...KIM, reverse: "i0", reason: "Miscounted" }]);
  site.env.LINEAGE_MAX_STEPS = "1";
  // Sent again, it gets its first answer.
  site.importLines("stock", [line("counted", "audit_stock", {})]);
  site.ok("rebuild");
  site.ok("verify", site.data);
});
