// The release archive, and the commands of the systemd unit and the Dockerfile. A release build takes too long for a test,
// so the archive is packed from the binary under test. No image is built.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { before, test, type TestContext } from "node:test";
import { visit } from "../harness/app.ts";
import { PHONE, usePages } from "../harness/browser.ts";
import { BINARY, newFolder, readProject, ROOT, Server } from "../harness/lineage.ts";
import { documented } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";
import { until } from "../harness/wait.ts";

const open = usePages();
const DOCKERFILE = readProject("Dockerfile");
const SYSTEM_PATH = "/usr/bin:/bin";
/** Stands for `/` in the Dockerfile's first stage. */
const builder = newFolder();
let archive: string, unpacked: string;

const linesOf = (text: string, start: string) => text.split("\n").filter((line) => line.startsWith(start)).map((line) => line.slice(start.length));
const variablesOf = (pairs: string[]) => Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2)));
/** Moves a system's folders under `root`. */
const under = (root: string, text: string) => text.replaceAll(/\/(dist|etc|usr|var)\b/g, `${root}$&`);

before(() => {
  const [command] = linesOf(DOCKERFILE, "RUN ");
  archive = execFileSync("sh", ["-c", under(builder, command)], { cwd: ROOT, env: { ...process.env, LINEAGE_BIN: BINARY }, encoding: "utf8" }).trim();
  const folder = newFolder();
  execFileSync("tar", ["-xzf", archive, "-C", folder]);
  unpacked = join(folder, basename(archive, ".tar.gz"));
});

/** Starts a server as a supervisor would, and checks that another command shares its log and that it stops cleanly. */
async function assertServes(t: TestContext, [program, ...args]: string[], variables: Record<string, string>): Promise<void> {
  const env = { ...variables, LINEAGE_LISTEN: `127.0.0.1:${freePort()}` };
  const server = new Server(spawn(program, args, { cwd: "/", env }));
  t.after(() => server.stop());
  server.url = `http://${env.LINEAGE_LISTEN}`;
  await until(() => server.get("/readyz").then(({ status }) => status === 200, () => assert.equal(server.child.exitCode, null, server.log)));
  const { tokens } = JSON.parse(execFileSync(program, ["init", "shop", "--json"], { cwd: "/", env, encoding: "utf8" }));
  const recorded = await server.post("/api/agent/shop/record", tokens.app, { intent: "refund", status: "noted", subject: { entity: "Order", id: 1 } });
  assert.equal(recorded.json.receipt.origin, variables.LINEAGE_ORIGIN ?? (await server.get("/tlog/checkpoint")).text.split("\n")[0]);
  assert.equal(await server.stop(), 0);
  assert.ok(existsSync(join(variables.LINEAGE_DATA, "signing.key")));
}

test("the archive's binary runs its own README's steps, with nothing else on the path", async (t) => {
  execFileSync("sha256sum", ["--check", `${archive}.sha256`], { cwd: dirname(archive) });
  const address = `127.0.0.1:${freePort()}`;
  const steps = /# 1\. .*?(?=```)/s.exec(readFileSync(join(unpacked, "README.md"), "utf8"))![0].replaceAll("127.0.0.1:7644", address);
  const env = { PATH: `${unpacked}:${SYSTEM_PATH}`, LINEAGE_LISTEN: address };
  const bash = spawn("bash", ["-ec", `trap 'kill $!' EXIT\n${steps}\necho; read -r _`], { cwd: newFolder(), env });
  t.after(() => bash.stdin.end());
  let url: string | undefined;
  for await (const line of createInterface(bash.stdout)) if ((url = /"url":"([^"]+)"/.exec(line)?.[1]) || line.includes('"error"')) break;
  const page = await open(PHONE);
  assert.equal(await visit(page, url ?? assert.fail("no link was printed")), "verified");
  await page.getByText("The order was delivered more than 30 days ago.").first().waitFor();
});

test("a binary without the app is not packed", () => {
  const stub = join(newFolder(), "lineage");
  writeFileSync(stub, "#!/bin/sh\n", { mode: 0o755 });
  const { status, stderr } = spawnSync(join(ROOT, "deploy/release"), [newFolder()], { env: { ...process.env, LINEAGE_BIN: stub }, encoding: "utf8" });
  assert.deepEqual([status, /lacks the app/.test(stderr)], [1, true]);
});

test("the unit, installed as the manual says, is sound, and its command serves", async (t) => {
  const root = newFolder();
  for (const folder of ["usr/local/bin", "etc/systemd/system"]) mkdirSync(join(root, folder), { recursive: true });
  const installs = linesOf(documented("docs/deploying.md", "systemctl enable"), "install ").map((line) => `install ${under(root, line)}`);
  execFileSync("sh", ["-ec", installs.join("\n")], { cwd: unpacked });
  const file = join(root, "etc/systemd/system/lineage.service");
  const unit = under(root, readFileSync(file, "utf8"));
  writeFileSync(file, unit);
  // It exits 0 for a setting that it only warns of.
  const { status, stderr } = spawnSync("systemd-analyze", ["verify", file], { encoding: "utf8" });
  assert.deepEqual([status, stderr.split("\n").filter((line) => line.includes("lineage"))], [0, []]);
  const settings = readFileSync(linesOf(unit, "EnvironmentFile=")[0], "utf8").split("\n").filter((line) => /^\w/.test(line));
  const variables = variablesOf([...linesOf(unit, "Environment="), ...settings]);
  assert.equal(variables.LINEAGE_DATA, join(root, "var/lib", linesOf(unit, "StateDirectory=")[0]));
  await assertServes(t, linesOf(unit, "ExecStart=")[0].split(" "), variables);
});

test("the Dockerfile's second stage finds what it copies, and its command serves", async (t) => {
  const image = newFolder();
  assert.equal(/FROM rust:([\d.]+)/.exec(DOCKERFILE)![1], /rust-version = "(.*)"/.exec(readProject("Cargo.toml"))![1]);
  for (const line of linesOf(DOCKERFILE, "COPY --from=build ")) {
    const paths = line.split(" ").filter((word) => !word.startsWith("--"));
    const to = join(image, paths.pop()!);
    for (const from of paths) cpSync(join(builder, from), to.endsWith("/") ? to + basename(from) : to, { recursive: true });
  }
  const variables = variablesOf(under(image, linesOf(DOCKERFILE, "ENV ")[0]).split(" "));
  assert.ok(statSync(join(image, linesOf(DOCKERFILE, "VOLUME ")[0])).isDirectory());
  assert.equal(variables.LINEAGE_LISTEN, `0.0.0.0:${linesOf(DOCKERFILE, "EXPOSE ")[0]}`);
  await assertServes(t, ["ENTRYPOINT ", "CMD "].flatMap((start) => JSON.parse(under(image, linesOf(DOCKERFILE, start)[0]))), variables);
});
