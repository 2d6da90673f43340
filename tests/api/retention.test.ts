// Holds and retention: what an erasure must leave, and how it finishes by itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { applies, daysAgo, LENDER, Lender, opens } from "../harness/lender.ts";
import type { Json } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";

const ERASED = { erased: true };
const amount = async (lender: Lender, id: string): Promise<Json> => (await lender.item("audrey", id)).params.amount;
const isErased = async (lender: Lender, id: string): Promise<boolean> => (await amount(lender, id)).erased === true;

test("an erasure waits for a hold, spares what came since, and finishes on release", async () => {
  const lender = await new Lender().serve();
  await lender.mayNot("mia", "holds", { user: "ann", reason: "Case 7" }, 403, /may not erase/);
  await lender.mayNot("rita", "holds", { reason: "Case 7" }, 400, /give `user`/);
  const hold = await lender.does("rita", "holds", { user: "ann", reason: "Case 7" });
  assert.equal((await lender.does("rita", "holds", { user: "ann", reason: "Case 7" })).id, hold.id);
  for (const path of ["holds", `decisions?effectId=${hold.id}`, "/api/sealed/lender", "/api/sealed/lender?entity=Account&id=acc-ann"]) {
    assert.doesNotMatch((await lender.get("ann", path)).text, /Case 7|retention/);
  }

  const waits = [{ cause: "hold", id: hold.id, until: null, recordCount: 3 }];
  const size = await lender.server.size();
  assertCovers(await lender.does("rita", "erase", { user: "ann", reason: "Request 1", dryRun: true }), { partCount: 0, waits });
  assertCovers(await lender.does("rita", "erase", { effectId: "large", reason: "x", dryRun: true }), { partCount: 0 });
  assert.equal(await lender.server.size(), size);
  for (const _ of [1, 2]) assertCovers(await lender.does("rita", "erase", { user: "ann", reason: "Request 1" }), { partCount: 0, waits });
  assert.equal(await lender.server.size(), size + 1);
  assertCovers((await lender.get("audrey", "holds?user=ann")).json, { holds: [{ id: hold.id, by: "rita" }], waiting: [{ user: "ann", reason: "Request 1", waits }] });
  assert.deepEqual((await lender.get("rita", "holds?user=bob")).json, { holds: [], waiting: [] });
  assert.equal((await lender.does("rita", "erase", { user: "bob", reason: "Request 2" })).waits.length, 0);

  await lender.does("ann", "appeal", { effectId: "large", statement: "Said meanwhile" });
  const since = await lender.does("ann", "exec/apply", { params: { account: "acc-ann", amount: 42, score: 800 } });
  assert.ok((await lender.does("rita", "holds/release", { id: hold.id })).partCount > 0);
  assert.doesNotMatch(await lender.log(), /Ann Marked|Said meanwhile/);
  assert.deepEqual([await amount(lender, "large"), await amount(lender, since.effectId)], [ERASED, 42]);
  assert.deepEqual((await lender.get("rita", "holds")).json, { holds: [], waiting: [] });
  await lender.mayNot("rita", "holds/release", { id: hold.id }, 404, /no such hold/);
  lender.assertSound();
});

test("the verbs place a hold on a row, list it and release it", async () => {
  const lender = new Lender("", [opens("ann", "Ann Marked"), applies("granted", "ann", { amount: 1234, score: 700 })]);
  const { site } = lender;
  const { id } = JSON.parse(site.ok("hold", "add", "--domain", "lender", "--entity", "Loan", "--id", "granted", "--reason", "Case 8", "--json"));
  assert.match(site.ok("erase", "--domain", "lender", "--user", "ann", "--reason", "Request 3"), /Erased 2 values in 1 record[^]*1 record waits until the hold \S+ is released/);
  assert.match(site.ok("hold", "list"), /holds Loan granted since .*"Case 8"\nThe erasure of the user ann in lender has yet to finish/);
  await lender.serve();
  assert.equal(await amount(lender, "granted"), 1234);
  assert.match(site.ok("hold", "release", id, "--addr", lender.server.url, "--token", lender.token("rita")), /then took 3 values/);
  assert.match(site.ok("hold", "list"), /No hold is in force/);
  assert.deepEqual(await amount(lender, "granted"), ERASED);
  lender.assertSound();
});

test("keep and an open case make an erasure wait, and a review or a shorter term lets it finish", async () => {
  const story = [opens("ann", "Ann Marked", daysAgo(400)), applies("old", "ann", { amount: 1001, score: 700 }, daysAgo(300)), applies("referred", "ann", { amount: 1002 }, daysAgo(200)), applies("recent", "ann", { amount: 1003, score: 700 }, daysAgo(20))];
  const lender = await new Lender("retention: {keep: 30 days}", story).serve();
  const report = await lender.does("rita", "erase", { user: "ann", reason: "Request 4" });
  assertCovers(report.waits, [{ cause: "case", id: "referred" }, { cause: "keep", until: daysAgo(-10).slice(0, 10), recordCount: 1 }]);
  assert.deepEqual([await amount(lender, "old"), await amount(lender, "referred"), await amount(lender, "recent")], [ERASED, 1002, 1003]);
  lender.assertSound();

  await lender.does("rita", "message", { effectId: "referred", text: "Said meanwhile", attachments: [{ name: "a.txt", content: btoa("Sent meanwhile") }] });
  await lender.does("rita", "review", { effectId: "referred", outcome: "reject", reason: "Said at last" });
  await until(() => isErased(lender, "referred"));
  assert.doesNotMatch(await lender.log(), new RegExp(`Said meanwhile|Said at last|${btoa("Sent meanwhile")}`));
  assert.equal(await amount(lender, "recent"), 1003);
  lender.site.addDomain(`${LENDER}\nretention: {keep: 19 days}`);
  await until(() => isErased(lender, "recent"));
  assert.deepEqual((await lender.get("rita", "holds")).json.waiting, []);
  lender.assertSound();
});

test("what a kept decision counted stays with it, so that the decision still audits", async () => {
  const summing = LENDER.replace("check: amount <= 5000", "check: 'sum(l.amount for l in Loan where l.holder = me.id and l.amount > 0) + amount <= 5000'");
  const story = [opens("ann", "Ann Marked", daysAgo(400)), applies("old", "ann", { amount: 3001, score: 700 }, daysAgo(300)), applies("recent", "ann", { amount: 3002, score: 700 }, daysAgo(2))];
  const lender = await new Lender("retention: {keep: 30 days}", story, summing).serve();
  assertCovers((await lender.does("rita", "erase", { user: "ann", reason: "Request 5" })).waits, [{ cause: "keep", recordCount: 2 }]);
  assert.deepEqual([await amount(lender, "old"), (await lender.get("rita", "world")).json.Loan.old.amount], [ERASED, 3001]);
  lender.assertSound();
  lender.site.addDomain(summing);
  await until(() => isErased(lender, "recent"));
  assert.deepEqual((await lender.get("rita", "world")).json.Loan.old.amount, ERASED);
  lender.assertSound();
});

test("retention.erase runs unasked at start, by each intent's term, and not through a hold", async () => {
  const source = LENDER.replace("title: Open an account", "title: Open an account\n    retention: {erase: 10 years}");
  const loans = [["ann", "old", 400], ["ann", "young", 300], ["bob", "held", 500]] as const;
  const story = [opens("ann", "Ann Marked", daysAgo(900)), opens("bob", "Bob Marked", daysAgo(900)), ...loans.map(([user, id, age]) => applies(id, user, { amount: 1000, score: 700 }, daysAgo(age)))];
  const lender = new Lender("retention: {erase: 1 year}", story, source);
  const { id } = JSON.parse(lender.site.ok("hold", "add", "--domain", "lender", "--user", "bob", "--reason", "Case 9", "--json"));
  await lender.serve();
  await until(() => isErased(lender, "old"));
  assert.deepEqual([await amount(lender, "young"), await amount(lender, "held")], [1000, 1000]);
  assert.match(await lender.log(), /Ann Marked/);

  // A restart finds what was imported meanwhile, and logs nothing twice.
  await lender.server.stop();
  lender.site.importLines("lender", [applies("imported", "ann", { amount: 1000, score: 700 }, daysAgo(800))]);
  await lender.serve();
  await until(() => isErased(lender, "imported"));
  assertCovers((await lender.get("rita", "holds")).json.waiting, [{ user: null, waits: [{ cause: "hold", id }] }]);
  lender.site.ok("hold", "release", id);
  assert.deepEqual(await amount(lender, "held"), ERASED);
  lender.assertSound();
});

test("a domain file says when its terms or rights make no sense", () => {
  const { site } = new Lender("", [opens("ann", "Ann")]);
  const mistakes: [string, RegExp][] = [
    [`${LENDER}\nretention: {keep: 2 years, erase: 1 year}`, /`erase` comes before `keep`/],
    [`${LENDER}\nretention: {keep: ever}`, /not a length of time/],
    [LENDER.replace("partner:", "partner:\n    overturns: true"), /only a role that reviews/],
    ["domain: old\nretention: {keep: 1 year}", /edition 1 has no `retention`/],
  ];
  for (const [source, words] of mistakes) assert.match(site.run("domain", "check", site.write("wrong.yaml", source)).stderr, words);
});

test("an erasure that can block further reversals on a row says so first", async () => {
  const story = [opens("ann", "Ann"), ...["first", "second"].map((id) => applies(id, "ann", { amount: 10, score: 700 }))];
  const lender = await new Lender("", story).serve();
  const warnings = async (): Promise<string[]> => (await lender.does("rita", "erase", { effectId: "second", reason: "x", dryRun: true })).warnings;
  assert.deepEqual(await warnings(), []);
  await lender.does("rita", "reverse", { effectId: "first", reason: "A mistake" });
  assert.match((await warnings())[0], /block every further reversal on Account.acc-ann/);
});
