// How the CLI reaches a server: whose certificates it trusts, and when it uses a proxy.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { BINARY, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";

const site = new Site().tell("deals");
const verify = (url: string, env: NodeJS.ProcessEnv) => promisify(execFile)(BINARY, ["verify", url], { env: { ...site.env, ...env } });

test("it trusts the system's authorities, and no others", async () => {
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -keyout key.pem -out cert.pem";
  const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"];
  execFileSync("openssl", [...request.split(" "), ...extensions], { cwd: site.folder, stdio: "pipe" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(site.folder, name)));
  const server = await site.serve();
  const front = createTlsServer({ key, cert }, async ({ url }, reply) => reply.end((await server.get(url)).bytes));
  const url = (await listen(front)).replace("http:", "https:");
  await assert.rejects(verify(url, {}), { code: 1, stderr: /UnknownIssuer/ });
  assert.match((await verify(url, { SSL_CERT_FILE: join(site.folder, "cert.pem") })).stdout, /Logged +holds/);
});

test("loopback never goes through a proxy", async () => {
  let connections = 0;
  const proxy = await listen(createServer().on("connection", (socket) => socket.destroy() && connections++));
  const env = { ALL_PROXY: proxy, HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: undefined, no_proxy: undefined };
  const { url } = await site.serve();
  for (const host of ["127.0.0.1", "localhost"]) assert.match((await verify(url.replace("127.0.0.1", host), env)).stdout, /Logged +holds/);
  assert.equal(connections, 0);
});
