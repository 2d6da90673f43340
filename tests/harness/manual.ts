// Runs the examples of the manual as they are printed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { BINARY, readProject, type Server, type Site } from "./lineage.ts";

export function blocksOf(page: string, language = "\\w+"): string[] {
  return [...readProject(page).matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs"))].map((match) => match[1]);
}

/** The first code block of `page` that holds `text`. */
export function documented(page: string, text: string): string {
  return blocksOf(page).find((block) => block.includes(text)) ?? assert.fail(`${page} has no block with ${text}`);
}

/** Other programs may hold the default port. */
export function addressedTo(server: Server, text: string): string {
  return text.replaceAll("http://127.0.0.1:7644", server.url);
}

export function shellEnv(site: Site): NodeJS.ProcessEnv {
  return { ...site.env, PATH: `${dirname(BINARY)}:${process.env.PATH}`, no_proxy: "127.0.0.1" };
}

/** Runs a script in the site's folder, with `lineage` on the path. It must succeed. */
export function shell(site: Site, script: string): string {
  const run = spawnSync("bash", ["-ec", script], { cwd: site.folder, env: shellEnv(site), encoding: "utf8" });
  assert.equal(run.status, 0, run.stderr);
  return run.stdout;
}
