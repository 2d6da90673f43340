// What the tests of the ways in share.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { BINARY, type Json, readProject, type Server, Site } from "../harness/lineage.ts";

/** A site with an open domain, and what `init` printed. */
export function opened(domain: string): { site: Site; app: string; auditor: string; key: string } {
  const site = new Site();
  const { tokens, key } = JSON.parse(site.ok("init", domain, "--json"));
  return { site, ...tokens, key };
}

/** Every decision that `query` finds, across pages. */
export function decisions(site: Site, domain: string, ...query: string[]): Json[] {
  const items: Json[] = [];
  for (let after: string[] = []; ; ) {
    const page = JSON.parse(site.ok("decisions", "--domain", domain, "--json", "--limit", "500", ...query, ...after));
    items.push(...page.lineage);
    if (page.next === null) return items;
    after = ["--after", String(page.next)];
  }
}

export function state(site: Site, domain: string): Json {
  return JSON.parse(site.ok("state", "--domain", domain));
}

/** The code block of the README or docs/intake.md that holds `text`. */
export function documented(text: string): string {
  const blocks = [...(readProject("README.md") + readProject("docs/intake.md")).matchAll(/```\w+\n(.*?)```/gs)].map((match) => match[1]);
  return blocks.find((block) => block.includes(text)) ?? assert.fail(`the manual has no block with ${text}`);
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

export async function until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 1200; tries++) {
    const found = await probe();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.fail(`it never held that ${probe}`);
}
