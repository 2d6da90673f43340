// Builds dist/. Arguments go to wasm-pack. The widget is taken from the binary, so that both have one hash.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const dist = join(root, "npm/dist");

function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  execFileSync(program, args, { cwd: root, stdio: "inherit", env: { ...process.env, ...env } });
}

rmSync(dist, { recursive: true, force: true });
for (const [name, crate] of [["core", "lineage-wasm"], ["verifier", "lineage-wasm/verifier"]]) {
  const place = ["--target", "web", "--no-pack", "--out-dir", join(dist, name), "--out-name", name];
  // The small verifier is built for size, and so with the profile of the pages.
  const options = process.argv.slice(2).flatMap((option) => (name === "verifier" && option === "--release" ? ["--profile", "wasm"] : [option]));
  run("wasm-pack", ["build", crate, ...place, ...options, "--", "--locked"], { CARGO_TARGET_DIR: join(root, "target/web") });
  // npm would obey it, and pack nothing of the folder.
  rmSync(join(dist, name, ".gitignore"));
}

const app = mkdtempSync(join(tmpdir(), "lineage-app-"));
const exporting = ["export", app, "--app-only"];
if (process.env.LINEAGE_BIN) run(process.env.LINEAGE_BIN, exporting);
else run("cargo", ["run", "--release", "--locked", "--", ...exporting]);
const WIDGET = ["widget.js", "first.js", "place.js", "wasm/first.js", "wasm/first_bg.wasm", "wasm/widget.js", "wasm/widget_bg.wasm"];
for (const file of WIDGET) cpSync(join(app, file), join(dist, file));
cpSync(join(app, "languages"), join(dist, "languages"), { recursive: true });
rmSync(app, { recursive: true });

run(join(root, "npm/node_modules/.bin/tsc"), ["--project", "npm"]);
