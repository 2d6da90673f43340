import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Lender } from "../harness/lender.ts";
import { type Json, ROOT, readProject, Site } from "../harness/lineage.ts";
import type { Fold } from "./fold.ts";
import type { Value } from "./reader.ts";
import { fetchBundles, verify } from "./verify.ts";

function digits(mantissa: number | bigint, scale: number): string {
  const all = String(mantissa).replace("-", "").padStart(scale + 1, "0");
  return `${mantissa < 0 ? "-" : ""}${scale === 0 ? all : `${all.slice(0, -scale)}.${all.slice(-scale)}`}`;
}

function spelled(value: Value): Json {
  if (Array.isArray(value)) return value.map(spelled);
  return value && typeof value === "object" && "scale" in value ? { number: digits(value.mantissa, value.scale) } : value;
}

function mapped<T>(map: Map<string, T> | null, change: (value: T) => Json): Json {
  return Object.fromEntries([...(map ?? [])].map(([name, value]) => [name, change(value)]));
}

function rowsOf({ rows }: Fold): Json {
  return mapped(rows, (table) => mapped(table, ({ life, last, owner, fields }) => ({ life, last, owner, fields: mapped(fields, spelled) })));
}

for (const file of readdirSync(join(ROOT, "tests/vectors")).filter((name) => name.endsWith(".json"))) {
  const { about, key, domain, bundles, expect, state } = JSON.parse(readProject(`tests/vectors/${file}`));
  test(`${file}: ${about}`, async () => {
    const outcome: Json = await verify(key, domain, bundles.map((text: string) => Buffer.from(text, "base64")));
    const { verdict, claim, entry } = outcome;
    assert.deepEqual(verdict === "failed" ? { verdict, claim, entry } : { verdict }, expect);
    if (verdict !== "verified") return;
    assert.deepEqual(rowsOf(outcome.state), state.rows);
    for (const [effectId, stands] of Object.entries(state.stands)) assert.equal(outcome.state.standing.has(effectId), stands, effectId);
  });
}

test("both stories, from a server, fold to the state that it holds", async () => {
  const site = new Site().tell("deals", "invest");
  const server = await site.serve();
  const plain = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(plain);
    if (value?.seconds !== undefined) return new Date(value.seconds * 1000).toISOString().replace(".000", "");
    return value?.scale === undefined ? value : Number(digits(value.mantissa, value.scale));
  };
  const set = (row: Json): Json => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  for (const domain of ["deals", "invest"]) {
    const outcome = await verify(site.key(), domain, fetchBundles(server.url, domain, site.token(domain, "auditor", "aud")));
    assert.equal(outcome.verdict, "verified");
    for (const [entity, rows] of Object.entries<Json>(JSON.parse(site.ok("state", "--domain", domain)))) {
      const live: Json[] = [...(outcome.state.rows.get(entity) ?? [])].filter(([, row]) => row.life === "live");
      const ours = live.map(([id, row]) => [id, set({ id, ...mapped(row.fields, plain) })]);
      assert.deepEqual(Object.fromEntries(ours), mapped(new Map(Object.entries(rows)), set));
    }
  }
  await server.stop();
});

test("the records of a case and of a hold are proved, and change no row", async () => {
  const lender = await new Lender().serve();
  await lender.does("rita", "assign", { effectId: "unscored" });
  await lender.does("ann", "message", { effectId: "unscored", text: "Here", attachments: [{ name: "a.txt", content: "YWJj" }] });
  const { review } = await lender.does("rita", "correct", { effectId: "unscored", params: { score: 700 }, reason: "Why" });
  const hold = await lender.does("rita", "holds", { user: "ann", reason: "Case 7" });
  await lender.does("rita", "erase", { user: "ann", reason: "Request 1" });
  await lender.does("rita", "holds/release", { id: hold.id });
  // A revision is made at most once a second.
  await sleep(1_000);
  const outcome = await verify(lender.site.key(), "lender", fetchBundles(lender.server.url, "lender", lender.token("audrey"), "index=1"));
  assert.equal(outcome.verdict, "verified");
  assert.ok(outcome.revisions, "their cells were derived too");
  assert.deepEqual([...outcome.state.rows.get("Loan")!.keys()], [review.decision.effectId]);
  await lender.server.stop();
});
