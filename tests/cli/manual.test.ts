// The example in docs/http.md, run as printed but for its port.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Site } from "../harness/lineage.ts";
import { blocksOf, shell } from "../harness/manual.ts";
import { freePort } from "../harness/net.ts";

test("from a domain file to a refusal", () => {
  const [address, [printed]] = [`127.0.0.1:${freePort()}`, blocksOf("docs/http.md", "sh")];
  const script = printed.replace("lineage serve", `lineage serve --listen ${address} >/dev/null 2>&1`).replace("127.0.0.1:7644", address);
  const stdout = shell(new Site(), `trap 'kill $!' EXIT\n${script}`);
  const refund = JSON.parse(stdout.slice(stdout.indexOf("{\n"))).lineage[1];
  assert.deepEqual([refund.failedCheck, refund.recourse.changes], ["within_total", [{ param: "amount", value: 80 }]]);
});
