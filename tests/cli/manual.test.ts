// The example in docs/http.md, run as printed but for its port.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { test } from "node:test";
import { BINARY, readProject, Site } from "../harness/lineage.ts";

test("from a domain file to a refusal", async () => {
  const [site, probe] = [new Site(), await new Site().serve()];
  await probe.stop();
  const address = new URL(probe.url).host;
  const printed = /```sh\n(.*?)```/s.exec(readProject("docs/http.md"))[1];
  const script = printed.replace("lineage serve", `lineage serve --listen ${address} >/dev/null 2>&1`).replace("127.0.0.1:7644", address);
  const env = { ...site.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", `trap 'kill $!' EXIT\n${script}`], { cwd: site.folder, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const refund = JSON.parse(stdout.slice(stdout.indexOf("{\n"))).lineage[1];
  assert.deepEqual([refund.failedCheck, refund.recourse.changes], ["within_total", [{ param: "amount", value: 80 }]]);
});
