// The deployment page's nginx configuration, as printed, in front of a real server.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { blocksOf } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";
import { until } from "../harness/wait.ts";
import { Broker } from "./broker.ts";

for (const base of ["", "/decisions"]) test(`behind nginx, at ${base}/: TLS, links, large bodies, live streams, and no token in its log`, async (t) => {
  const [broker, port, folder] = [new Broker(1), freePort(), mkdtempSync(join(tmpdir(), "lineage-nginx-"))];
  const url = `https://127.0.0.1:${port}${base}`;
  const server = await broker.site.serve("--public-url", url);
  // As root, nginx's workers run as another user.
  chmodSync(folder, 0o755);
  const certificate = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -keyout key.pem -out cert.pem";
  execFileSync("openssl", [...certificate.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd: folder, stdio: "pipe" });
  const [atRoot, underPath] = blocksOf("docs/deploying.md", "nginx");
  const printed = base ? atRoot.replace(/location \/ \{.*?\}/s, () => underPath) : atRoot;
  const local = printed
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("127.0.0.1:7644", new URL(server.url).host)
    .replaceAll(/\/etc\/ssl\/lineage|\/var\/log\/nginx/g, folder);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${folder}/${kind};`);
  writeFileSync(join(folder, "nginx.conf"), `daemon off; pid ${folder}/pid; events {} http { access_log off; ${temporary.join(" ")}\n${local} }`);
  const nginx = spawn("nginx", ["-e", join(folder, "error.log"), "-c", join(folder, "nginx.conf")], { stdio: "inherit" });
  t.after(async () => {
    if (nginx.kill()) await once(nginx, "exit");
    rmSync(folder, { recursive: true, force: true });
  });

  const ca = readFileSync(join(folder, "cert.pem"));
  const send = async (path: string, token?: string, body?: string): Promise<IncomingMessage> => {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    return (await once(request(url + path, { ca, headers, method: body ? "POST" : "GET", agent: false }).end(body), "response"))[0];
  };
  const json = async (path: string, token?: string, body?: string) => JSON.parse(await text(await send(path, token, body)));
  await until(() => send("/readyz").then(text, () => false));
  assert.match((await send("/healthz")).resume().headers["strict-transport-security"] ?? "", /max-age/);

  const link = await json("/api/agent/invest/links", broker.anna, '{"role":"investor","user":"anna","entity":"Account","id":"acc"}');
  assert.ok(link.url.startsWith(`${url}/d/invest/Account/acc#`), link.url);
  const stream = await send(`/api/document/invest/decisions/stream?access_token=${link.token}`);
  let events = "";
  stream.on("data", (chunk) => (events += chunk));
  const deposit = '{"params":{"account":"acc","amount":1}}';
  const { effectId } = await json("/api/agent/invest/exec/deposit", broker.anna, deposit.padEnd(8 << 20));
  await until(() => events.includes(effectId));
  assert.equal((await json("/api/agent/invest/exec/deposit", broker.anna, deposit.padEnd((8 << 20) + 1))).error.class, "PayloadTooLarge");

  const ended = once(stream, "end");
  assert.equal(await server.stop(), 0);
  await ended;
  const log = () => readFileSync(join(folder, "lineage.log"), "utf8");
  await until(() => log().includes("/decisions/stream"));
  assert.ok(!log().includes(link.token));
});
