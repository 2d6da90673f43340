// The commands that World's guide to provenance walks prints, and Fold's URLs for decisions, run as typed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { BINARY, type Json, needsVectors, Site } from "../harness/lineage.ts";
import { incidentCommits, Log } from "./setup.ts";

// These two are quoted from that guide (AILANG World, Apache-2.0).
const PAYLOAD = `payload() { curl -s "$U/v1/objects/$1?payload=true" |
  python3 -c 'import sys,json,base64; print(base64.b64decode(json.load(sys.stdin)["payload"]).decode())'; }`;

/** Its status is that of its last test, so it ends with `true`. */
const scanFor = (effectRecord: string): string => `
for h in $(curl -s "$U/v1/objects/by-semantic-id/world/invocation-record/v2?limit=500" |
           python3 -c 'import sys,json; [print(i["hash"]) for i in json.load(sys.stdin)["items"]]'); do
  payload "$h" | grep -q '${effectRecord}' && echo "$h"
done; true`;

/** A shell in which `ailang-worldd` is our binary. */
function shell(url: string): { text: (command: string) => string; json: (command: string) => Json } {
  const prelude = `set -o pipefail\nU=${url}\n${PAYLOAD}\nailang-worldd() { "$LINEAGE" --addr "$U" "$@"; }\n`;
  const env = { ...process.env, LINEAGE: BINARY };
  const text = (command: string): string => execFileSync("bash", ["-c", prelude + command], { env, encoding: "utf8" }).trim();
  return { text, json: (command) => JSON.parse(text(command)) };
}

test("the three walks, by hand, on the demo", async () => {
  const server = await new Site().demo();
  const { text, json } = shell(server.url);

  const { transitionRef, header } = json("ailang-worldd log get 5");
  const record = json(`payload ${transitionRef}`);
  assert.deepEqual(json(`payload ${record.input}`), { path: "package-lock.json" });
  const { world } = json(`payload ${record.output}`);

  const effect = json(`payload ${world.effects[0].record}`);
  assert.deepEqual([effect.effect, effect.scope, effect.budgetBefore, effect.budgetAfter], ["Workspace.Read", "worktree", 50, 49]);
  assert.match(text(`payload ${effect.requestRef}`), /^14:Workspace\.Read8:worktree1:\d+:\{"path":"package-lock\.json"\}$/);
  assert.equal(json(`payload ${effect.resultRef}`).ok, true);
  assert.equal(json(`payload ${world.plan}`).effects[0].effect, "Workspace.Read");
  assert.equal(text(scanFor(world.effects[0].record)), transitionRef);
  assert.match(text(`payload ${header.transitionFn}`), /^module tools\/read/);

  const [incident] = json("ailang-worldd object find world/mission/incident/ci-failed").items;
  assert.equal(json(`payload ${incident.hash}`).question, "Why did CI fail?");

  const head = json(`ailang-worldd world get ${text("ailang-worldd head")}`);
  assert.equal(json(`ailang-worldd log range --from ${head.revision} --limit 5`).items[0].entryHash, head.logHead);
  assert.equal(json(`ailang-worldd object get ${transitionRef}`).semanticId, "world/invocation-record/v2");
  assert.equal(json(`ailang-worldd object get ${record.input} --payload`).payload, btoa('{"path":"package-lock.json"}'));
  const [first, second] = json("ailang-worldd object find world/invocation-record/v2").items;
  assert.deepEqual(json(`ailang-worldd object find world/invocation-record/v2 --after ${first.hash} --limit 1`).items, [second]);
  assert.equal(json("curl -s $U/v1/receipts/rest:demo-6").state, "resolved");

  const absent = `sha256:${"0".repeat(64)}`;
  const pages = {
    200: ["", `object=${transitionRef}`, `object=${transitionRef}&payload=1`, `world=${head.ref}`, "from=0&entry=5", "q=anything"],
    400: ["from=0", "object=5", `object=${transitionRef}&payload=2`, `object=${absent}&object=${absent}`, "other=1"],
    404: [`object=${absent}`, `world=${absent}`, "from=0&entry=9999"],
  };
  for (const [status, queries] of Object.entries(pages)) {
    for (const query of queries) {
      const page = await server.get(`/workbench?${query}`);
      assert.deepEqual([`${page.status}`, page.headers.get("content-type")], [status, "text/html; charset=utf-8"], query);
    }
  }
});

test("the walk by name, on World's own commits", needsVectors, async () => {
  const { server } = await (await Log.start()).commit(...incidentCommits());
  const { json } = shell(server.url);
  const [incident] = json("ailang-worldd object find world/mission/incident/iter181-ci-bench-401").items;
  const { question, sources } = json(`payload ${incident.hash}`);
  assert.match(question, /^Why did PR #141/);
  assert.deepEqual(sources.map((source: string) => json(`payload ${source}`).kind), ["commit", "status"]);
});

test("the URLs for decisions, on the demo", async () => {
  const { json } = shell((await new Site().demo()).url);
  const trail = json('curl -s "$U/api/document/deals/decisions?as=customer&entity=Deal&id=42"');
  assert.deepEqual(trail.subject, { entity: "Deal", id: "deal_42" });
  const refused = trail.lineage.find((item: Json) => item.intentId === "release_payment");
  assert.deepEqual(refused.failedCondition, { entity: "deal", field: "status", op: "=", expected: "completed", actual: "in_progress" });
  assert.deepEqual(json('curl -s "$U/api/agent/deals/decisions?as=customer&entity=Deal&id=42"'), trail);
  const { effectId } = trail.lineage.find((item: Json) => item.alpha === "add" && item.status === "confirmed");
  const without = json(`curl -s "$U/api/document/deals/decisions?as=customer&entity=Deal&id=42&withoutEffect=${effectId}"`);
  assert.equal(without.counterfactual.state, null);
  assert.deepEqual(json('curl -s "$U/api/document/global/decisions?entity=Deal&id=42"').lineage[0].effectId, trail.lineage[0].effectId);
});
