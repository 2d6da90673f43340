// How a matter stands now: JSON, HTML and PDF agree after each turn of a case, and a link outlasts it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, readProject, ROOT, Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";

const A = "/api/agent/deals";
const DAY = 86_400_000;
const site = new Site().addDomain(readProject("public/demo/deals.yaml").replace("\nroles:\n", "\nroles:\n  shop: {actsFor: [customer]}\n"));
site.ok("import", "proposals", `${ROOT}/public/demo/deals.proposals.jsonl`, "--domain", "deals");
const [shop, sam, sue] = [site.token("deals", "shop", "backend"), site.token("deals", "support", "sam"), site.token("deals", "support", "sue")];
const server = await site.serve();

const link = async (more: Json) => (await server.post(`${A}/links`, shop, { role: "customer", user: "user_x", ...more })).json;
const item = async (id: string, token: string) => (await server.get(`${A}/decisions?effectId=${id}`, token)).json.lineage[0];

/** The words of a decision's HTML and PDF. */
async function documents(id: string, token: string, profile = "&profile=gdpr-22"): Promise<string[]> {
  const [html, pdf] = await Promise.all(["html", "pdf"].map((format) => server.get(`${A}/decisions?effectId=${id}&format=${format}${profile}`, token)));
  return [html.text.replace(/<style>.*<\/style>|<[^>]*>/gs, " "), pdftotext(pdf.bytes, "-raw")].map((text) => text.replace(/\s+/g, " "));
}

async function assertStands(token: string, state: string, has: RegExp, lacks: RegExp): Promise<void> {
  const { now } = await item("e29", token);
  assert.equal(now.state, state);
  for (const text of [...(await documents("e29", token)), ...(await documents("e29", token, ""))]) {
    assert.ok(text.includes(`refund: ${now.word}`) && text.includes(now.line), text);
  }
  for (const text of await documents("e29", token)) {
    assert.match(text, has);
    assert.doesNotMatch(text, lacks);
  }
}

test("a link's documents follow an appeal, its overturn, and the reversal of that", async () => {
  const { token } = await link({ effectId: "e29" });
  await assertStands(token, "asDecided", /Nothing was changed.*Use the form/, /What happened/);
  await server.post(`${A}/appeal`, token, { effectId: "e29", statement: "I was in hospital" });
  await assertStands(token, "underReview", /You asked for a review. .{1,3}I was in hospital/, /Use the form/);
  const { effectId } = (await server.post(`${A}/review`, sam, { effectId: "e29", outcome: "confirm", reason: "Fair enough" })).json.review.decision;
  await assertStands(token, "overturned", /in hospital.*Fair enough.*Consequences.*€50\.00/, /Nothing was changed|Use the form|: Refused/);
  assert.match((await documents("e29", token, "&profile=adverse-action"))[0], /No decision matches/);
  assert.equal((await server.post(`${A}/reverse`, sue, { effectId, reason: "Paid twice" })).status, 200);
  await assertStands(token, "reversed", /was reversed. .{1,3}Paid twice.*later undone/, /now confirmed|Consequences/);
  assert.deepEqual((await item("e29", token)).case.map((event: Json) => event.kind), ["decided", "appealed", "reviewed", "decidedAgain", "reversed"]);
});

test("a referral that a reviewer refuses gets a statement of reasons", async () => {
  await server.post(`${A}/review`, sam, { effectId: "e17", outcome: "reject", reason: "The checkout works" });
  for (const text of await documents("e17", (await link({ effectId: "e17" })).token, "&profile=adverse-action")) {
    assert.match(text, /reviewed this request and refused it.*The checkout works/);
  }
});

test("the owner of a recorded referral reads the reviewer's reason, and other readers do not", async () => {
  const all = '{"*": {rows: all, fields: all}}';
  site.addDomain(`{domain: loans, open: true, roles: {app: {records: true}, clerk: {reviews: true, sees: ${all}},
    owner: {sees: {"*": {rows: own, fields: all}}}, partner: {sees: ${all}}}}`);
  const body = { intent: "loan", status: "referred", subject: { entity: "Loan", id: "1", owner: "ann" } };
  const { effectId } = (await server.post("/api/agent/loans/record", site.token("loans", "app", "app"), body)).json;
  await server.post("/api/agent/loans/review", site.token("loans", "clerk", "cleo"), { effectId, outcome: "confirm", reason: "Payslips seen" });
  const read = async (role: string, user: string) => (await server.get(`/api/agent/loans/decisions?effectId=${effectId}`, site.token("loans", role, user))).json.lineage[0];
  const own = await read("owner", "ann");
  assert.deepEqual([own.review.reason, own.now.state, own.now.mayAppeal], ["Payslips seen", "foundFor", false]);
  assert.deepEqual((await read("partner", "pat")).review.reason, { withheld: true });
});

/** Moves the stored end of every link, as if it had been made earlier. */
function endLinksAt(time: number): void {
  const terms = site.env.LINEAGE_DATABASE ? "convert_from(terms, 'UTF8')" : "CAST(terms AS TEXT)";
  for (const stored of site.sql(`SELECT ${terms} FROM tokens`).split("\n").map((line) => JSON.parse(line)).filter((one) => one.link)) {
    const moved = Buffer.from(JSON.stringify({ ...stored, expires: new Date(time) })).toString("hex");
    site.sql(`UPDATE tokens SET terms = x'${moved}' WHERE digest = x'${stored.digest.replace("sha256:", "")}'`);
  }
}

test("a default link outlasts its open case, and one of a given length does not", async () => {
  const scopes = [{ effectId: "e19" }, { entity: "Deal", id: "deal_42" }, {}];
  const lasting = await Promise.all(scopes.map(link));
  const [fixed, caseless] = [await link({ effectId: "e19", expiresIn: 600 }), await link({ effectId: "e16" })];
  const { review } = (await server.post(`${A}/appeal`, lasting[0].token, { effectId: "e19", statement: "Please" })).json;
  const endOf = async ({ token }: Json) => Date.parse((await server.get("/api/session", token)).json.reader.expires);
  for (const one of lasting) assert.ok((await endOf(one)) >= Date.parse(review.due) + 30 * DAY);
  assert.ok(Date.parse((await link({ effectId: "e19" })).expiresAt) > Date.parse(review.due));
  assert.equal(await endOf(fixed), Date.parse(fixed.expiresAt));

  endLinksAt(Date.now());
  const statuses = (links: Json[]) => Promise.all(links.map(async ({ token }) => (await server.get("/api/session", token)).status));
  assert.deepEqual(await statuses([...lasting, fixed, caseless]), [200, 200, 200, 401, 401]);
  await server.post(`${A}/review`, sam, { effectId: "e19", outcome: "reject", reason: "No" });
  assert.ok(Math.abs((await endOf(lasting[0])) - Date.now() - 30 * DAY) < DAY / 24);

  endLinksAt(Date.now() - 5 * DAY);
  await server.post(`${A}/appeal`, sue, { effectId: "e16", statement: "She rang" });
  assert.deepEqual(await statuses([caseless]), [401], "a later case revives no link");
});
