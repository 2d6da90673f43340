// A verifier that shares no code with ours checks our checkpoints, tiles and proofs.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readBundle } from "../harness/bundle.ts";
import { newFolder, ROOT, Site } from "../harness/lineage.ts";
import { Log } from "./setup.ts";

const TARGET = join(ROOT, "target/outsider");

test("tlog_tiles and signed_note accept a log of three tiles, and refuse it once altered", async () => {
  execFileSync("cargo", ["build", "--quiet", "--locked", "--target-dir", TARGET], { cwd: join(ROOT, "tests/outsider") });
  const [site, folder] = [new Site(), newFolder()];
  const save = (path: string, bytes: Buffer): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  };
  const log = await Log.start([], site);
  for (let n = 0; n < 500; n++) await log.commit(log.chain.incident(`${n}`, []));
  save("earlier", (await log.server.get("/tlog/checkpoint")).bytes);
  site.tell("deals");
  const bundle = readBundle((await log.server.get("/api/sealed/deals?since=500", site.token("deals", "auditor", "ann"))).bytes);
  save("consistency", Buffer.concat(bundle.consistency));
  for (const { start, proof } of bundle.runs) save(`inclusion/${start}`, Buffer.concat(proof));
  const size = Number(bundle.checkpoint.split("\n")[1]);
  const tiles = ["0", "entries"].flatMap((level) => ["000", "001", `002.p/${size - 512}`].map((tile) => `tile/${level}/${tile}`));
  for (const path of ["checkpoint", "tile/1/000.p/2", ...tiles]) save(path, (await log.server.get(`/tlog/${path}`)).bytes);

  const check = () => spawnSync(join(TARGET, "debug/outsider"), [folder, site.key()], { encoding: "utf8" });
  const proofs = new Set(bundle.runs.map(({ start }) => start)).size;
  assert.ok(proofs > 20);
  const { stdout, stderr } = check();
  assert.equal(stdout + stderr, `${size} entries, ${proofs} proofs of inclusion, consistent from 500\n`);
  for (const path of ["checkpoint", "tile/0/001", "tile/1/000.p/2", "tile/entries/000", "consistency", "inclusion/510"]) {
    const bytes = readFileSync(join(folder, path));
    save(path, Buffer.from(bytes.map((byte, at) => (at === 10 ? byte ^ 1 : byte))));
    assert.notEqual(check().status, 0, path);
    save(path, bytes);
  }
});
