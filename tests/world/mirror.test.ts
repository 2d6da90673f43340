// `lineage mirror`, against our own routes and against the replies of World's daemon.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { type Json, needsVectors, type Run, Site } from "../harness/lineage.ts";
import { liar, mock } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { type Commit, object } from "./commits.ts";
import { incidentCommits, Log, outline, run, vector, why } from "./setup.ts";

const copyOnce = (site: Site, url: string): Promise<Run> => run(["mirror", url, "--data", site.data, "--once"]);

test("a mirror follows, resumes after a stop, and serves walks under its own tree", async () => {
  const [source, site] = [await Log.start(), new Site()];
  const call = source.chain.call("a");
  const unreached = object("unreached", "nothing refers to this");
  await source.commit({ ...call.commit, objects: [...call.commit.objects, unreached] });
  const follow = () => site.start("mirror", source.server.url, "--data", site.data, "--open-reads", "--interval", "20ms");
  const first = await follow();
  await source.commit(source.chain.incident("one", [], [call.refs.effect]));
  await until(async () => (await first.get("/v1/log/1")).status === 200);
  await first.stop("SIGKILL");

  source.site.tell("deals");
  const mirror = await follow();
  for (const path of ["/v1/log", "/v1/head", `/v1/worlds/${call.commit.nextWorld.ref}`, `/v1/objects/${call.refs.request}?payload=true`]) {
    assert.equal((await mirror.get(path)).text, (await source.server.get(path)).text);
  }
  assert.equal((await mirror.get(`/v1/objects/${unreached.hash}`)).status, 404);
  const { walk } = await why(mirror.url, call.refs.effect, "--key", site.key());
  assert.deepEqual([walk.entry, walk.verdict], [0, "verified"]);
  assert.match(walk.links.at(-1).detail, /copied from a World daemon.*may have held others/);

  const admin = site.ok("token", "new", "--admin");
  const finding = { ref: call.refs.record, source: "git", finding: "so it is", result: "confirmed" };
  assert.match((await mirror.post("/v1/confirmations", admin, finding)).json.error.message, /is a mirror/);
  await Promise.all([mirror.stop(), source.server.stop()]);
  assert.equal((await (await follow()).get("/v1/log/1")).status, 200);
});

test("a source that rewrites its past stops the mirror with exit 3", async () => {
  const source = await Log.start();
  for (const slug of ["a", "b", "c"]) await source.commit(source.chain.incident(slug, []));
  let rewrite = (items: Json[]): Json[] => items;
  const url = await liar(source.server, ({ pathname }, body) =>
    pathname === "/v1/log" ? { items: rewrite(JSON.parse(`${body}`).items) } : undefined,
  );
  const site = new Site();
  const mirror = await site.start("mirror", url, "--data", site.data, "--interval", "20ms");
  mirror.child.ref();
  rewrite = (items) => items.map((item) => (item.header.entryIndex ? item : { ...item, transitionRef: item.entryHash }));
  assert.deepEqual((await once(mirror.child, "exit"))[0], 3);
  assert.match((await copyOnce(site, url)).stderr, /rewritten its past: entry 0 has changed/);
  rewrite = (items) => items.filter((item) => item.header.entryIndex < 2);
  const shortened = await copyOnce(site, url);
  assert.deepEqual([shortened.status, /entry 2 is gone/.test(shortened.stderr)], [3, true]);
  assert.match((await copyOnce(new Site(), url)).stderr, /head is not among the entries/);
  assert.equal((await copyOnce(site, source.server.url)).stdout, "The mirror holds 3 entries.\n");
});

test("an altered object, a folder in use and a source that is away each stop it", async () => {
  const source = await Log.start();
  await source.commit(source.chain.incident("a", []));
  const altered = await liar(source.server, ({ pathname }, body) =>
    pathname.startsWith("/v1/objects/") ? { ...JSON.parse(`${body}`), payload: "e30=" } : undefined,
  );
  assert.equal((await copyOnce(new Site(), altered)).status, 3);
  assert.equal((await copyOnce(source.site, source.server.url)).status, 2);
  await source.server.stop();
  assert.equal((await copyOnce(new Site(), source.server.url)).status, 1);
});

test("the replies captured from World's daemon are mirrored", needsVectors, async () => {
  const commits: Commit[] = incidentCommits().map((body) => JSON.parse(body));
  const captured = vector("captured/log-range-from-0.json");
  const replies = new Map<string, object | string>([
    ["/v1/head", JSON.parse(vector("captured/commit-replies.jsonl").trim().split("\n")[3]).selectedHead],
    ...commits.map(({ nextWorld }): [string, object] => [`/v1/worlds/${nextWorld.ref}`, nextWorld]),
    ...commits.flatMap(({ objects }) => objects.map((one): [string, object] => [`/v1/objects/${one.hash}`, one])),
  ]);
  const url = await mock(async ({ pathname, searchParams }) => {
    const [from, limit] = ["from", "limit"].map((name) => Number(searchParams.get(name)));
    const reply = pathname === "/v1/log" ? { items: JSON.parse(captured).items.slice(from, from + limit) } : replies.get(pathname);
    return { status: reply ? 200 : 404, body: typeof reply === "string" ? reply : JSON.stringify(reply ?? {}) };
  });
  const site = new Site();
  const mirror = await site.start("mirror", url, "--data", site.data, "--open-reads");
  assert.equal((await mirror.get("/v1/log?from=0")).text.trim(), captured.trim());
  assert.equal((await mirror.get("/v1/head")).text, replies.get("/v1/head"));
  for (const { objects } of commits) {
    const { walk } = await why(mirror.url, objects[0].semanticId);
    assert.deepEqual([walk.verdict, outline(walk).match(/evidence /g)?.length], ["verified", objects.length - 1]);
  }
  await mirror.stop();
});
