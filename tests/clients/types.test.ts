import assert from "node:assert/strict";
import { test } from "node:test";
import { readProject, Site } from "../harness/lineage.ts";
import { typesOf } from "./types.ts";

test("the clients' types are those of the served description", async () => {
  for (const [path, content] of Object.entries(await typesOf(await new Site().serve()))) {
    assert.ok(readProject(path) === content, `${path} is stale. From tests/, run: node --import tsx clients/make.ts`);
  }
});

test("the manual's reference has each field of the `record` body, and no other", async () => {
  const { schemas } = (await (await new Site().serve()).get("/api/openapi.json")).json.components;
  const { subject: _, ...own } = schemas.RecordBody.properties;
  const fields = [...Object.keys(own), ...Object.keys(schemas.SubjectBody.properties).map((name) => `subject.${name}`)];
  const section = readProject("docs/intake.md").split("### The `record` body")[1].split("\n#")[0];
  const listed = [...section.matchAll(/^\| (`[^|]+)/gm)].flatMap((row) => row[1].match(/(?<=`)[\w.]+(?=`)/g) ?? []);
  assert.deepEqual(listed.sort(), fields.sort());
});
