import { execFileSync } from "node:child_process";

/** What Poppler reads in a PDF. */
export function pdftotext(pdf: Uint8Array, ...options: string[]): string {
  return execFileSync("pdftotext", [...options, "-", "-"], { input: pdf, encoding: "utf8", maxBuffer: 1 << 28 });
}
