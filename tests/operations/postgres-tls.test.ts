// Addresses that work in psql, against a PostgreSQL that demands TLS, passwords and client certificates.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { BINARY, newFolder, Site } from "../harness/lineage.ts";
import { newDatabase, Postgres, psql } from "../harness/postgres.ts";

const folder = newFolder();
const file = (name: string) => join(folder, name);
const openssl = (command: string) => execFileSync("openssl", command.split(" "), { cwd: folder, stdio: "pipe" });
const KEY = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
const LIBPQ = "uselibpqcompat=true";

let postgres: Postgres, site: Site, database: string;

function selfSigned(name: string, subject: string): void {
  openssl(`req -x509 ${KEY} -subj /CN=${subject} -keyout ${name}.key -out ${name}.crt`);
}

/** With no `extensions` it is of X.509 version 1, under OpenSSL before 3.2. */
function issue(name: string, subject: string, extensions?: string, days = 2): void {
  openssl(`req ${KEY} -subj /CN=${subject} -keyout ${name}.key -out request`);
  writeFileSync(file("extensions"), extensions ?? "");
  openssl(`x509 -req -in request -CA ca.crt -CAkey ca.key -days ${days} -out ${name}.crt${extensions ? " -extfile extensions" : ""}`);
}

function present(name: string): void {
  for (const kind of ["crt", "key"]) writeFileSync(join(postgres.folder, `server.${kind}`), readFileSync(file(`${name}.${kind}`)));
  postgres.crash();
  postgres.start();
}

/** Connects, or fails for `cause`. With libpq's meanings, psql must do likewise. */
function check(query: string, cause?: RegExp, { user = "lineage", env = {} } = {}): void {
  const url = `${database.replace("lineage@", `${user}@`)}?${query}`;
  const options = { env: { ...site.env, HOME: folder, ...env }, encoding: "utf8" as const };
  const { status, stderr } = spawnSync(BINARY, ["key", "--database", url], options);
  assert.equal(status, cause ? 2 : 0, `${query}: ${stderr}`);
  if (cause) assert.match(stderr, cause);
  assert.doesNotMatch(stderr, /hunter/);
  if (query.endsWith(`&${LIBPQ}`)) {
    const theirs = spawnSync("psql", ["-Xwc", "SELECT 1", url.replace(`&${LIBPQ}`, "")], options);
    assert.equal(theirs.status === 0, !cause, `psql, ${query}: ${theirs.stderr}`);
  }
}

before(() => {
  for (const [name, subject] of [["ca", "authority"], ["stranger", "authority"], ["self", "127.0.0.1"], ["self-elsewhere", "db.example"]]) {
    selfSigned(name, subject);
  }
  issue("here", "db", "subjectAltName=IP:127.0.0.1");
  issue("elsewhere", "127.0.0.1", "subjectAltName=IP:127.0.0.2");
  issue("expired", "db", "subjectAltName=IP:127.0.0.1", -1);
  issue("plain", "db");
  issue("client", "by_certificate");

  postgres = new Postgres({ tls: true });
  database = newDatabase(postgres.url);
  psql(database, "CREATE ROLE by_certificate LOGIN SUPERUSER; CREATE ROLE by_password LOGIN SUPERUSER PASSWORD 'hunter2'");
  cpSync(file("ca.crt"), join(postgres.folder, "ca.crt"));
  psql(database, "ALTER SYSTEM SET ssl_ca_file = '../ca.crt'");
  const rules = [["by_certificate", "cert"], ["by_password", "scram-sha-256"], ["lineage", "trust"]];
  writeFileSync(join(postgres.folder, "data/pg_hba.conf"), rules.map(([user, method]) => `hostssl all ${user} 127.0.0.1/32 ${method}\n`).join(""));
  site = new Site(null);
});

test("the issuer and the name are checked in every mode, unless libpq's meanings are asked for", () => {
  present("elsewhere");
  for (const mode of ["prefer", "require", "verify-ca", "verify-full"]) {
    check(`sslmode=${mode}`, /UnknownIssuer.*sslrootcert.*uselibpqcompat=true/);
    check(`sslmode=${mode}&sslrootcert=${file("ca.crt")}`, /not valid for name/);
  }
  check(`sslmode=require&${LIBPQ}`);
  check(`sslmode=require&sslrootcert=${file("stranger.crt")}&${LIBPQ}`, /certificate/);
  check(`sslmode=verify-ca&sslrootcert=${file("ca.crt")}&${LIBPQ}`);
  check(`sslmode=verify-ca&sslrootcert=${file("stranger.crt")}&${LIBPQ}`, /certificate/);
  check(`sslmode=verify-ca&${LIBPQ}`, /verify-ca needs sslrootcert/);
  check(`sslmode=verify-full&sslrootcert=${file("ca.crt")}&${LIBPQ}`, /not valid for name/);
  present("plain");
  check(`sslmode=require&${LIBPQ}`);
  present("expired");
  for (const root of ["ca.crt", "expired.crt"]) check(`sslmode=verify-ca&sslrootcert=${file(root)}&${LIBPQ}`, /expired/i);
});

test("a self-signed certificate is its own root, and is for its common name", () => {
  present("self");
  check(`sslmode=verify-full&sslrootcert=${file("self.crt")}`);
  check(`sslmode=verify-full&sslrootcert=${file("self.crt")}&${LIBPQ}`);
  check(`sslmode=verify-full&sslrootcert=${file("stranger.crt")}&${LIBPQ}`, /certificate/);
  present("self-elsewhere");
  check(`sslmode=verify-full&sslrootcert=${file("self-elsewhere.crt")}&${LIBPQ}`, /not valid for name/);
  check(`sslmode=verify-ca&sslrootcert=${file("self-elsewhere.crt")}&${LIBPQ}`);
});

test("the system's roots, client certificates, and the variables", () => {
  present("here");
  check("sslrootcert=system", undefined, { env: { SSL_CERT_FILE: file("ca.crt") } });
  check("sslrootcert=system", /UnknownIssuer/);
  check("sslrootcert=system&sslmode=prefer", /needs sslmode=verify-full/);

  const root = `sslmode=verify-full&sslrootcert=${file("ca.crt")}`;
  const holder = { user: "by_certificate" };
  check(`${root}&sslcert=${file("client.crt")}&sslkey=${file("client.key")}&${LIBPQ}`, undefined, holder);
  check(root, undefined, { ...holder, env: { PGSSLCERT: file("client.crt"), PGSSLKEY: file("client.key") } });
  check(`${root}&${LIBPQ}`, /requires a valid client certificate/, holder);
  check(`${root}&sslcert=${file("client.crt")}`, /client\.crt: sslkey must be a PEM key/, holder);
  check(`${root}&sslcrl=revoked.pem`, /unknown option `sslcrl`/);

  check(root, undefined, { user: "by_password", env: { PGPASSWORD: "hunter2" } });
  check(root, /password authentication failed/, { user: "by_password", env: { PGPASSWORD: "hunter3" } });
  check("", undefined, { env: { PGSSLMODE: "verify-full", PGSSLROOTCERT: file("ca.crt") } });
  check("", /no encryption/, { env: { PGSSLMODE: "disable" } });
  check("", /PGSSLMODE\) is "always"/, { env: { PGSSLMODE: "always" } });

  const home = newFolder();
  mkdirSync(join(home, ".postgresql"));
  for (const [from, to] of [["ca.crt", "root.crt"], ["client.crt", "postgresql.crt"], ["client.key", "postgresql.key"]]) {
    cpSync(file(from), join(home, ".postgresql", to));
  }
  check(`sslmode=verify-full&${LIBPQ}`, undefined, { ...holder, env: { HOME: home } });
});

test("a certificate saved with a BOM and CRLF is read", () => {
  present("here");
  writeFileSync(file("windows.crt"), `\ufeff${readFileSync(file("ca.crt"), "utf8").replaceAll("\n", "\r\n")}`);
  check(`sslmode=verify-full&sslrootcert=${file("windows.crt")}`);
});
