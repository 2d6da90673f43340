// Writes the clients' types again from the built binary. From tests/: node --import tsx clients/make.ts

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Site } from "../harness/lineage.ts";
import { typesOf } from "./types.ts";

const server = await new Site().serve();
for (const [path, content] of Object.entries(await typesOf(server))) writeFileSync(join(ROOT, path), content);
await server.stop();
