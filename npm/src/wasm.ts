import start from "./core/core.js";

export function load(): Promise<unknown> {
  return start();
}
