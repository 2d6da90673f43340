import { readFileSync } from "node:fs";

/** A process's memory in MB, from Linux's /proc: `VmRSS` now, or `VmHWM` at its peak. */
export function memory(pid: number | undefined, field: "VmRSS" | "VmHWM" | "RssAnon"): number {
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}
