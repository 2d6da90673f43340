// Another party's witness, aics-witness, on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { freePort } from "../harness/net.ts";
import { Signer, verifierKey } from "../harness/notes.ts";
import { until } from "../harness/wait.ts";
import { witnessed } from "../harness/witness.ts";
import { Broker } from "./broker.ts";

const skip = spawnSync("aics-witness", ["--version"]).error ? "aics-witness is not installed" : false;

test("it cosigns both logs as they grow, through a restart and a change of key", { skip }, async (context) => {
  const broker = new Broker(1);
  const { site } = broker;
  const [address, options] = [`127.0.0.1:${freePort()}`, { cwd: site.folder, encoding: "utf8", stdio: "pipe" } as const];
  const printed = execFileSync("aics-witness", ["init", "--name", "aics.example", "--listen", address], options);
  const policy = site.write("policy", `witness aics ${/aics\.example\+\S+/.exec(printed)?.[0]} http://${address}\nquorum aics\n`);
  const trust = (key: string) => execFileSync("aics-witness", ["add-log", "--origin", key.split("+")[0], "--vkey", key], options);
  const log = Signer.of(readFileSync(join(site.data, "signing.key"), "utf8"));
  trust(log.key());
  trust(verifierKey(`${log.name}/index`, 1, log.bytes));
  const child = spawn("aics-witness", ["serve"], { cwd: site.folder, stdio: "ignore" });
  context.after(() => child.kill("SIGKILL"));
  await until(() => fetch(`http://${address}/`).catch(() => undefined));

  let server = await site.serve("--policy", policy);
  await witnessed(server);
  await broker.deposit(server);
  await witnessed(server);
  // A new process does not know where the witness stands, and learns that from a 409.
  await server.stop();
  server = await site.serve("--policy", policy);
  site.ok("key", "next", "next.key");
  site.ok("key", "rotate", "next.key", "--both-for", "1h");
  await broker.deposit(server);
  await witnessed(server);
  await witnessed(server, "/tlog/index");
  const said = new RegExp(`Witnessed +holds .*aics\\.example vouched for the first ${await server.size()} entries`);
  assert.match(site.ok("verify", server.url, "--policy", policy), said);
  await server.stop();
});
