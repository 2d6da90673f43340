// The manual's links, and the pages that source and tests name.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readProject, ROOT } from "../harness/lineage.ts";

const PAGES = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);

/** Without its code blocks, in which `#` starts a comment. */
function proseOf(page: string): string {
  return readProject(page).replace(/^```.*?^```/gms, "");
}

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map((match) => match[1]);
  return headings.map((heading) => heading.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-"));
}

function relativeLinksOf(page: string): string[] {
  const withoutCode = proseOf(page).replace(/`[^`\n]*`/g, "");
  const links = [...withoutCode.matchAll(/\]\(([^)\s]+)\)/g)].map((match) => match[1]);
  return links.filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path === "" ? page : join(dirname(page), path);
  if (!existsSync(join(ROOT, target))) return false;
  return anchor === undefined || anchorsOf(target).includes(anchor);
}

test("every relative link and anchor in the manual resolves", () => {
  const links = ["README.md", ...PAGES].flatMap((page) => relativeLinksOf(page).map((link) => ({ page, link })));
  assert.ok(links.length > PAGES.length);
  assert.deepEqual(links.filter(({ page, link }) => !resolves(page, link)), []);
});

test("every page that source or a test names exists", () => {
  const notOurs = [".?*", "target", "node_modules", "dist", "frozen"].map((folder) => `--exclude-dir=${folder}`);
  const found = execFileSync("grep", ["-rIoE", ...notOurs, "docs/[a-z-]+\\.md"], { cwd: ROOT, encoding: "utf8" });
  const mentions = found.trim().split("\n");
  assert.deepEqual(mentions.filter((mention) => !PAGES.includes(mention.split(":")[1])), []);
});

test("the README lists every page once", () => {
  const list = readProject("README.md").split("\n## Docs\n")[1];
  const listed = [...list.matchAll(/^\| \[.*?\]\((.*?)\)/gm)].map((match) => match[1]);
  assert.deepEqual(listed.sort(), [...PAGES].sort());
});
