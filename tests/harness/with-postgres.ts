// Runs a command whose tests, in Rust or TypeScript, then keep their logs in one PostgreSQL.

import { spawnSync } from "node:child_process";
import { Postgres } from "./postgres.ts";

const [program, ...args] = process.argv.slice(2);
const env = { ...process.env, LINEAGE_TEST_ENGINE: "postgres", LINEAGE_TEST_POSTGRES: new Postgres({ fsync: false }).url };
process.exitCode = spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
