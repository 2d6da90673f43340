// An outbox's folder: one file for each decision, named so that they sort in the order they came.
// The Python client keeps the same format.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { newId } from "./id.js";

/** A draft of this age was left by a crash, before its `record` returned. If not, its writer starts again. */
const ABANDONED_MS = 60_000;

const isEntry = (name: string) => name.endsWith(".json") && !name.startsWith(".");
const isDraft = (name: string) => name.endsWith(".draft");

/** Another process on the same folder may have dealt with the file first. */
function unlessGone(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder.
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

/** False if another process took the draft for an abandoned one, and removed it. */
async function publish(path: string, text: string): Promise<boolean> {
  const draft = await open(`${path}.draft`, "wx", 0o600);
  try {
    await draft.writeFile(text).then(() => draft.sync()).finally(() => draft.close());
    await rename(`${path}.draft`, `${path}.json`);
    return true;
  } catch (error) {
    await rm(`${path}.draft`, { force: true });
    unlessGone(error as NodeJS.ErrnoException);
    return false;
  }
}

export class Spool {
  readonly folder: string;
  /** The number in the newest name. It only grows, even if the clock steps back. */
  #newest: number;
  #areParentsSynced = false;

  constructor(folder: string) {
    this.folder = resolve(folder);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.folder).filter(isDraft)) rmSync(join(this.folder, name), { force: true });
    this.#newest = readdirSync(this.folder).reduce((newest, name) => Math.max(newest, Number(/^\d{16}/.exec(name)?.[0] ?? 0)), 0);
  }

  /** Resolves once the file is on disk. A crash before that leaves a draft, which is never sent. */
  async add(text: string): Promise<void> {
    this.#newest = Math.max(this.#newest + 1, Date.now() * 1000);
    const path = join(this.folder, `${String(this.#newest).padStart(16, "0")}-${newId().slice(0, 8)}`);
    while (!(await publish(path, text)));
    await syncFolder(this.folder);
    if (!this.#areParentsSynced) await syncFolder(dirname(this.folder));
    this.#areParentsSynced = true;
  }

  /** Oldest first. */
  async names(): Promise<string[]> {
    return (await readdir(this.folder)).filter(isEntry).sort();
  }

  read(name: string): Promise<Buffer | undefined> {
    return readFile(join(this.folder, name)).catch(unlessGone);
  }

  /** It is not synced: a file that comes back after a power cut is sent again, and logged once. */
  remove(name: string): Promise<void> {
    return rm(join(this.folder, name), { force: true });
  }

  /** Gives where the file now is. */
  async setAside(name: string, why: string): Promise<string> {
    const path = join(this.folder, "refused", name);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(`${path}.why`, `${why}\n`, { mode: 0o600 });
    await rename(join(this.folder, name), path).catch(unlessGone);
    return path;
  }

  async removeAbandonedDrafts(): Promise<void> {
    for (const name of (await readdir(this.folder)).filter(isDraft)) {
      const file = await stat(join(this.folder, name)).catch(unlessGone);
      if (file && Date.now() - file.mtimeMs > ABANDONED_MS) await this.remove(name);
    }
  }
}
