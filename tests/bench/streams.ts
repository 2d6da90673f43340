// Open streams: the server's memory, and whether any event is lost. Usage: streams.ts [STREAMS] [DECISIONS]. Linux only.

import { Site } from "../harness/lineage.ts";
import { memory } from "../harness/memory.ts";
import { Stream } from "../harness/stream.ts";

const [count = 1000, decisions = 100] = process.argv.slice(2).map(Number);
const BUDGET_MB = 200;
const PATIENCE_MS = 300_000;

const site = new Site().tell("deals");
const [auditor, customer] = [site.token("deals", "auditor", "audrey"), site.token("deals", "customer", "user_x")];
const server = await site.serve();

const megabytes = (field: "VmRSS" | "VmHWM"): number => Math.round(memory(server.child.pid, field));
const [idleMB, url] = [megabytes("VmRSS"), `${server.url}/api/document/deals/decisions/stream`];
const streams: Stream[] = [];
while (streams.length < count) streams.push(await Stream.open(url, streams.length % 2 ? customer : auditor));
const openMB = megabytes("VmRSS");

const closeAll = (): void => streams.forEach((stream) => stream.close());
const patience = setTimeout(closeAll, PATIENCE_MS);
const hearing = streams.map(async (stream) => {
  const heard: string[] = [];
  try {
    while (heard.length < decisions) heard.push((await stream.take(1))[0].effectId);
  } catch {
    // What it had not heard by then is lost.
  }
  return heard;
});

const [started, written] = [performance.now(), [] as string[]];
for (let n = 0; n < decisions; n++) {
  const params = { taskId: `bench_${n}`, title: "A task", budget: 5 };
  written.push((await server.post("/api/agent/deals/exec/publish_task", customer, { params })).json.effectId);
}
const lost = (await Promise.all(hearing)).flatMap((heard) => written.filter((id, at) => !id || heard[at] !== id)).length;
const [seconds, peakMB] = [Math.round(performance.now() - started) / 1000, megabytes("VmHWM")];
console.log(JSON.stringify({ streams: count, decisions, lost, seconds, idleMB, openMB, peakMB }));
clearTimeout(patience);
closeAll();
await server.stop();
process.exitCode = lost === 0 && peakMB < BUDGET_MB ? 0 : 1;
