// Durable `exec` beside OPA as a server, on the same four checks. OPA's decision log goes to a file, and is not synced.
// `wrk.ts` has the load.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { openSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Site } from "../harness/lineage.ts";
import { freePort } from "../harness/net.ts";
import { RELEASE, target } from "./measure.ts";
import { APPLICATIONS, Lender, MINIMAL, type Peer, race, wrk } from "./wrk.ts";

const POLICY = `package mortgage

failed contains "affordable" if input.paymentsToIncome > 0.43

failed contains "equity" if input.loanToValue > 0.95

failed contains "credit_history" if {
	input.creditGrade > 5
	input.publicRecord
}

failed contains "insurable" if input.insuranceRefused

apply := {"allow": count(failed) == 0, "failed": failed}
`;

async function withOpa(work: (peer: Peer) => Promise<void>): Promise<void> {
  const [site, address] = [new Site(null), `127.0.0.1:${freePort()}`];
  const [url, log] = [`http://${address}/v1/data/mortgage/apply`, site.write("decisions.jsonl", "")];
  const flags = ["--server", "--addr", address, "--skip-version-check", "--log-level", "error", "--set", "decision_logs.console=true"];
  const child = spawn("opa", ["run", ...flags, site.write("mortgage.rego", POLICY)], { stdio: ["ignore", "ignore", openSync(log, "a")] });
  const bodies = APPLICATIONS.map((input) => ({ input }));
  const decide = (body: object): Promise<Response> => fetch(url, { method: "POST", body: JSON.stringify(body) });
  const run: Peer["run"] = async (seconds) => {
    const before = statSync(log).size;
    const round = await wrk({ site, url, headers: {}, bodies, pid: child.pid ?? 0 }, seconds);
    assert.equal(round.refused, 0);
    assert.ok(statSync(log).size - before >= 100 * round.count, "its decision log is on");
    return round;
  };
  try {
    while (child.exitCode === null && !(await decide(bodies[0]).catch(() => null))?.ok) await sleep(100);
    const verdicts = await Promise.all(bodies.map(async (body) => (await (await decide(body)).json()).result.allow));
    assert.deepEqual(verdicts, [...Array(9).fill(true), false]);
    await work({ name: "OPA", run });
  } finally {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
}

export async function opa(sizes: number[]): Promise<void> {
  if (spawnSync("opa", ["version"]).error) return console.log("OPA is not installed.");
  const ours = await Lender.open();
  const released = RELEASE ? [await Lender.open(new Site(null, RELEASE))] : [];
  try {
    await withOpa(async (theirs) => {
      const peers = [theirs, ours.peer("The full reply"), ours.peer("The minimal reply", MINIMAL), ...released.map((lender) => lender.peer("Release 0.1.0"))];
      const [opaRate, full, minimal] = await race(peers, sizes);
      target("durable exec with the full reply, over OPA", full / opaRate, "at least", 0.6, "of its rate");
      target("durable exec with the minimal reply, over OPA", minimal / opaRate, "at least", 1, "of its rate");
    });
  } finally {
    await Promise.all([ours, ...released].map(({ server }) => server.stop()));
  }
}
