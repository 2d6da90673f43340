// A folder served by Python's http.server, as the plainest of web hosts.

import { spawn } from "node:child_process";
import { once } from "node:events";

export interface Host {
  url: string;
  stop(): void;
}

export async function serveFolder(folder: string): Promise<Host> {
  const child = spawn("python3", ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", folder], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const stop = (): void => void child.kill();
  process.on("exit", stop);
  const [line] = await once(child.stdout, "data");
  return { url: `http://127.0.0.1:${/port (\d+)/.exec(String(line))?.[1]}`, stop };
}
