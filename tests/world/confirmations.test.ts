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
