// The JSON Schema of a domain file, held to the examples and to the reader.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv } from "ajv";
import { parse } from "yaml";
import { type Json, readProject, ROOT, Site } from "../harness/lineage.ts";
import { blocksOf } from "../harness/manual.ts";

const site = new Site();
const schema: Json = JSON.parse(site.ok("domain", "schema"));
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(schema);
const sample = readProject("tests/cli/every-key.yaml");

/** Where `every-key.yaml` has a mapping of each definition. */
const PLACES: Record<string, string> = {
  controller: "controller",
  retention: "retention",
  table: "tables.rate",
  input: "tables.rate.inputs.size",
  output: "tables.rate.outputs.rate",
  entity: "entities.Permit",
  field: "entities.Permit.fields.holder",
  role: "roles.agent",
  sight: "roles.agent.sees.Permit",
  preapproval: "roles.agent.preapproval",
  grant: "roles.agent.preapproval.grant",
  intent: "intents.act",
  param: "intents.act.params.size",
  value: "intents.act.values.price",
  scorecard: "intents.act.values.points",
  factor: "intents.act.values.points.factors.0",
  check: "intents.act.conditions.0",
  effect: "intents.act.effects.0",
  irreversible: "intents.act.irreversible",
  cost: "intents.act.cost",
  invariant: "invariants.0",
  test: "tests.0",
  earlierProposal: "tests.0.given.0",
  proposal: "tests.0.propose",
  expectation: "tests.0.expect",
};

function assertValid(source: string, what: string): void {
  assert.ok(validate(parse(source)), `${what}: ${JSON.stringify(validate.errors)}`);
}

function sampleWith(place: string, key: string, value: Json): Json {
  const file = parse(sample);
  place.split(".").filter(Boolean).reduce((node, step) => node[step], file)[key] = value;
  return file;
}

/** The reader lists what it takes when it meets something that is like none of it. */
function choices(file: Json): string[] {
  const { stderr } = site.run("domain", "check", site.write("probe.json", JSON.stringify(file, null, 1)));
  return (/\(use one of: (.*)\)$/m.exec(stderr) ?? assert.fail(stderr))[1].split(", ").toSorted();
}

test("the starter file names a schema that is beside it", () => {
  site.ok("domain", "init", "shop");
  const starter = readFileSync(join(site.folder, "shop.yaml"), "utf8");
  const [, named] = /^# yaml-language-server: \$schema=(.*)/.exec(starter) ?? assert.fail(starter);
  assert.deepEqual(JSON.parse(readFileSync(join(site.folder, named), "utf8")), schema);
  assertValid(starter, "the starter");
});

test("every example is valid, in both editions", () => {
  const tracked = (pattern: string): string[] => execFileSync("find", ["docs", "examples", "public", "tests", "-name", "node_modules", "-prune", "-o", "-name", pattern, "-print"], { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  const files = tracked("*.yaml").map((path) => [path, readProject(path)]);
  const blocks = tracked("*.md").flatMap((page) => blocksOf(page, "yaml").map((block) => [page, block]));
  const examples = [...files, ...blocks].filter(([, source]) => /^domain: /m.test(source));
  const converted = site.ok("domain", "convert", join(ROOT, "server/intake/tests/dmn/models/drools.dmn"), "--domain", "fees");
  assert.ok(examples.length >= 10);
  for (const [path, source] of [...examples, ["a converted model", converted]]) assertValid(source, path);
});

test("mistakes are marked", () => {
  const mistakes = [["intents.act", "condition", []], ["tables.rate", "hit", "last"], ["roles.agent", "audits", "yes"], ["", "edition", 1], ["", "edition", undefined], ["intents.act.effects.0", "remove", "permit"]] as const;
  for (const [place, key, value] of mistakes) assert.equal(validate(sampleWith(place, key, value)), false, key);
});

test("it has the very keys and choices that the reader takes", () => {
  const mappings = Object.keys(schema.definitions).filter((name) => schema.definitions[name].properties);
  assert.deepEqual(mappings.toSorted(), Object.keys(PLACES).toSorted());
  for (const [name, place] of [["the file", ""], ...Object.entries(PLACES)]) {
    const { properties } = place ? schema.definitions[name] : schema;
    assert.deepEqual(Object.keys(properties).toSorted(), choices(sampleWith(place, "qqqqqqqqqq", 1)), name);
    for (const key of Object.keys(properties).filter((known) => properties[known].enum && known !== "edition")) {
      assert.deepEqual(properties[key].enum.toSorted(), choices(sampleWith(place, key, "qqqqqqqqqq")), `${key} of ${name}`);
    }
  }
});
