// Webhooks, delivered to receivers on loopback. The guard's ranges are tested beside it, with no socket.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, type Server, Site } from "../harness/lineage.ts";
import { Receiver } from "../harness/receiver.ts";
import { until } from "../harness/wait.ts";

const A = "/api/agent/shop";
const [OWNER, ORDER] = ["anna@customer.example", "DE89370400440532013000"];

/** A domain from `init`, with a webhook that hears of it. */
class Shop {
  readonly site = new Site();
  readonly tokens: Json = JSON.parse(this.site.ok("init", "shop", "--json")).tokens;
  readonly admin = this.site.ok("token", "new", "--admin");

  serve(): Promise<Server> {
    return this.site.serve("--private-webhooks");
  }

  async hook(...events: string[]): Promise<[Receiver, string]> {
    const receiver = await Receiver.start();
    const added = JSON.parse(this.site.ok("webhook", "add", receiver.url, "--domain", "shop", "--json", ...events.flatMap((event) => ["--event", event])));
    receiver.secret = added.secret;
    return [receiver, added.id];
  }

  async record(server: Server, more: Json = {}): Promise<Json> {
    const body = { intent: "refund", status: "rejected", subject: { entity: "Order", id: ORDER, owner: OWNER }, params: { name: "Anna Keller" }, ...more };
    const { status, json, text } = await server.post(`${A}/record`, this.tokens.app, body);
    assert.equal(status, 200, text);
    return json;
  }

  state(): Json {
    return JSON.parse(this.site.ok("webhook", "list", "--json"))[0];
  }
}

const entries = (events: Json[]): number[] => events.map(({ data }) => data.entry);

test("each step of a case is heard in order, with only the ids that Lineage made", async () => {
  const shop = new Shop();
  const [[all], [appeals]] = [await shop.hook(), await shop.hook("appeal.logged")];
  const server = await shop.serve();
  shop.site.tell("deals");
  const decision = await shop.record(server, { id: "key-of-anna" });
  const { effectId } = decision;
  const link = (await server.post(`${A}/links`, shop.tokens.app, { role: "owner", user: OWNER })).json.token;
  const appeal = (await server.post(`${A}/appeal`, link, { effectId, statement: "I am Anna Keller." })).json;
  await server.post(`${A}/review`, shop.tokens.reviewer, { effectId, outcome: "reject", reason: "No, Anna." });
  await server.post(`${A}/erase`, shop.tokens.reviewer, { user: OWNER, reason: "Anna asked." });
  const table = shop.site.write("in.jsonl", JSON.stringify({ id: "anna-1", at: new Date(), user: OWNER, role: "customer", intent: "ask", params: {} }));
  shop.site.addDomain("domain: shop\nedition: 2\nopen: true\nroles: {customer: {can: [ask]}}\nintents: {ask: {}}").ok("import", "proposals", table, "--domain", "shop");

  const events = await all.heard(5);
  assert.deepEqual(events.map(({ type }) => type), ["decision.logged", "appeal.logged", "review.logged", "erasure.logged", "decision.logged"]);
  const ids = (item: Json) => ({ entry: item.entryIndex, record: item.record, effectId: item.effectId });
  assert.deepEqual(events[0].data, { domain: "shop", ...ids(decision) });
  assert.deepEqual(events[1].data, { domain: "shop", ...ids(appeal), decision: ids(decision) });
  assert.equal(events[4].data.effectId, null);
  assert.doesNotMatch(JSON.stringify(all.attempts), new RegExp(`anna|${ORDER}`, "i"));
  assert.deepEqual(await appeals.heard(1), [events[1]]);
  await server.stop();
});

test("a case that is soon due, or overdue, is heard of once", async () => {
  const shop = new Shop();
  const [receiver] = await shop.hook("case.due_soon", "case.overdue");
  let server = await shop.serve();
  const referred = (daysAgo: number) => shop.record(server, { status: "referred", at: new Date(Date.now() - daysAgo * 86_400_000) });
  // A month has 28 to 31 days, so the second is due within three days, whatever today is.
  const cases = [await referred(0), await referred(28), await referred(40)];
  const events = await receiver.heard(2);
  const heard = events.map(({ type, data }) => [type, data.decision.effectId, data.due]).sort();
  const due = async ({ effectId }: Json) => (await server.get(`${A}/decisions?effectId=${effectId}`, shop.tokens.reviewer)).json.lineage[0].review.due;
  assert.deepEqual(heard, [["case.due_soon", cases[1].effectId, await due(cases[1])], ["case.overdue", cases[2].effectId, await due(cases[2])]]);
  await server.stop();
  server = await shop.serve();
  const later = await referred(50);
  assert.deepEqual(entries((await receiver.heard(3)).slice(2)), [later.entryIndex]);
  await server.stop();
});

test("a receiver that fails is asked ever less often, across a crash, and then misses nothing", async () => {
  const shop = new Shop();
  const [[receiver], [healthy]] = [await shop.hook(), await shop.hook()];
  const failures = [500, 302, 410];
  receiver.answer = () => failures.shift() ?? 200;
  let server = await shop.serve();
  const logged = [await shop.record(server), await shop.record(server)];
  await healthy.heard(2);
  const state = async () => (await server.get("/api/webhooks", shop.admin)).json.webhooks.find(({ url }: Json) => url === receiver.url);
  assert.equal((await until(async () => (await state()).failures === 2 && state()) as Json).lastError, "the receiver answered 302");
  await server.stop("SIGKILL");
  server = await shop.serve();
  logged.push(await shop.record(server));

  assert.deepEqual(entries(await receiver.heard(3)), logged.map(({ entryIndex }) => entryIndex));
  const first = receiver.attempts.slice(0, 4);
  assert.equal(new Set(first.map(({ id, body }) => id + body)).size, 1);
  for (const [at, least] of [1000, 2000, 4000].entries()) assert.ok(first[at + 1].at - first[at].at >= least, `wait ${at + 1}`);
  await until(async () => (await state()).failures === 0);
  await server.stop();
});

test("two servers deliver each event once, one at a time and in order, while one of them stops", async () => {
  const shop = new Shop();
  const [receiver] = await shop.hook();
  let [underWay, most] = [0, 0];
  receiver.answer = async () => {
    most = Math.max(most, ++underWay);
    await sleep(20);
    underWay--;
    return 204;
  };
  const servers = [await shop.serve(), await shop.serve()];
  const logged: number[] = [];
  for (let at = 0; at < 40; at++) {
    logged.push((await shop.record(servers[at % servers.length])).entryIndex);
    if (at === 19) await receiver.heard(5).then(() => servers.shift()!.stop());
  }
  assert.deepEqual([entries(await receiver.heard(40)), most], [logged, 1]);
  await servers[0].stop();
});

test("an admin moves a webhook, changes its secret and removes it", async () => {
  const shop = new Shop();
  const server = await shop.serve();
  const [old, moved] = [await Receiver.start(), await Receiver.start()];
  await shop.record(server);
  const { id, secret } = (await server.post("/api/webhooks", shop.admin, { domain: "shop", url: old.url })).json;
  // The first receiver has another secret, and so refuses.
  old.secret = `whsec_${btoa("another secret, of 24 bytes")}`;
  const { entryIndex } = await shop.record(server);
  await until(() => shop.state().lastError === "the receiver answered 401");
  assert.ok(!(await server.get("/api/webhooks", shop.admin)).text.includes(secret));

  moved.secret = (await server.post(`/api/webhooks/${id}`, shop.admin, { url: moved.url, newSecret: true })).json.secret;
  assert.notEqual(moved.secret, secret);
  assert.deepEqual(entries(await moved.heard(1)), [entryIndex]);
  assert.match((await server.post("/api/webhooks", shop.admin, { domain: "shop", url: old.url, events: ["apeal.logged"] })).text, /did you mean `appeal.logged`/);
  assert.match((await server.post("/api/webhooks", shop.admin, { domain: "shop", url: "hooks" })).text, /must be a URL/);
  await server.post(`/api/webhooks/${id}/remove`, shop.admin, {});
  assert.equal(shop.site.ok("webhook", "list"), "");
  await server.stop();
});

test("without --private-webhooks nothing goes to this machine, by its address or its name", async () => {
  const shop = new Shop();
  const [receiver, id] = await shop.hook();
  const server = await shop.site.serve();
  assert.match((await server.post("/api/webhooks", shop.admin, { domain: "shop", url: receiver.url })).text, /--private-webhooks/);
  shop.site.ok("webhook", "change", id, "--url", receiver.url.replace("127.0.0.1", "localhost"));
  await shop.record(server);
  assert.match(await until(() => shop.state().lastError), /the address is private/);
  assert.deepEqual(receiver.attempts, []);
  await server.stop();
});
