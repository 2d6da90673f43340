// An audit of more than one bundle proves in a second worker, as `lineage verify` does on a second thread.
// A third worker reads the public tiles meanwhile.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { before, test } from "node:test";
import type { Page } from "playwright-core";
import { usePages, verdictOf } from "../harness/browser.ts";
import { type Bundle, partsOf, Tag } from "../harness/bundle.ts";
import { BINARY, type Json, type Server, Site } from "../harness/lineage.ts";
import { type Changes, inSmallBundles, scores } from "../harness/small-bundles.ts";

const open = usePages();
let site: Site, server: Server, auditor: string;

before(async () => {
  // Five runs: the job's own, two that may wait for it, and two that must be asked for.
  site = new Site().tell("deals").importLines("deals", scores(1_000));
  auditor = site.token("deals", "auditor", "audrey");
  server = await site.serve();
});

async function audit(url: string): Promise<Page> {
  const page = await open();
  await page.goto(`${url}/audit#token=${auditor}&key=${site.key()}`);
  await page.getByRole("button", { name: "Audit the log" }).click();
  return page;
}

const undated = (report: string): Json => JSON.parse(report, (name, value) => (name === "checkedAt" ? undefined : value));

async function savedBy(page: Page): Promise<Json> {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save the report" }).click()]);
  return undated(readFileSync(await saved.path(), "utf8"));
}

/** The relay runs in this process, so the verb must not block it. */
function printedFor(url: string): Promise<Json> {
  const args = ["verify", url, "--token", auditor, "--key", site.key(), "--json"];
  return new Promise((done) => execFile(BINARY, args, (_, stdout) => done(undated(stdout))));
}

/** What each claim of the domain came to. A reason may hold the time of the index's last cosignature. */
function findings(report: Json): Json {
  return report[1].claims.map(({ claim, standing, entry, reason }: Json) => [claim, standing, entry, reason.replace(/as of .*/, "")]);
}

test("two workers, two threads and one pass give the same findings", async () => {
  const url = await inSmallBundles(server);
  const page = await audit(url);
  assert.equal(await verdictOf(page), "verified");
  const inOnePass = findings(await printedFor(server.url));
  assert.ok(inOnePass.some(([claim, standing]: Json) => claim === "nothingNewer" && standing === "holds"));
  assert.deepEqual(findings(await savedBy(page)), inOnePass);
  assert.deepEqual(findings(await printedFor(url)), inOnePass);
});

test("a value that is changed in a later bundle fails at its entry", async () => {
  const change = (bundle: Bundle): void => {
    if (bundle.runs[0].start === 512) partsOf(bundle, 600).find(({ tag }) => tag === Tag.Param)!.value![2] ^= 2;
  };
  const url = await inSmallBundles(server, { bundle: change });
  const page = await audit(url);
  await page.locator("[data-verdict=failed]", { hasText: "Intact fails at entry 600" }).waitFor();
  assert.deepEqual(findings(await savedBy(page)), findings(await printedFor(url)));
});

const afterOneBundle = (then: string): string => `if (self.name === "prover") {
  const post = self.postMessage;
  self.postMessage = (message, ...more) => { post(message, ...more); if (typeof message !== "string") { ${then} } };
}`;
/** The job's worker waits a minute for a word from the other. Here it does so only until it has had a bundle. */
const IMPATIENT = `{
  const [wait, post] = [setTimeout, Worker.prototype.postMessage];
  let hasHadBundle = false;
  Worker.prototype.postMessage = function (...sent) { hasHadBundle ||= sent[0] instanceof ArrayBuffer; post.apply(this, sent); };
  self.setTimeout = (then, ms) => wait(then, ms === 60000 && hasHadBundle ? 500 : ms);
}`;
const ENDS: Record<string, Changes> = {
  "cannot start": { worker: `if (self.name === "prover") throw new Error("out of memory");` },
  "dies part of the way": { worker: afterOneBundle(`reportError(new Error("out of memory")); self.postMessage = () => {};`) },
  "stops answering": { worker: IMPATIENT + afterOneBundle("self.postMessage = () => {};") },
};

for (const [how, changes] of Object.entries(ENDS)) {
  test(`a second worker that ${how} leaves the log not checked`, async () => {
    const page = await audit(await inSmallBundles(server, changes));
    assert.equal(await verdictOf(page), "unchecked");
    assert.match(await page.locator("main").innerText(), /worker that proves the records stopped/);
  });
}

test("a tile that is found false after the last record is sent fails the log, and no domain is reported", async () => {
  let hasAllRecords: () => void;
  const allRecords = new Promise<void>((done) => (hasAllRecords = done));
  const url = await inSmallBundles(server, {
    bundle: (bundle) => void (bundle.runs[0].start === 1024 && hasAllRecords()),
    tile: async (path, bytes) => {
      if (path !== "/tlog/tile/0/002") return;
      await allRecords;
      bytes[10] ^= 1;
    },
  });
  const page = await audit(url);
  assert.equal(await verdictOf(page), "failed");
  assert.match(await page.locator("main").innerText(), /the tile 0\/002 does not match the leaves/i);
  assert.deepEqual((await savedBy(page)).map(({ title }: Json) => title), ["The log"]);
});

test("a false tile is reported without waiting for the records", async () => {
  const url = await inSmallBundles(server, {
    tile: async (path, bytes) => void (path === "/tlog/tile/0/002" && (bytes[10] ^= 1)),
    // It says that it is there for ever, and hands over no bundle.
    worker: `if (self.name === "prover") {
      const post = self.postMessage;
      self.postMessage = (message) => typeof message === "string" && post(message);
    }`,
  });
  assert.equal(await verdictOf(await audit(url)), "failed");
});

const TREE_ENDS: Record<string, string> = {
  "cannot start": `throw new Error("out of memory");`,
  "ends with nothing found": `const post = self.postMessage;
    self.postMessage = (message) => post(message.includes("Ended") ? '{"Ended": {"Ok": null}}' : message);`,
};

for (const [how, script] of Object.entries(TREE_ENDS)) {
  test(`a reader of the tiles that ${how} leaves the log not checked, though every record holds`, async () => {
    const page = await audit(await inSmallBundles(server, { worker: `if (self.name === "tiles") { ${script} }` }));
    assert.equal(await verdictOf(page), "unchecked");
    assert.match(await page.locator("main").innerText(), /worker that reads the tree stopped/);
  });
}
