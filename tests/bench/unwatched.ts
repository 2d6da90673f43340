// A tab whose network nobody inspects. Playwright always does, which makes the tab keep a copy of each reply.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { executable } from "../harness/browser.ts";
import { type Json, newFolder } from "../harness/lineage.ts";

export interface Tab {
  /** The value of an expression, awaited. */
  evaluate(expression: string): Promise<Json>;
  /** The ids of the processes that draw pages. */
  renderers(): Promise<number[]>;
}

export async function unwatched<T>(url: string, work: (tab: Tab) => Promise<T>): Promise<T> {
  const flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--remote-debugging-pipe"];
  const browser = spawn(executable(), [...flags, `--user-data-dir=${newFolder()}`], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [heard, closed] = [new EventEmitter(), once(browser, "close")];
  let [rest, sent] = ["", 0];
  (browser.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk) => {
    const messages = (rest + chunk).split("\0");
    rest = messages.pop() ?? "";
    for (const message of messages.map((text) => JSON.parse(text))) heard.emit(message.method ?? `${message.id}`, message);
  });
  const send = async (method: string, params: Json = {}, sessionId?: string): Promise<Json> => {
    (browser.stdio[3] as Writable).write(`${JSON.stringify({ id: ++sent, method, params, sessionId })}\0`);
    const [reply] = await Promise.race([once(heard, `${sent}`), closed]);
    if (!reply?.result || reply.result.exceptionDetails) throw new Error(`${method}: ${JSON.stringify(reply)}`);
    return reply.result;
  };
  try {
    const { sessionId } = await send("Target.attachToTarget", { ...(await send("Target.createTarget", { url: "about:blank" })), flatten: true });
    await send("Page.navigate", { url }, sessionId);
    return await work({
      evaluate: async (expression) => (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }, sessionId)).result.value,
      renderers: async () => (await send("SystemInfo.getProcessInfo")).processInfo.flatMap(({ type, id }: Json) => (type === "renderer" ? [id] : [])),
    });
  } finally {
    // Chromium ends with its pipe. A signal would reach only the script that a distribution wraps it in.
    (browser.stdio[3] as Writable).end();
    await closed;
  }
}
