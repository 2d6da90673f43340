// Checks made outside the log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, Site } from "../harness/lineage.ts";
import { liar } from "../harness/net.ts";
import { hash, object } from "./commits.ts";
import { Log, outline, run, why } from "./setup.ts";

const finding = (ref: string, result = "confirmed"): Json => ({ ref, source: "the git history", finding: "a036062 is there", result });

test("an answer is UNVERIFIED until it is confirmed, and a contradiction stays in view", async () => {
  const log = await Log.start();
  const { site, server, admin } = log;
  const evidence = object("evidence", { excerpt: "a commit" });
  const commit = log.chain.incident("one", [evidence]);
  await log.commit(commit);
  const record = commit.entry.transitionRef;
  const outside = async (): Promise<string> => (await why(server.url, "one")).walk.outside;
  assert.equal(await outside(), "unverified");
  assert.equal((await server.post("/v1/confirmations", admin, finding(evidence.hash))).json.entryIndex, 1);
  assert.equal(await outside(), "unverified");

  const words = ["--source", "the binary", "--finding", "it has the flag", "--result"];
  assert.equal(site.ok("confirm", record, ...words, "confirmed", "--addr", server.url, "--token", admin), "Logged as entry 2.");
  assert.equal(await outside(), "confirmed");
  const { stdout } = await run(["--addr", server.url, "why", "one"]);
  assert.match(stdout, /CONFIRMED[^]*An admin checked the record against the binary, and confirmed it in entry 2: it has the flag/);

  site.ok("confirm", "--ref", evidence.hash, ...words, "contradicted");
  await Promise.all(Array.from({ length: 105 }, () => server.post("/v1/confirmations", admin, finding(record))));
  const { walk } = await why(server.url, "one");
  assert.deepEqual([walk.outside, walk.verdict, walk.confirmations.length], ["contradicted", "verified", 108]);
  assert.deepEqual([walk.confirmations[2].by, walk.confirmations[2].about], ["operator", "evidence"]);
});

test("a confirmation that was altered or never logged fails", async () => {
  const log = await Log.start();
  const commit = log.chain.incident("one", []);
  await log.commit(commit);
  await log.server.post("/v1/confirmations", log.admin, finding(commit.entry.transitionRef, "contradicted"));
  const reworded = (parts: string): string => btoa(atob(parts).replace("git history", "git mystery"));
  for (const change of [(sent: Json) => ({ parts: reworded(sent.parts) }), () => ({ entry: 0 })]) {
    const url = await liar(log.server, ({ pathname }, body) => {
      if (!pathname.endsWith("/confirmations")) return undefined;
      return { items: JSON.parse(`${body}`).items.map((sent: Json) => ({ ...sent, ...change(sent) })) };
    });
    const { status, walk } = await why(url, "one");
    assert.deepEqual([status, walk.confirmations, outline(walk).endsWith("confirmation!")], [3, [], true]);
  }
});

test("a decision is confirmed by its domain's auditor, and only auditors read the finding", async () => {
  const site = new Site().tell("deals", "invest");
  const { server } = await Log.start(["--open-reads"], site);
  const [auditor, foreign] = ["deals", "invest"].map((domain) => site.token(domain, "auditor", "ann"));
  const { record, proposer } = (await server.get("/api/document/deals/decisions?effectId=e19", auditor)).json.lineage[0];
  const customer = site.token("deals", "customer", proposer.id);
  const status = async (token: string | undefined, body: Json): Promise<number> => (await server.post("/v1/confirmations", token, body)).status;
  const refusals = [
    await status(undefined, finding(record)),
    await status(customer, finding(record)),
    await status(foreign, finding(record)),
    await status(auditor, finding(hash("absent"))),
    await status(auditor, finding(record, "maybe")),
    await status(auditor, { ...finding(record), source: " " }),
  ];
  assert.deepEqual(refusals, [401, 403, 404, 404, 400, 400]);
  assert.equal(await status(auditor, finding(record)), 200);
  const { walk } = await why(server.url, "e19", "--token", auditor);
  assert.deepEqual([walk.outside, walk.confirmations[0].by, walk.confirmations[0].role], ["confirmed", "ann", "auditor"]);
  for (const token of [undefined, customer, foreign]) {
    assert.deepEqual((await server.get(`/api/walk/confirmations?refs=${record}`, token)).json, { items: [] });
  }
});

test("an admin reads their own check, and a reader who would be shown none is told so", async () => {
  const site = new Site().tell("deals");
  const { server, admin } = await Log.start(["--open-reads"], site);
  const [auditor, customer] = [site.token("deals", "auditor", "ann"), site.token("deals", "customer", "user_x")];
  const { subject, entry } = (await why(server.url, "e19", "--token", auditor)).walk;
  const printed = async (token: string) => (await run(["--addr", server.url, "why", `${entry}`, "--token", token])).stdout;
  const before = await printed(customer);
  assert.match(before, /NOT SHOWN: .*there may be some/);
  assert.match(await printed(auditor), /UNVERIFIED: No check/);
  assert.match(before, /was rejected in deals on 22 April 2026, 08:00 UTC/);

  const { entryIndex } = (await server.post("/v1/confirmations", admin, finding(subject))).json;
  await server.post("/v1/confirmations", auditor, { ...finding(subject, "contradicted"), finding: "for auditors" });
  assert.match(await printed(admin), /CONFIRMED: .*there may be others[^]*An admin checked the record/);
  assert.doesNotMatch(await printed(admin), /for auditors/);
  assert.equal((await printed(customer)).split("\n").find((line) => line.startsWith("NOT SHOWN")), before.match(/NOT SHOWN.*/)?.[0]);

  for (const token of [admin, auditor]) {
    const { walk } = await why(server.url, `${entryIndex}`, "--token", token);
    assert.deepEqual([walk.verdict, walk.concerns, walk.answer.lines.slice(0, 2)], ["verified", subject, ["Checked against: the git history", "Found: a036062 is there"]]);
  }
  const hidden = await why(server.url, `${entryIndex}`, "--token", customer);
  assert.deepEqual([hidden.walk.concerns, hidden.stdout.includes("a036062")], [null, false]);
  const url = await liar(server, ({ pathname }, body) => {
    if (!pathname.startsWith("/api/walk/entries/")) return undefined;
    const { check } = JSON.parse(`${body}`);
    return { check: { ...check, parts: btoa(atob(check.parts).replace("git history", "git mystery")) } };
  }, auditor);
  assert.match(outline((await why(url, `${entryIndex}`)).walk), /finding!/);
});

test("a check that is sent again with `once` is logged once for each sender", async () => {
  const site = new Site().tell("deals");
  const { server, admin } = await Log.start([], site);
  const auditor = site.token("deals", "auditor", "ann");
  const check = { ...finding((await why(server.url, "e19", "--token", auditor)).walk.subject), once: true };
  const send = async (token: string, body: Json): Promise<number> => (await server.post("/v1/confirmations", token, body)).json.entryIndex;
  const first = await send(auditor, check);
  const later = [await send(auditor, check), await send(admin, check), await send(auditor, { ...check, finding: "more" }), await send(auditor, check)];
  assert.deepEqual(later, [first, first + 1, first + 2, first]);
});

test("the short hashes that a walk prints lead back to it, for those who may read them", async () => {
  const site = new Site();
  const log = await Log.start([], site);
  const evidence = object("evidence", { excerpt: "a commit" });
  await log.commit(log.chain.incident("one", [evidence]));
  const auditor = site.tell("deals").token("deals", "auditor", "ann");
  const { walk } = await why(log.server.url, "e19", "--token", auditor);
  for (const name of ["world", "entry", "record"]) {
    const short = walk.links.find((link: Json) => link.name === name).ref.slice(7, 15);
    for (const typed of [short, `sha256:${short.toUpperCase()}…`]) {
      const found = (await why(log.server.url, typed, "--token", auditor)).walk;
      assert.deepEqual([found.entry, found.verdict], [walk.entry, "verified"], typed);
    }
  }
  const short = evidence.hash.slice(7, 15);
  assert.equal((await why(log.server.url, short, "--token", log.admin)).walk.start, evidence.hash);
  assert.equal((await log.server.get(`/api/walk/find?q=${short}`, auditor)).json.completions, undefined);
});
