import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { newDatabase, psql } from "../harness/postgres.ts";
import { EXPORTED, importRows, typedSite } from "./imports.ts";
import { state } from "./support.ts";

const TABLE = `CREATE TABLE cases (id int, amount numeric(12, 4), paid bool, day date, at timestamptz, tags text[], details jsonb, note text);
  INSERT INTO cases VALUES (1, 1250.5, true, '2026-03-04', '2026-03-04 09:15:00.123Z', ARRAY['a', 'b "c"'], '{"floor": 3}', 'Café, bar');
  INSERT INTO cases (id, paid) VALUES (2, false)`;

test("PostgreSQL's own exports give every declared type, in each date style", () => {
  const [site, database] = [typedSite(), newDatabase()];
  psql(database, TABLE);
  const copy = (style: string, options = ""): string =>
    psql(database, `SET timezone = 'Europe/Berlin'; SET datestyle = '${style}'; COPY cases TO STDOUT (FORMAT csv, HEADER${options})`);
  const berlin = ["--timezone", "Europe/Berlin"];
  const money = "SELECT id, amount::money, paid, day, at, tags, details, note FROM cases";
  const exports: string[][] = [
    ["csv", copy("ISO")],
    ["csv", copy("ISO", ", NULL '\\N', DELIMITER ';'"), "--null", "\\N"],
    ["csv", copy("SQL, MDY"), ...berlin, "--date-order", "month-first"],
    ["csv", copy("German"), ...berlin, "--date-order", "day-first"],
    ["csv", copy("Postgres, DMY"), ...berlin, "--date-order", "day-first"],
    ["csv", psql(database, `COPY (${money}) TO STDOUT (FORMAT csv, HEADER)`)],
    ["jsonl", psql(database, "SELECT to_json(cases) FROM cases")],
    ["jsonl", psql(database, "SELECT json_agg(cases) FROM cases")],
  ];
  for (const [at, [format, file, ...flags]] of exports.entries()) {
    assertCovers(importRows(site, format, file, flags, EXPORTED.maps), { stderr: "", taken: at ? 0 : 2, skipped: at ? 2 : 0 });
  }
  assertCovers(state(site, "d").Case, EXPORTED.rows);
});
