// The same story for each client. It needs npm/dist, and mypy from need_python_linters.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, unlinkSync, utimesSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { before, describe, test, type TestContext } from "node:test";
import { visit } from "../harness/app.ts";
import { PHONE, usePages } from "../harness/browser.ts";
import { type Json, newFolder, ROOT, Site } from "../harness/lineage.ts";
import { addressedTo, blocksOf } from "../harness/manual.ts";
import { until } from "../harness/wait.ts";
import { decisions, opened } from "../intake/support.ts";
import { App, type Installed, installPython, installTypeScript, type Mishap, Network } from "./support.ts";

const open = usePages();
const CLIENTS = [
  { language: "ts", install: installTypeScript, skip: !existsSync(join(ROOT, "npm/dist/client.js")) && "the package is not built" },
  { language: "python", install: installPython, skip: false },
];
const BROKEN: Mishap = { status: 500, body: { error: { class: "Internal", message: "the store failed" } } };

const refund = (row: string, more: object = {}) => ({ intent: "refund", status: "rejected", subject: { entity: "Order", id: row }, ...more });
const logged = (site: Site) => decisions(site, "shop").filter(({ kind }) => kind === "recorded");
const rowsOf = (site: Site) => logged(site).map(({ rows }) => rows[0].id);

/** A log, and a way to it that the test can break. */
async function newShop(t: TestContext) {
  const { site, app: token } = opened("shop");
  const server = await site.serve();
  t.after(() => server.stop());
  const [network, folder] = [await Network.before(server), newFolder()];
  const connection = { server: network.url, domain: "shop", token };
  const files = (inside = "") => readdirSync(join(folder, "shop", inside)).sort().map((name) => join(folder, "shop", inside, name));
  return { site, server, network, connection, outbox: { ...connection, folder }, files };
}

for (const { language, install, skip } of CLIENTS) describe(`the ${language} client`, { skip }, () => {
  let client: Installed;
  before(() => void (client = install()));

  test("the manual's programs pass the type checker and run, and the link opens verified", async (t) => {
    const { site, server, connection } = await newShop(t);
    const env = { ...process.env, LINEAGE_TOKEN: connection.token };
    const run = ([program, ...args]: string[]) => spawnSync(program, args, { cwd: client.project, env, encoding: "utf8" });
    const [steps, queuing] = blocksOf("docs/clients.md", language).map((block) => addressedTo(server, block));
    const printed = [steps, queuing].map((source) => {
      writeFileSync(join(client.project, client.program), source);
      const [checked, ran] = [run(client.check), run(client.run)];
      assert.deepEqual([checked.status, ran.status], [0, 0], checked.stdout + ran.stderr);
      return ran.stdout.trim();
    });
    assert.deepEqual(rowsOf(site), ["1001", "1002"]);
    const page = await open(PHONE);
    assert.equal(await visit(page, printed[0]), "verified");
    await page.getByText("The order was delivered more than 30 days ago.").first().waitFor();
    await page.close();

    writeFileSync(join(client.project, client.program), steps.replace('"rejected"', '"declined"').replace(/(link\.|link\[")url/, "$1uri"));
    assert.match(run(client.check).stdout, /declined.*uri/s);
  });

  test("a rejection is an answer, a refusal throws at once, and every digit is kept", async (t) => {
    const site = new Site().tell("deals");
    const network = await Network.before(await site.serve());
    const app = new App(t, client, { server: `${network.url}/`, domain: "deals", token: `${site.token("deals", "customer", "user_x")}\n` });
    const digits = "12345678901234567890.12345678";
    assert.ok((await app.callAsText(`["exec", "publish_task", {"taskId": "a/b ü", "title": "Big", "budget": ${digits}}]`)).includes(digits));
    assert.equal((await app.call("exec", "score_deal", { deal: "deal_42", score: 1 })).status, "rejected");
    assert.equal((await app.call("decisions", { entity: "Task", id: "a/b ü", attempts: false })).currentState.title, "Big");
    await assert.rejects(app.call("exec", "nothing", {}), { status: 400, class: "BadRequest", message: /no intent/ });
    await assert.rejects(app.call("dryRun", "publish_task", { taskId: "t", title: "T", budget: 1 }), { status: 403 });
    assert.equal(network.requests.length, 5);
  });

  test("a request whose answer is lost, late or put off is logged once", async (t) => {
    const { site, network, connection } = await newShop(t);
    const app = new App(t, client, { ...connection, timeoutMs: 5000 });
    const mishaps: Mishap[] = ["lost", { status: 429, headers: { "Retry-After": "1" } }, "silent"];
    network.mishap = () => mishaps.shift();
    const { effectId } = await app.call("record", refund("a"));
    assert.deepEqual([network.requests.length, logged(site).map((item) => item.effectId)], [4, [effectId]]);

    mishaps.push("lost");
    const results = await app.call("recordAll", [refund("b"), refund("c", { status: "maybe" }), refund("b")]);
    assert.deepEqual(results.map((result: Json) => result.status ?? result.error.class), ["rejected", "BadRequest", "rejected"]);
    assert.deepEqual(rowsOf(site), ["a", "b", "b"]);

    network.requests.length = 0;
    network.mishap = () => BROKEN;
    await assert.rejects(new App(t, client, { ...connection, retries: 1 }).call("record", refund("d")), { status: 500, class: "Internal" });
    assert.equal(network.requests.length, 2);
  });

  test("the outbox outlasts an outage and a kill, and keeps the order and the times", async (t) => {
    const { site, network, outbox, files } = await newShop(t);
    network.mishap = () => "down";
    const first = new App(t, client, outbox);
    const rows = Array.from({ length: 20 }, (_, n) => `o${n}`);
    for (const row of rows) await first.call("record", refund(row));
    await until(() => first.warnings.includes("decisions wait"));
    await first.kill();
    const killed = Date.now();
    assert.deepEqual(files().map((file) => statSync(file).mode & 0o777), rows.map(() => 0o600));

    // The second is killed once the server has logged a decision, and before it hears so.
    network.mishap = (body) => (body.includes('"o7"') ? "silent" : undefined);
    const second = new App(t, client, outbox);
    await until(() => rowsOf(site).includes("o7"));
    await second.kill();

    network.mishap = () => "down";
    const third = new App(t, client, outbox);
    await until(() => third.warnings.includes("decisions wait"));
    network.mishap = () => undefined;
    await until(() => files().length === 0);
    assert.deepEqual(rowsOf(site), rows);
    assert.ok(logged(site).every(({ at, loggedAt }) => Date.parse(at) <= killed && killed <= Date.parse(loggedAt)));
  });

  test("of processes that share a folder and are killed as they record, nothing acknowledged is lost or doubled", async (t) => {
    const { site, outbox } = await newShop(t);
    const acknowledged: string[] = [];
    await Promise.all([11, 17, 23].map(async (life) => {
      const app = new App(t, client, outbox);
      const calls = Array.from({ length: 60 }, (_, n) => app.call("record", refund(`${life}-${n}`)).then(() => acknowledged.push(`${life}-${n}`)));
      const settled = Promise.allSettled(calls);
      await calls[life];
      await app.kill();
      await settled;
    }));
    const { refused, waiting } = await new App(t, client, outbox).call("close");
    const rows = rowsOf(site);
    assert.deepEqual([refused, waiting, new Set(rows).size], [[], 0, rows.length]);
    assert.deepEqual(acknowledged.filter((row) => !rows.includes(row)), []);
  });

  test("a crash's draft is removed, and a writer whose draft is removed loses nothing", async (t) => {
    const { site, outbox, files } = await newShop(t);
    const draft = join(outbox.folder, "shop/0000000000000001-00000000.draft");
    mkdirSync(dirname(draft));
    writeFileSync(draft, "{");
    const app = new App(t, client, outbox);
    await app.call("flush");
    assert.deepEqual(files(), []);
    writeFileSync(draft, "{");
    utimesSync(draft, 0, 0);
    await app.call("flush");
    assert.deepEqual(files(), []);

    let hasRemoved = false;
    const watcher = watch(dirname(draft), (_, name) => {
      if (hasRemoved || !name?.endsWith(".draft")) return;
      try {
        unlinkSync(join(dirname(draft), name));
        hasRemoved = true;
      } catch {}
    });
    t.after(() => watcher.close());
    const rows: string[] = [];
    await until(async () => {
      rows.push(`o${rows.length}`);
      await app.call("record", refund(rows.at(-1)!));
      return hasRemoved;
    });
    await app.call("close");
    assert.deepEqual([rowsOf(site), files()], [rows, []]);
  });

  test("a decision that cannot be logged is set aside with its reason, and blocks no other", async (t) => {
    const { site, network, outbox, files } = await newShop(t);
    network.mishap = () => "down";
    const first = new App(t, client, outbox);
    const deep = JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`);
    const poisons = [{ status: "maybe" }, { parent: "e0" }, { params: { deep } }, { id: "twice" }, { subject: null }, { model: "crashes" }, { model: "too large" }, { model: "cut short" }, refund("x", { model: "blocked" }), {}];
    for (const decision of [refund("a", { id: "twice" }), refund("a", { id: "twice" }), ...poisons.map((poison) => refund("b", poison)), refund("b"), refund("c")]) {
      await first.call("record", decision);
    }
    await assert.rejects(first.call("record", refund("d", { model: "x".repeat(8 << 20) })), /8 MiB/);
    await first.kill();
    writeFileSync(files()[9], readFileSync(files()[9]).subarray(0, 40));
    const unreadable = files()[11];
    rmSync(unreadable);
    mkdirSync(unreadable);

    const byModel: Record<string, Mishap> = { crashes: BROKEN, "too large": { status: 413 }, blocked: { status: 403 } };
    network.mishap = (body) => byModel[JSON.parse(body)[0].model];
    const second = new App(t, client, outbox);
    assert.equal((await second.call("flush")).waiting, 0);
    assert.deepEqual([rowsOf(site), files().map((file) => basename(file))], [["a", "c", "b"], ["refused"]]);
    const reasons = files("refused").filter((file) => file.endsWith(".why")).map((file) => readFileSync(file, "utf8"));
    assert.equal(reasons.length, poisons.length);
    const expected = [/status/, /decision/, /recursion|nest/, /already used/, /subject/, /store failed/, /not from a Lineage/, /damaged/, /not from a Lineage/, /cannot be read/];
    for (const [at, reason] of expected.entries()) assert.match(reasons[at], reason);
    await until(() => second.warnings.split("was not logged").length === poisons.length + 1);

    const [mistaken] = files("refused");
    writeFileSync(mistaken, readFileSync(mistaken, "utf8").replace("maybe", "noted"));
    renameSync(mistaken, join(outbox.folder, "shop", basename(mistaken)));
    await second.call("close");
    assert.equal(logged(site).at(-1).status, "noted");
  });

  test("a fault that is not the decision's sets nothing aside", async (t) => {
    const { site, network, outbox, files } = await newShop(t);
    network.mishap = () => "down";
    const app = new App(t, client, outbox);
    for (const row of ["a", "b", "c"]) await app.call("record", refund(row));
    const assertWaits = async (holder: App, waiting: number) => {
      const flushed = await holder.call("close");
      assert.deepEqual([flushed.refused, flushed.waiting, typeof flushed.error, files().length], [[], waiting, "string", waiting]);
    };
    for (const mishap of [BROKEN, { status: 200 }, { status: 200, body: { results: [{}] } }, { status: 400 }, { status: 404 }, { status: 503 }]) {
      network.mishap = () => mishap;
      await assertWaits(app, 3);
    }
    network.mishap = () => undefined;
    const wrong = [{ token: "mistyped" }, { token: "0".repeat(64) }, { token: site.token("shop", "auditor", "audrey") }, { server: `${network.url}/elsewhere` }];
    for (const setting of wrong) await assertWaits(new App(t, client, { ...outbox, ...setting }), 3);
    // The store fails in the middle of a flush.
    network.mishap = (body) => (body.includes('"a"') ? undefined : BROKEN);
    await assertWaits(app, 2);
    network.mishap = () => undefined;
    assert.deepEqual(await app.call("close"), { sent: 2, refused: [], waiting: 0, error: null });
    assert.deepEqual(rowsOf(site), ["a", "b", "c"]);
  });
});
