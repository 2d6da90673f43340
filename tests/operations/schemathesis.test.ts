// Requests that schemathesis makes up from the served description. LINEAGE_EXAMPLES sets how many for each route.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { Broker, setting } from "./broker.ts";

// It is left out that valid input is accepted, since the rules refuse much that fits the schema, and that invalid input
// is refused, since an empty parameter counts as absent.
const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

/** Without these, nearly every request would end at "domain not found". */
const CONFIG = `
[parameters]
"path.domain" = "invest"
"path.intent" = "deposit"
`;

test("schemathesis finds no failure and no reply that the description lacks", async (t) => {
  const broker = new Broker(100);
  const { site } = broker;
  const server = await site.serve("--rate-limit", "off", "--request-log", "off");
  const runs = [
    ["writer", site.token("invest", "operations", "olga"), "^/api/agent/"],
    ["auditor", broker.auditor, "^/api/(sealed|document|session|agent/.*/links)"],
    ["admin", site.ok("token", "new", "--admin"), "^/(?!api/(agent|sealed|document))"],
  ];
  for (const [name, token, paths] of runs) {
    await t.test(`as ${name}`, async (t) => {
      const args = ["--config-file", site.write("schemathesis.toml", CONFIG), "run", `${server.url}/api/openapi.json`, "--checks", CHECKS];
      args.push("-H", `Authorization: Bearer ${token}`, "--include-path-regex", paths, "--max-examples", String(setting("LINEAGE_EXAMPLES", 10)));
      // A stream never ends, and nothing may be sent to an address that was made up.
      args.push("--exclude-path-regex", "/stream$|^/api/webhooks", "--phases", "fuzzing", "--seed", "1", "--max-redirects", "0", "--no-color");
      const [failure, output] = await new Promise<[Error | null, string]>((resolve) => {
        execFile("schemathesis", args, { cwd: site.folder, maxBuffer: 1 << 26 }, (error, stdout) => resolve([error, stdout]));
      });
      assert.ok(!failure, `${output}\n${failure?.message}\n${server.log}`);
      t.diagnostic(/\d+ generated.*/.exec(output)?.[0] ?? assert.fail(output));
    });
  }
  broker.audit();
});
