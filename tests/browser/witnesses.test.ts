// What pages and the widget say of witnesses, a change of key, and a new origin.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { visit } from "../harness/app.ts";
import { assertFits, PHONE, usePages, verdictOf } from "../harness/browser.ts";
import type { Server } from "../harness/lineage.ts";
import { freePort } from "../harness/net.ts";
import { Signer } from "../harness/notes.ts";
import { mockWitness, quantumSigner, startWitness, witnessed } from "../harness/witness.ts";
import { Broker } from "../operations/broker.ts";

const open = usePages();

async function linkTo(broker: Broker, server: Server): Promise<string> {
  return (await server.post("/api/agent/invest/links", broker.anna, { role: "investor", user: "anna", entity: "Account", id: "acc" })).json.url;
}

/** All that the verdict says, opened or not. */
async function said(page: Page): Promise<string> {
  return ((await page.locator("[data-verdict]").first().textContent()) ?? "").replaceAll(/[\u2066-\u2069]/g, "");
}

test("a page, the widget and the Audit page say who vouched, and under whose policy", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const witness = await startWitness(site, "a", site.key());
  const policy = `${witness.line}\nquorum a\n`;
  const quantum = quantumSigner("quantum.example");
  const quantumLine = `witness q ${quantum.key} ${await mockWitness((checkpoint) => [200, quantum.cosign(checkpoint)])}\n`;
  const server = await site.serve("--policy", site.write("policy", `${witness.line}\n${quantumLine}quorum a\n`));
  await witnessed(server);
  const [page, link] = [await open(PHONE), await linkTo(broker, server)];
  assert.equal(await visit(page, link), "verified");
  assert.match(await said(page), /Witnessed by a\.example on .*Who the witnesses are is the operator's word/);
  assert.equal(await visit(page, `${link}&policy=${encodeURIComponent(policy)}`), "verified");
  assert.doesNotMatch(await said(page), /Who the witnesses are/);
  await assertFits(page);

  assert.equal(await visit(page, `${link}&policy=${encodeURIComponent(`${quantumLine}quorum q`)}`), "verified");
  assert.match(await said(page), /Not yet witnessed.*ML-DSA-44 keys are not checked here/);

  await witness.server.stop();
  await broker.deposit(server);
  assert.equal(await visit(page, `${link}&policy=${encodeURIComponent(policy)}`), "verified");
  assert.match(await page.locator("[data-verdict] summary").first().innerText(), /Not yet witnessed/);

  const host = await open();
  await host.goto(`${server.url}/healthz`);
  await host.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: `<script src="/widget.js"></script>
    <lineage-view domain="invest" entity="Account" row="acc" token="${broker.anna}"
      policy="witness b ${new Signer("b.example").key(4)}\nquorum b"></lineage-view>` }));
  await host.goto(`${server.url}/host`);
  assert.equal(await verdictOf(host), "failed");
  assert.match(await said(host), /no quorum of your policy/);

  await host.goto(`${server.url}/audit`);
  await host.getByLabel("address").first().fill(server.url);
  await host.getByLabel("Token").first().fill(broker.auditor);
  await host.locator("form details summary").click();
  await host.getByLabel("Witnesses' keys, or a policy").fill(`${witness.line}\n${quantumLine}group both all a q\nquorum both`);
  await host.getByRole("button", { name: "Audit the log" }).click();
  assert.equal(await verdictOf(host), "verified");
  assert.match(await host.locator("[data-claim=Witnessed]").first().innerText(), /The last 1 are not yet witnessed.*quantum\.example vouched.*the one that you gave/);
  assert.match(await said(host), /Your witnesses have seen the first \d+ entries, and not yet the rest/);
  await host.getByLabel("Witnesses' keys, or a policy").fill(witness.key);
  await host.getByRole("button", { name: "Audit the log" }).click();
  assert.equal(await verdictOf(host), "verified");
  assert.match(await said(host), /Your witnesses have seen the first \d+ entries, and not yet the rest/);
  await server.stop();
});

test("old links verify after a rotation and a restore, and a thief's log does not", async () => {
  const broker = new Broker(1);
  const { site } = broker;
  const listen = ["--listen", `127.0.0.1:${freePort()}`];
  site.ok("backup", "stolen");
  let server = await site.serve(...listen);
  const early = await linkTo(broker, server);
  site.ok("key", "next", "next.key");
  const [page, committed] = [await open(), await linkTo(broker, server)];
  assert.equal(await visit(page, committed), "verified");
  site.ok("key", "rotate", "next.key");
  assert.equal(await visit(page, committed), "verified");
  assert.match(await said(page), /Key given\./);
  assert.equal(await visit(page, early), "verified");
  assert.match(await said(page), /The key has changed, and that change is unconfirmed/);

  site.ok("backup", "backup");
  await broker.deposit(server);
  const lost = await linkTo(broker, server);
  assert.equal(await visit(page, committed), "verified");
  await server.stop();
  site.ok("restore", "backup", "--accept-going-back", "--new-origin", "log.example/2");
  server = await site.serve(...listen);
  assert.equal(await visit(page, committed), "verified");
  assert.match(await page.locator("[data-verdict] summary").first().innerText(), /restored from a backup on .*1 was lost/);
  const phone = await open(PHONE);
  assert.equal(await visit(phone, lost), "unchecked");
  await phone.getByText(/restored from a backup on .*1 was lost\. A link made after that backup no longer opens/).waitFor();
  await assertFits(phone);
  await server.stop();

  const stolen = ["--data", "stolen", "--database", ""];
  site.ok("key", "next", "thief.key", ...stolen);
  site.ok("key", "rotate", "thief.key", ...stolen);
  server = await site.serve(...listen, ...stolen);
  const newcomer = await open();
  assert.equal(await visit(newcomer, committed.replace(/token=[^&]+/, `token=${broker.anna}`)), "failed");
  assert.match(await said(newcomer), /a forged succession/);
  await server.stop();
});
