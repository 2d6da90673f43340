import assert from "node:assert/strict";
import { test } from "node:test";
import { readProject, Site } from "../harness/lineage.ts";
import { typesOf } from "./types.ts";

test("the clients' types are those of the served description", async () => {
  for (const [path, content] of Object.entries(await typesOf(await new Site().serve()))) {
    assert.ok(readProject(path) === content, `${path} is stale. From tests/, run: node --import tsx clients/make.ts`);
  }
});
