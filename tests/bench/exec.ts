// Durable `POST exec` from 64 kept-alive clients, which run on the same machine and take their share of its processors.
// They write HTTP by hand, since Node's own client would take a third of them.
// Each of 3 rounds places as many orders as half the smallest size, up to 5,000, over a fifth as many accounts as that size.
// The batch is the orders over the distinct checkpoints in their receipts.
//
// After each round, Python's sqlite3 inserts as many random rows of the entries' mean size into one bare table on the same
// disk, in commits of that batch, with WAL and `synchronous = FULL` as in the store.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { join } from "node:path";
import { head } from "../harness/net.ts";
import { AGENTS, accountOf, agentOf, history, Log, ORDER } from "./logs.ts";
import { median, python, shown, stopwatch, target } from "./measure.ts";

const CLIENTS = 64;
const BARE = `import os, sqlite3, sys, time
store, path, count, batch = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
newest = "SELECT length(leaf) + length(body) + length(parts) AS size FROM entries ORDER BY entry DESC LIMIT ?"
size = round(sqlite3.connect(f"file:{store}?mode=ro", uri=True).execute(f"SELECT avg(size) FROM ({newest})", [count]).fetchone()[0])
db = sqlite3.connect(path, isolation_level=None)
db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 8000;"
    "CREATE TABLE IF NOT EXISTS bare (id INTEGER PRIMARY KEY, body BLOB)")
rows = [(os.urandom(size),) for _ in range(count)]
start = time.perf_counter()
for at in range(0, count, batch):
    db.execute("BEGIN IMMEDIATE")
    db.executemany("INSERT INTO bare (body) VALUES (?)", rows[at:at + batch])
    db.execute("COMMIT")
print(count / (time.perf_counter() - start), size)`;

/** The body of the next reply on a connection, which must be a success. */
async function replyOf(chunks: AsyncIterator<string>): Promise<string> {
  for (let received = ""; ; ) {
    received += (await chunks.next()).value ?? assert.fail(`the connection ended after: ${received}`);
    const [headers, length] = /^.*?content-length: (\d+).*?\r\n\r\n/is.exec(received) ?? [];
    if (!headers || received.length < headers.length + Number(length)) continue;
    assert.ok(received.startsWith("HTTP/1.1 200"), received);
    return received.slice(headers.length);
  }
}

export async function exec(sizes: number[]): Promise<void> {
  const scale = Math.min(10_000, sizes[0]);
  const [accounts, count] = [scale / 5, scale / 2];
  const log = new Log(history(accounts, 3));
  const tokens = Array.from({ length: AGENTS }, (_, agent) => log.token("agent", agentOf(agent)));
  const ratios: number[] = [];
  await log.serving(async ({ url }) => {
    for (let next = 0; ratios.length < 3; ) {
      const [end, replies, elapsed] = [next + count, [] as string[], stopwatch()];
      const client = async (): Promise<void> => {
        const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true }).setEncoding("latin1");
        const chunks = socket[Symbol.asyncIterator]();
        while (next < end) {
          const account = next++ % accounts;
          const body = JSON.stringify({ params: { account: accountOf(account), asset: "bond", amount: 10 + (next % 50) } });
          socket.write(head("POST", `/api/agent/invest/exec/${ORDER}`, tokens[account % AGENTS], `Content-Length: ${body.length}`) + body);
          replies.push(await replyOf(chunks));
        }
        socket.destroy();
      };
      await Promise.all(Array.from({ length: CLIENTS }, client));
      const ours = (1000 * count) / elapsed();
      const batch = count / new Set(replies.map((reply) => JSON.parse(reply).receipt.checkpoint)).size;
      const files = [join(log.site.data, "lineage.sqlite"), join(log.site.folder, "bare.sqlite")];
      const [bare, size] = python(BARE, [...files, count, Math.round(batch)]).split(" ").map(Number);
      console.log(`exec ${shown(ours)} a second, ${shown(batch)} to a commit; bare SQLite ${shown(bare)} rows of ${shown(size)} bytes a second`);
      ratios.push(ours / bare);
    }
  });
  target("durable exec over bare SQLite", median(ratios), "at least", 0.25, "of its rate");
}
