// node --import tsx bench/intake.ts [ROWS] [CALLS]
// Import time and peak memory at ROWS and ten times that, and what the MCP proxy adds to a call.

import { spawnSync } from "node:child_process";
import { BINARY, Site } from "../harness/lineage.ts";
import { connect, FILESYSTEM } from "../intake/mcp-client.ts";

const [rows = 20_000, calls = 300] = process.argv.slice(2).map(Number);

// Node cannot read a child's peak memory.
const MEASURE = `import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)`;

function timeImport(count: number): number {
  const site = new Site();
  site.ok("init", "d");
  const line = (at: number): string => `${Math.floor(at / 10)},${new Date(1.7e12 + at * 1e3).toISOString()},${at % 977}.25\n`;
  const file = site.write("rows.csv", `order,at,amount\n${Array.from({ length: count }, (_, at) => line(at)).join("")}`);
  const maps = ["intent='pay'", "status='confirmed'", "subject.entity='Order'", "subject.id=order", "at=at"];
  const command = [BINARY, "import", "csv", file, "--domain", "d", "--map", ...maps, "subject.set.amount=amount + 0"];
  const run = spawnSync("python3", ["-c", MEASURE, ...command], { env: site.env, encoding: "utf8" });
  if (run.status !== 0) throw new Error(run.stderr);
  const [seconds, megabytes] = run.stdout.split(" ").map(Number);
  console.log(`import csv, ${count} rows: ${seconds.toFixed(2)} s, ${Math.round(count / seconds)} rows/s, ${megabytes.toFixed(0)} MB`);
  return seconds;
}

async function timeCalls(name: string, command: string[], path: string): Promise<number> {
  const [client, times] = [await connect(command), [] as number[]];
  for (let call = 0; call < calls; call++) {
    const start = performance.now();
    const result = await client.callTool({ name: "read_text_file", arguments: { path } });
    times.push(performance.now() - start);
    if (result.isError) throw new Error(JSON.stringify(result));
  }
  await client.close();
  const [median, slow] = [0.5, 0.99].map((share) => times.toSorted((a, b) => a - b)[Math.floor(calls * share)]);
  console.log(`MCP call, ${name}: median ${median.toFixed(2)} ms, p99 ${slow.toFixed(2)} ms`);
  return median;
}

const [small, large] = [rows, rows * 10].map(timeImport);
console.log(`Ten times the rows took ${(large / small).toFixed(1)} times as long.`);

const site = new Site();
site.ok("init", "d");
const [path, server] = [site.write("note.txt", "x".repeat(1_000)), [...FILESYSTEM, site.folder]];
const direct = await timeCalls("direct", server, path);
const proxy = [BINARY, "mcp", "--domain", "d", "--data", site.data, "--subject", "path", "--"];
const proxied = await timeCalls("through the proxy", [...proxy, ...server], path);
console.log(`The proxy adds ${(proxied - direct).toFixed(2)} ms, in which it makes two durable writes.`);
