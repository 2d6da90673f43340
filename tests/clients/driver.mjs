// Drives the installed client for clients.test.ts: one call for each line of JSON read, and one line for its answer.

import { createInterface } from "node:readline";
import { Lineage } from "lineage-wasm/client";
import { Outbox } from "lineage-wasm/outbox";
import { parse, stringify } from "lossless-json";

const options = JSON.parse(process.argv[2]);
const target = options.folder ? new Outbox(options) : new Lineage(options);

for await (const line of createInterface(process.stdin)) {
  const [method, ...given] = parse(line);
  const answer = await target[method](...given).then(
    (value) => ({ value: ["flush", "close"].includes(method) ? { ...value, error: value.error?.message ?? null } : value }),
    (error) => ({ thrown: { status: error.status, class: error.class, message: error.message } }),
  );
  console.log(stringify(answer));
}
