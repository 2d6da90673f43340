// An auditor's download: the bodies of every reply of the range route, asked for with the encodings that Chromium accepts.
// The server's peak resident memory is read after it has sent those, and then 400 rows to 8 clients at once.

import { memory } from "../harness/memory.ts";
import { readBundle } from "../verifier/bundle.ts";
import { fetchBundles } from "../verifier/verify.ts";
import { accountOf, type Log, logOf } from "./logs.ts";
import { AS_CHROMIUM, bytesOf, send, shown, target } from "./measure.ts";

async function weigh(log: Log, url: string): Promise<void> {
  let [plain, sent, encoding] = [0, 0, ""];
  for await (const bytes of fetchBundles(url, "invest", log.auditor)) {
    const reply = await send(`${url}/api/sealed/invest/range?from=${readBundle(bytes).runs[0].start}`, log.auditor, AS_CHROMIUM);
    encoding = reply.headers["content-encoding"] ?? "no encoding";
    sent += await bytesOf(reply);
    plain += bytes.length;
  }
  console.log(`${shown(log.size)}: ${shown(plain / log.size)} bytes a decision before compression, ${shown(sent / 1e6)} MB in all with ${encoding}`);
  target(`an auditor's download at ${shown(log.size)}`, sent / log.size, "at most", 300, "bytes a decision");
}

export async function download(sizes: number[]): Promise<void> {
  for (const log of sizes.map(logOf)) {
    await log.serving(async ({ url, child }) => {
      await weigh(log, url);
      let round = 0;
      const client = async (): Promise<void> => {
        while (round < Math.min(400, log.size / 10)) {
          await bytesOf(await send(`${url}/api/sealed/invest?entity=Account&id=${accountOf(log.account(round++))}`, log.auditor, AS_CHROMIUM));
        }
      };
      await Promise.all(Array.from({ length: 8 }, client));
      target(`the server's peak memory at ${shown(log.size)}`, memory(child.pid, "VmHWM"), "at most", 200, "MB");
    });
  }
}
