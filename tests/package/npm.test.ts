// The packed tarball, installed in a copy of the React example outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { usePages, verdictOf } from "../harness/browser.ts";
import { readBundle, writeBundle } from "../harness/bundle.ts";
import { type Json, newFolder, readProject, ROOT, type Server, Site } from "../harness/lineage.ts";
import { mock } from "../harness/net.ts";
import { type Host, serveFolder } from "../harness/static.ts";

const open = usePages();
const skip = !existsSync(join(ROOT, "npm/dist/index.js")) && "the package is not built; see docs/embedding.md";

describe("the npm package", { skip }, () => {
  const project = newFolder();
  const npm = (...args: string[]) =>
    execFileSync("npm", args, { cwd: project, encoding: "utf8", env: { ...process.env, VITE_LINEAGE: server.url } });
  let site: Site, server: Server, host: Host, api: Json, deal: Json;

  before(async () => {
    host = await serveFolder(join(project, "dist"));
    site = new Site();
    server = await site.demo("--allow-origin", host.url);
    cpSync(join(ROOT, "examples/react"), project, { recursive: true });
    npm("install", "--no-audit", `./${npm("pack", "--silent", join(ROOT, "npm")).trim()}`);
    writeFileSync(join(project, "entry.mjs"), 'import "lineage-wasm/react"; export * from "lineage-wasm"; export * as small from "lineage-wasm/verifier";');
    api = await import(pathToFileURL(join(project, "entry.mjs")).href);
    deal = { server: server.url, domain: "deals", entity: "Deal", row: "42", token: site.token("deals", "auditor", "audrey"), logKey: site.key() };
  });
  after(() => host.stop());

  test("a Vite and React project type-checks, and shows a verified row from another origin", async () => {
    npm("run", "build");
    const page = await open();
    await page.goto(host.url);
    assert.equal(await verdictOf(page), "verified");
    await page.getByRole("heading", { name: "Your deal (verified)" }).waitFor();
    await page.getByRole("button", { name: "What if" }).click();
    await page.getByText("There would be no deal.").waitFor();
  });

  test("in Node, a view and a what-if are the server's", async () => {
    const client = new api.Lineage(deal);
    const query = { entity: "Deal", id: "42" };
    const { verdict, document } = await api.view(deal);
    assert.equal(verdict, "verified");
    assert.deepEqual(document, await client.decisions(query));
    assert.match(JSON.stringify((await api.view({ ...deal, lang: "fr" })).document), /Cette demande a été acceptée/);
    const { counterfactual } = await client.decisions({ ...query, withoutEffect: ["e5"], mode: "replay" });
    assert.ok(counterfactual.flipped.length > 0);
    assert.deepEqual((await api.whatIf({ ...deal, without: ["e5"] })).document.counterfactual, counterfactual);
  });

  test("a failed or an unfinished check is an answer with no document, and a misspelt option throws", async () => {
    const outcome = async (work: Promise<Json>) => work.then(({ verdict, document }) => [verdict, document]);
    assert.deepEqual(await outcome(api.view({ ...deal, logKey: new Site().key() })), ["failed", null]);
    assert.deepEqual(await outcome(api.view({ ...deal, token: "0".repeat(64) })), ["unchecked", null]);
    assert.deepEqual(await outcome(api.whatIf({ ...deal, without: ["nothing"] })), ["unchecked", null]);
    for (const receipt of ["", {}, { record: "" }, { receipt: { record: `sha256:${"0".repeat(64)}` } }]) {
      assert.deepEqual(await outcome(api.view({ ...deal, receipt })), ["unchecked", null]);
    }
    assert.equal((await api.verify({ ...deal, receipt: null })).verdict, "verified");
    const { checkpoint } = await api.verify(deal);
    assert.equal((await api.verify({ ...deal, since: checkpoint.trim() })).verdict, "verified");
    assert.deepEqual(await outcome(api.view({ ...deal, since: "" })), ["unchecked", null]);
    await assert.rejects(api.whatIf(deal), /needs a decision/);
    await assert.rejects(api.view({ ...deal, without: ["e5"] }), /only `whatIf` takes/);
    await assert.rejects(api.verify({ ...deal, logkey: "x" }), /unknown field `logkey`/);
  });

  test("the small verifier checks a row, a decision and a file, and says that it runs no rules", async () => {
    const standings = ({ claims }: Json) => Object.fromEntries(claims.map(({ claim, standing }: Json) => [claim, standing]));
    const row = await api.small.verify(deal);
    assert.equal(row.verdict, "verified");
    assert.deepEqual(standings(row), { ...standings(await api.verify(deal)), replayed: "notChecked" });
    assert.equal((await api.small.verify({ ...deal, entity: undefined, row: undefined, effect: "e7" })).verdict, "verified");
    assert.equal((await api.small.verify({ ...deal, logKey: new Site().key() })).verdict, "failed");
    assert.equal((await api.small.verify({ ...deal, token: "0".repeat(64) })).verdict, "unchecked");
    await assert.rejects(api.small.verify({ ...deal, logkey: "x" }), /unknown field `logkey`/);

    const reply = await fetch(`${server.url}/api/document/deals/decisions?format=evidence`, { headers: { Authorization: `Bearer ${deal.token}` } });
    const file = new Uint8Array(await reply.arrayBuffer());
    assert.equal((await api.small.verifyEvidence(file, { logKey: deal.logKey })).verdict, "verified");
    assert.equal((await api.small.verifyEvidence(file.subarray(0, -1))).verdict, "unchecked");
    file[file.length >> 1] ^= 1;
    assert.equal((await api.small.verifyEvidence(file)).verdict, "failed");
  });

  test("a record of a later kind gives a reason, and no document", async () => {
    const { key, domain, bundles } = JSON.parse(readProject("tests/vectors/unchecked-later-kind.json"));
    const bundle = readBundle(Buffer.from(bundles[0], "base64"));
    bundle.cover = { ...bundle.cover, key, role: "auditor", items: [] };
    const later = await mock(async () => ({ status: 200, body: writeBundle(bundle) }));
    const { verdict, reason, document, checkpoint } = await api.view({ server: later, domain, entity: "Jar", row: "a" });
    assert.deepEqual([verdict, document, checkpoint], ["unchecked", null, bundle.checkpoint]);
    assert.match(reason, /of a kind or version that this reader does not know/);
  });

  test("the client decides, records and links, with every digit kept", async () => {
    const { checkpoint } = await api.verify(deal);
    const token = site.token("deals", "customer", "user_x");
    const client = new api.Lineage({ ...deal, token });
    const digits = "12345678901234567890.12345678";
    const { receipt } = await client.exec("publish_task", { taskId: "big", title: "Big", budget: new api.LosslessNumber(digits) });
    const { document, claims } = await api.view({ ...deal, token, entity: "Task", row: "big", receipt, since: checkpoint });
    assert.equal(String(document.currentState.budget), digits);
    assert.equal(claims.find(({ claim }) => claim === "notRewritten").standing, "holds");
    assert.equal((await api.verify({ ...deal, receipt })).verdict, "failed");
    assert.equal((await client.exec("score_deal", { deal: "deal_42", score: 1n })).status, "rejected");
    await assert.rejects(client.exec("nothing", {}), { name: "LineageError", status: 400, class: "BadRequest" });

    site.addDomain("domain: notes\nopen: true\nroles:\n  app: {records: true, actsFor: [user]}\n  user: {sees: {'*': {rows: own, fields: all}}}");
    const app = new api.Lineage({ ...deal, domain: "notes", token: site.token("notes", "app", "shop") });
    const { effectId } = await app.record({ intent: "refund", status: "rejected", subject: { entity: "Order", id: "o1", owner: "ann" } });
    const link = await app.link({ role: "user", user: "ann", effectId });
    assert.equal((await api.verify({ server: server.url, domain: "notes", effect: effectId, token: link.token })).verdict, "verified");
  });
});
