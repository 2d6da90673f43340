// A real PostgreSQL on loopback, in a folder of its own. It never outlives the tests.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./net.ts";

function output(program: string, args: string[], options: object = {}): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", ...options }).trim();
}

export function psql(url: string, statement: string): string {
  return output("psql", ["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url]);
}

/** The database that stands behind each data folder. */
export const databases: Map<string, string> = new Map();

/** The bytes of the live tables, which are what an erasure reaches in PostgreSQL. */
export function dump(url: string): string {
  const text = output("pg_dump", ["--data-only", url], { maxBuffer: 1 << 30 });
  return text.replaceAll(/\\x([0-9a-f]*)/g, (_, hex) => Buffer.from(hex, "hex").toString("latin1"));
}

export class Postgres {
  readonly folder: string = mkdtempSync(join(tmpdir(), "lineage-postgres-"));
  readonly port: number = freePort();
  readonly url: string = `postgres://lineage@127.0.0.1:${this.port}`;
  /** PostgreSQL refuses to run as root. */
  readonly #user: { uid?: number; gid?: number } =
    process.getuid?.() === 0 ? { uid: Number(output("id", ["-u", "nobody"])), gid: Number(output("id", ["-g", "nobody"])) } : {};
  readonly #settings: string;
  #isRunning = false;

  /**
   * With `tls`, it has a certificate for 127.0.0.1, which is `server.crt` in its folder.
   * Without `fsync`, a commit outlasts any process but not the machine.
   */
  constructor({ tls = false, fsync = true } = {}) {
    chownSync(this.folder, this.#user.uid ?? -1, this.#user.gid ?? -1);
    this.#run(this.#program("initdb"), "-D", "data", "-U", "lineage", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
    if (tls) {
      const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -keyout server.key -out server.crt";
      this.#run("openssl", ...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE");
    }
    const secure = tls ? "-c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key" : "";
    this.#settings = `-h 127.0.0.1 -p ${this.port} -k '' -c max_connections=300 -c fsync=${fsync} ${secure}`;
    process.on("exit", () => {
      this.crash();
      rmSync(this.folder, { recursive: true, force: true });
    });
    this.start();
  }

  #program(name: string): string {
    return join(output("pg_config", ["--bindir"]), name);
  }

  #run(program: string, ...args: string[]): void {
    output(program, args, { cwd: this.folder, ...this.#user });
  }

  start(): void {
    this.#run(this.#program("pg_ctl"), "start", "-w", "-D", "data", "-l", "log", "-o", this.#settings);
    this.#isRunning = true;
  }

  /** Stops it with no checkpoint, so that the next start recovers. */
  crash(): void {
    if (this.#isRunning) this.#run(this.#program("pg_ctl"), "stop", "-w", "-D", "data", "-m", "immediate");
    this.#isRunning = false;
  }
}

/** A server that outlives this process, and this process's databases on it. */
const [SHARED, onShared] = [process.env.LINEAGE_TEST_POSTGRES, [] as string[]];
// Files that have reached the disk take many times longer to delete, and each database has 300.
process.on("exit", () => onShared.forEach((name) => psql(`${SHARED}/postgres`, `DROP DATABASE ${name} WITH (FORCE)`)));

/** The URL of a new, empty database: on `server`, else on the one that `with-postgres.ts` started, else on this process's own. */
export function newDatabase(server?: string): string {
  server ??= process.env.LINEAGE_TEST_POSTGRES ??= new Postgres().url;
  const name = `test_${randomBytes(8).toString("hex")}`;
  psql(`${server}/postgres`, `CREATE DATABASE ${name}`);
  if (server === SHARED) onShared.push(name);
  return `${server}/${name}`;
}
