// Durable `exec` on PostgreSQL, beside plain inserts into the same server, which runs on this machine with its default settings.
// `wrk.ts` has the load. For the inserts, pgbench has as many connections. Each commits one row at a time, of the size of a stored
// entry, into a table with a primary key.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Site } from "../harness/lineage.ts";
import { newDatabase, psql } from "../harness/postgres.ts";
import { RELEASE, target } from "./measure.ts";
import { CLIENTS, Lender, MINIMAL, type Peer, race } from "./wrk.ts";

/** About what one connection inserts in a second. A count, unlike a time, gives figures however slow the machine is. */
const EACH_SECOND = 200;

function plainInserts(bytes: number): Peer {
  const [site, database] = [new Site(null), newDatabase()];
  psql(database, "CREATE TABLE plain (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body BYTEA NOT NULL)");
  const script = site.write("insert.sql", `INSERT INTO plain (body) VALUES ('\\x${"a5".repeat(bytes)}');`);
  const run: Peer["run"] = async (seconds) => {
    const log = join(site.folder, "times");
    const flags = ["-n", "-M", "prepared", `-c${CLIENTS}`, `-t${EACH_SECOND * seconds}`, "-f", script, "-l", "--log-prefix", log];
    const running = promisify(execFile)("pgbench", [...flags, database]);
    const rate = Number(/^tps = ([\d.]+)/m.exec((await running).stdout)?.[1]);
    const lines = readFileSync(`${log}.${running.child.pid}`, "utf8").trim().split("\n");
    const times = lines.map((line) => Number(line.split(" ")[2]) / 1000).toSorted((a, b) => a - b);
    return { rate, p99: times[Math.floor(0.99 * times.length)], micros: 0 };
  };
  return { name: `Plain inserts of ${bytes} bytes`, run };
}

export async function postgres(sizes: number[]): Promise<void> {
  const ours = await Lender.open(new Site(newDatabase()));
  const released = RELEASE ? [await Lender.open(new Site(newDatabase(), RELEASE))] : [];
  try {
    await ours.peer("").run(1);
    const bytes = Number(ours.site.sql("SELECT round(avg(length(leaf) + length(body) + length(parts))) FROM entries WHERE entry > 0"));
    const peers = [plainInserts(bytes), ours.peer("The full reply"), ours.peer("The minimal reply", MINIMAL)];
    const [plain, full, minimal] = await race([...peers, ...released.map((lender) => lender.peer("Release 0.1.0"))], sizes);
    target("durable exec on PostgreSQL with the full reply, over plain inserts", full / plain, "at least", 0.5, "of their rate");
    target("the same with the minimal reply", minimal / plain, "at least", 0.5, "of their rate");
  } finally {
    await Promise.all([ours, ...released].map(({ server }) => server.stop()));
  }
}
