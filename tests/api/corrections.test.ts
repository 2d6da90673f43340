// What a correction is said to have done, in the case, the documents and the counts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { LENDER, Lender, STORY } from "../harness/lender.ts";
import type { Json } from "../harness/lineage.ts";

const corrections = (item: Json): string[] =>
  item.case.filter((event: Json) => event.kind === "corrected").map((event: Json) => [event.title, ...event.notes].join(" "));

test("a correction is a fact only once it is confirmed", async () => {
  const lender = await new Lender("secondReviewer: true").serve();
  const correct = (effectId: string, score: number) => lender.does("rita", "correct", { effectId, params: { score }, reason: "The report" });
  await lender.does("bob", "appeal", { effectId: "low", statement: "Not my score" });
  await correct("low", 650);
  assert.match(corrections(await lender.item("bob", "low"))[0], /only if a second reviewer confirms it.*650 was proposed, in place of 333/);
  await correct("low", 660);
  await lender.does("rolf", "review", { effectId: "low", outcome: "reject", reason: "No" });
  const [replaced, declined] = corrections(await lender.item("bob", "low"));
  assert.match(replaced, /was replaced.*650 was proposed/);
  assert.match(declined, /not accepted.*660 was proposed/);
  for (const [lang, words] of Object.entries({ en: /not accepted/, de: /nicht angenommen/, es: /No fue aceptada/, fr: /pas été acceptée/ })) {
    const { text } = await lender.get("bob", `decisions?effectId=low&format=html&profile=gdpr-22&lang=${lang}`);
    assert.match(text, words);
    assert.doesNotMatch(text, /reviewer corrected|berichtigt|corrigió|a corrigé/);
  }
  // His one appeal is spent.
  assert.doesNotMatch((await lender.get("audrey", "/api/people/bob/copy?format=html")).text, /Use the form/);
  assert.match((await lender.get("audrey", "/api/people/ann/copy?format=html")).text, /Use the form/);

  await correct("unscored", 690);
  const { correction } = (await lender.item("rolf", "unscored")).review;
  await lender.does("rolf", "review", { effectId: "unscored", outcome: "confirm", reason: "Yes", correction });
  assert.match(corrections(await lender.item("ann", "unscored"))[0], /^A reviewer corrected.*690\. It had been missing/);
});

test("an erasure takes a corrected value that is personal, and the case still tells one that is not", async () => {
  const lender = await new Lender("", STORY, LENDER.replaceAll("unit: EUR, personal: true", "unit: EUR")).serve();
  await lender.does("mia", "correct", { effectId: "low", params: { score: 654.321, amount: 4321 }, reason: "The report" });
  await lender.does("rita", "erase", { user: "bob", reason: "Request 1" });
  const item = await lender.item("audrey", "low");
  assert.match(corrections(item)[0], /Amount: €4,321\.00, in place of €6,666\.00.*Credit score: erased/);
  assert.doesNotMatch(JSON.stringify(item), /654\.32/);
});

test("a preview tells of a pass that adds the only row that the reviewer sees", async () => {
  const lender = await new Lender("", [{ ...STORY[4], params: { amount: 10, score: 333 } }], LENDER.replace("      account: Account\n", "").replace("account: account, ", "")).serve();
  const { review } = await lender.does("mia", "correct", { effectId: "low", params: { score: 700 }, reason: "The report", dryRun: true });
  assert.equal(review.decision.status, "confirmed");
});

test("requests are counted by their first decision, and as they stand", async () => {
  const lender = await new Lender().serve();
  const assertStanding = async (expected: Record<string, string[]>): Promise<void> => {
    const where = "row.intentId = 'apply'";
    const { counts, standing } = (await lender.get("audrey", `outcomes?${new URLSearchParams({ where })}`)).json;
    assert.deepEqual(counts, { confirmed: 0, rejected: 2, referred: 1, reversed: 0, noted: 0 });
    for (const [status, count] of Object.entries(standing)) {
      const { lineage } = (await lender.get("audrey", `decisions?${new URLSearchParams({ where: `${where} and row.standing = '${status}'` })}`)).json;
      assert.deepEqual(lineage.map((item: Json) => [item.effectId, item.now.status]), (expected[status] ?? []).map((id) => [id, status]));
      assert.equal(count, lineage.length, status);
    }
  };
  await assertStanding({ referred: ["unscored"], rejected: ["large", "low"] });
  const { review } = await lender.does("mia", "review", { effectId: "large", outcome: "confirm", reason: "Goodwill", overturn: true });
  await lender.does("rita", "review", { effectId: "unscored", outcome: "reject", reason: "No score" });
  await assertStanding({ confirmed: ["large"], rejected: ["unscored", "low"] });
  await lender.does("rita", "reverse", { effectId: review.decision.effectId, reason: "A slip" });
  await assertStanding({ reversed: ["large"], rejected: ["unscored", "low"] });
});
