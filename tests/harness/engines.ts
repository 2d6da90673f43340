// Firefox and WebKit as Debian packages them, each driven by its own form of WebDriver.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { type Json, newFolder } from "./lineage.ts";
import { freePort } from "./net.ts";
import { until } from "./wait.ts";

export interface Engine {
  goto(url: string): Promise<void>;
  reload(): Promise<void>;
  /** The value of a JavaScript expression. */
  read(expression: string): Promise<Json>;
  /** Types as a keyboard does, into the element that an expression gives. */
  type(element: string, text: string): Promise<void>;
  close(): Promise<void>;
}

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** In a group of its own, so that its helpers end with it. */
function start(program: string, args: string[]): { child: ChildProcess; stop: () => void } {
  const home = newFolder();
  const child = spawn(program, args, { stdio: "ignore", detached: true, env: { ...process.env, HOME: home, TMPDIR: home } });
  const stop = (): void => void (child.pid && child.exitCode === null && !child.signalCode && process.kill(-child.pid));
  process.prependListener("exit", stop);
  return { child, stop };
}

function reach(port: number): Promise<Socket> {
  return until(() => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(() => socket, () => undefined);
  });
}

/** Marionette's messages are JSON, each after its length and a colon. */
async function* messages(socket: Socket): AsyncGenerator<Json> {
  let unread = Buffer.alloc(0);
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    for (let colon = unread.indexOf(":"); colon > 0; colon = unread.indexOf(":")) {
      const end = colon + 1 + Number(unread.subarray(0, colon));
      if (end > unread.length) break;
      yield JSON.parse(unread.subarray(colon + 1, end).toString());
      unread = unread.subarray(end);
    }
  }
}

export async function firefox(): Promise<Engine> {
  const [profile, port] = [newFolder(), freePort()];
  // With no names to look up, it reaches only the tests' own servers.
  writeFileSync(join(profile, "user.js"), `user_pref("marionette.port", ${port});\nuser_pref("network.dns.disabled", true);\n`);
  const { child, stop } = start("firefox-esr", ["--headless", "--marionette", "--no-remote", "--profile", profile]);
  const socket = await reach(port);
  const replies = messages(socket);
  await replies.next();
  let count = 0;
  async function send(command: string, parameters: object = {}): Promise<Json> {
    const message = JSON.stringify([0, ++count, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(message)}:${message}`);
    const [, , error, result] = (await replies.next()).value;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  }
  await send("NewSession");
  const read = (expression: string) => send("ExecuteScript", { script: `return ${expression}`, args: [] });
  return {
    read,
    goto: (url) => send("Navigate", { url }),
    reload: () => send("Refresh"),
    type: async (element, text) => send("ElementSendKeys", { id: (await read(element))[ELEMENT], text }),
    close: async () => void (socket.destroy(), stop(), await once(child, "exit")),
  };
}

export async function webKit(): Promise<Engine> {
  const port = freePort();
  const { child, stop } = start("xvfb-run", ["--auto-servernum", "WebKitWebDriver", `--port=${port}`]);
  (await reach(port)).destroy();
  async function send(path: string, body?: object): Promise<Json> {
    const reply = await fetch(`http://127.0.0.1:${port}${path}`, { method: body ? "POST" : "DELETE", body: JSON.stringify(body) });
    const { value } = (await reply.json()) as Json;
    if (!reply.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }
  const session = `/session/${(await send("/session", { capabilities: {} })).sessionId}`;
  const read = (expression: string) => send(`${session}/execute/sync`, { script: `return ${expression}`, args: [] });
  return {
    read,
    goto: (url) => send(`${session}/url`, { url }),
    reload: () => send(`${session}/refresh`, {}),
    type: async (element, text) => send(`${session}/element/${(await read(element))[ELEMENT]}/value`, { text }),
    close: async () => void (await send(session), stop(), await once(child, "exit")),
  };
}
