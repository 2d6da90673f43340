// Decisions a second on a pricing table, natively and with no log, beside GoRules ZEN. Both get the same seeded
// inputs as JSON values and give JSON values, and every answer is compared. They take turns, for five rounds.
//
// Lineage's figure is one thread of lineage-wasm/examples/decide.rs: reading the parameters, all six stages, and laying
// out the record's parts. ZEN runs through its Node binding, which costs time of its own. So it is measured three ways,
// and the target is the best of them: one call at a time, 64 at a time on its own threads, and by its own clock, which
// leaves the binding out.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { inTurns, shown, stopwatch, target } from "./measure.ts";

interface Input {
  points: number;
  amount: number;
}

interface ZenReply {
  result: unknown;
  /** Such as `12.5µs`. */
  performance: string;
}

interface ZenDecision {
  evaluate(input: Input): Promise<ZenReply>;
}

interface Table {
  inputs: Record<string, string>;
  outputs: Record<string, string>;
  rows: (string | number)[][];
}

const DOMAIN = fileURLToPath(new URL("pricing.yaml", import.meta.url));
const SECONDS_IN: Record<string, number> = { ns: 1e-9, µs: 1e-6, ms: 1e-3, s: 1 };

/** Each row is met, and so is each bound. */
function inputsOf(count: number): Input[] {
  return Array.from({ length: count }, (_, n) => ({ points: 620 + ((n * 37) % 121), amount: 500 * (1 + ((n * 7) % 23)) }));
}

function column(field: string): object {
  return { id: field, name: field, field };
}

function zenDecision({ inputs, outputs, rows }: Table): ZenDecision {
  const names = [...Object.keys(inputs), ...Object.keys(outputs)];
  const rules = rows.map((row, at) => ({ _id: `${at}`, ...Object.fromEntries(row.map((cell, of) => [names[of], cell === "-" ? "" : `${cell}`])) }));
  const content = { hitPolicy: "first", inputs: Object.keys(inputs).map(column), outputs: Object.keys(outputs).map(column), rules };
  const nodes = [
    { id: "in", name: "in", type: "inputNode" },
    { id: "table", name: "table", type: "decisionTableNode", content },
    { id: "out", name: "out", type: "outputNode" },
  ];
  const edges = [{ id: "a", sourceId: "in", targetId: "table" }, { id: "b", sourceId: "table", targetId: "out" }];
  const { ZenEngine } = createRequire(new URL("zen/", import.meta.url))("@gorules/zen-engine");
  return new ZenEngine().createDecision({ nodes, edges });
}

async function evaluateAll(decision: ZenDecision, inputs: Input[], atOnce: number): Promise<ZenReply[]> {
  const replies: ZenReply[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    for (let at = next++; at < inputs.length; at = next++) replies[at] = await decision.evaluate(inputs[at]);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return replies;
}

function secondsOf({ performance }: ZenReply): number {
  const [, figure, unit] = /^([\d.]+)(\D+)$/.exec(performance) ?? assert.fail(`ZEN took ${performance}`);
  return Number(figure) * SECONDS_IN[unit];
}

export async function tables(sizes: number[]): Promise<void> {
  const inputs = inputsOf(Math.min(50_000, sizes[sizes.length - 1]));
  const decision = zenDecision(parse(readFileSync(DOMAIN, "utf8")).tables.pricing);
  const program = process.env.LINEAGE_BENCH_DECIDE ?? assert.fail("tests/bench/run builds what this needs");
  const answers = (await evaluateAll(decision, inputs, 64)).map((reply) => reply.result);
  const lineage = async (): Promise<number> => {
    const run = JSON.parse(execFileSync(program, [DOMAIN], { input: JSON.stringify(inputs), encoding: "utf8", maxBuffer: 1 << 28 }));
    assert.deepEqual(run.answers, answers);
    return inputs.length / run.seconds;
  };
  const zen = (atOnce: number) => async (): Promise<number> => {
    const elapsed = stopwatch();
    await evaluateAll(decision, inputs, atOnce);
    return inputs.length / (elapsed() / 1000);
  };
  const zenByItsClock = async (): Promise<number> => {
    const replies = await evaluateAll(decision, inputs, 1);
    return inputs.length / replies.reduce((sum, reply) => sum + secondsOf(reply), 0);
  };
  const [ours, ...theirs] = await inTurns([lineage, zen(1), zen(64), zenByItsClock], 5);
  console.log(`${shown(inputs.length)} inputs, with ${new Set(answers.map((answer) => JSON.stringify(answer))).size} distinct answers, the same from both.`);
  console.log(`Lineage: ${shown(ours)} decisions a second`);
  console.log(`ZEN: ${shown(theirs[0])} one at a time, ${shown(theirs[1])} at 64 at a time, ${shown(theirs[2])} by its own clock`);
  target("decisions a second, over ZEN's best", ours / Math.max(...theirs), "at least", 1, "times");
}
