// Rows that a CSV parser alone would misread: stray quotes, totals, and the tables that databases' shells print.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import type { Json } from "../harness/lineage.ts";
import { FILED, importRows } from "./imports.ts";
import { opened, state } from "./support.ts";

const site = opened("d").site;
let entities = 0;

/** Imports the columns `id` and `v`, and gives the run with each id's value. */
function read(content: string | Buffer, flags: string[] = [], expression = "v", entity = `E${entities++}`): Json {
  const run = importRows(site, "csv", content, flags, [...FILED.slice(0, 2), `subject.entity='${entity}'`, "subject.id=id", `subject.set.v=${expression}`]);
  const rows: [string, Json][] = Object.entries(state(site, "d")[entity] ?? {});
  return { ...run, values: Object.fromEntries(rows.map(([id, row]) => [id, row.v])) };
}

const sqlite = (mode: string, ...cells: string[]): Buffer =>
  execFileSync("sqlite3", ["-header", mode, ":memory:", cells.map((cell, at) => `SELECT ${at + 1} AS id, '${cell}' AS v`).join(" UNION ALL ")]);

test("quotes that may join rows are refused by line and flag, and the flag gives every row", () => {
  for (const cells of [['"', '"'], ['"Big bike', 'wheel 26"'], ['"Big bike', '"Blue" bike']]) {
    for (const mode of ["-tabs", "-list"]) {
      const file = sqlite(mode, "puncture", ...cells, "brakes");
      const refused = read(file);
      assert.deepEqual([refused.status, refused.values], [1, { 1: "puncture", 4: "brakes" }]);
      assert.match(refused.stderr, /line 3: quotes join lines 3 to 4 .*--quotes text/);
      assertCovers(read(file, ["--quotes", "text"]), { status: 0, values: { 1: "puncture", 2: cells[0], 3: cells[1], 4: "brakes" } });
    }
  }
  for (const file of ['id\tv\n1\t"\n2\tb\n', 'id\tv\tw\n1\t"\t"\n']) assert.match(read(file).stderr, /line 2: .*--quotes text/);
  assertCovers(read('id\tv\n1\t"a\nb\tc"\n', ["--quotes", "csv"]), { stderr: "", values: { 1: "a\nb\tc" } });
  assertCovers(read('id\tv\n1\t"a ""b""\nc"\n'), { stderr: "", values: { 1: 'a "b"\nc' } });
  const prose = read('id,v\n1,"Dear Ann\nyes, do"\n');
  assertCovers(prose, { status: 0, values: { 1: "Dear Ann\nyes, do" } });
  assert.match(prose.stderr, /^note: .*line 2: quotes join lines 2 to 3/);
});

test("a cell that only starts with quoted words keeps them, and is not logged beside 0.1.0's reading", () => {
  const values = { 1: '"Blue" bike', 2: '26" wheel' };
  for (const mode of ["-tabs", "-list", "-table", "-markdown", "-csv"]) {
    assertCovers(read(sqlite(mode, ...Object.values(values))), { stderr: "", taken: 2, values });
  }
  assertCovers(read('w,id,v\n\n"a, ""b""",1,"Blue" bike\n,2,"padded" \n'), { stderr: "", values: { 1: values[1], 2: "padded" } });
  read("id,v\n1,Blue bike\n", [], "v", "Earlier");
  assertCovers(read('id,v\n1,"Blue" bike\n2,"Red" bike\n', [], "v", "Earlier"), { taken: 1, skipped: 1 });
});

test("a shell's borders and count are no rows, and a cell of several lines is joined or refused", () => {
  const border = "+----+---+\n";
  const mysql = (id: number, count: string): string => `${border}| id | v |\n${border}|  ${id} | a |\n${border}${count}\n`;
  assertCovers(read(mysql(1, "1 row in set (0.00 sec)") + mysql(2, "2 rows in set, 1 warning (0.00 sec)")), { stderr: "", taken: 2 });
  const psql = "  w  | id |   v   \n-----+----+-------\n x  +|  1 | 日本 +\n y   |    |      +\n     |    |  b\n C++ |  2 | abC++\n(2 rows)\n";
  assertCovers(read(psql), { stderr: "", taken: 2, values: { 1: "日本\n\n b", 2: "abC++" } });
  assert.match(read(" id |  v  \n----+-----\n  1 | a  +\n    | b|c\n(1 row)\n").stderr, /line 3: .*psql --csv/);
  const wrapped = read(sqlite("-table", "a\nb", "c"));
  assert.deepEqual([wrapped.status, wrapped.values], [1, {}]);
  assert.match(wrapped.stderr, /several lines; export it as CSV/);
});

test("a row of totals is refused in any of the usual languages", () => {
  const labels = ["Grand Total", "Gesamtergebnis", "Total général", "Sous-total", "Totale complessivo", "Eindtotaal", "Общий итог", "合計", "总计", "총합계"];
  const file = `id,n,v\nTotal Cycles Ltd,,5\n${labels.map((label) => `${label},,5\n`).join("")}`;
  const run = read(file);
  assertCovers(run, { taken: 1, refused: labels.length });
  assert.equal(run.stderr.match(/row of totals/g).length, labels.length);
  assertCovers(read(file, ["--keep-totals"]), { status: 0, taken: labels.length + 1 });
});

test("the last day of 9999 is a date, and as a time is refused with its true cause", () => {
  const cells = ["9999-12-31", "9999-12-31T23:59:59Z", "9999-12-31 23:59:59 CET"];
  const file = `id,v\n${cells.map((cell, at) => `${at},${cell}\n`).join("")}`;
  assert.equal(read(file, ["--timezone", "UTC"], "time(v)").stderr.match(/where times end.*--null "9999/g).length, 3);
  assertCovers(read(file, cells.flatMap((cell) => ["--null", cell]), "time(v)"), { status: 0, taken: 3 });
  assertCovers(read(file, [], "date(v)"), { status: 0, values: { 0: "9999-12-31" } });
  assertCovers(read("id,v\n1,9999-12-30T22:00:00Z\n", [], "time(v)"), { values: { 1: "9999-12-30T22:00:00Z" } });
});

test("a guessed decimal mark is told with both readings, and again in the closing count", () => {
  const file = "id\tv\n1\t1.250\n2\t980\n3\t12.000\n";
  const run = read(file, [], "number(v)");
  assertCovers(run, { status: 0, guessed: 2, values: { 1: 1.25, 3: 12 } });
  assert.match(run.stderr, /if 1250 is meant, pass --decimal comma/);
  const printed = site.ok("import", "csv", site.write("rows", file), "--domain", "d", "--dry-run", "--map", ...FILED, "subject.id=id", "params.v=number(v)");
  assert.match(printed, /WARNING: in 2 of the rows, a number may be a thousand times too small/);
  const stated = read(file, ["--decimal", "comma"], "number(v)");
  assert.deepEqual([stated.stderr, stated.guessed, stated.values[3]], ["", undefined, 12000]);
});
