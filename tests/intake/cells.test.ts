// How cells are read, as people, spreadsheets and databases write them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import type { Json } from "../harness/lineage.ts";
import { documented, shell } from "../harness/manual.ts";
import { EXPORTED, FILED, importRows, typedSite } from "./imports.ts";
import { decisions, opened, state } from "./support.ts";

const site = opened("d").site;
let entities = 0;

/** Imports a table whose first column is `id`, and gives each row's value by its position: undefined if it was refused. */
function read(expression: string, header: string, rows: string[], flags: string[] = [], delimiter = ","): { values: Json[]; told: string } {
  const entity = `E${entities++}`;
  const content = [`id${delimiter}${header}`, ...rows.map((row, at) => `${at}${delimiter}${row}`)].join("\n");
  const maps = ["intent='x'", "status='noted'", `subject.entity='${entity}'`, "subject.id=id", `subject.set.v=${expression}`];
  const told = importRows(site, "csv", content, flags, maps).stderr;
  const stored = state(site, "d")[entity];
  return { values: rows.map((_, at) => stored?.[at]?.v), told };
}

function column(cast: string, cells: string[], flags: string[] = [], delimiter = ","): { values: Json[]; told: string } {
  return read(`${cast}(x)`, "x", cells.map((cell) => `"${cell.replaceAll('"', '""')}"`), flags, delimiter);
}

function assertReads(cast: string, cases: [string, Json][], ...flags: string[]): string {
  const { values, told } = column(cast, cases.map(([cell]) => cell), flags);
  assert.deepEqual(cases.map(([cell], at) => [cell, values[at]]), cases, told);
  return told;
}

test("a table saved in English, in German or by hand holds the same records", () => {
  const { site } = opened("d");
  const maps = [...FILED, "subject.id=case", "subject.set.amount=amount + 0", "at=day"];
  const files = [
    'case,amount,day\nA-1,"1,250.00",2026/03/04\nA-2,80.25,2026/03/15\n',
    "case;amount;day\nA-1;1.250,00;04.03.2026\nA-2;80,25;15.03.2026\n",
    "case,amount,day\nA-1,$1250.00,4 Mar 2026\nA-2,$80.25,15 Mar 2026\n",
    'case, note, amount, day\nA-1, "a, ""b""", "1,250", 3/4/2026\nA-2, c, 80.25, 3/15/2026\n',
    "case,amount,day\n----,------,---\nA-1,1250.0000,2026-03-04 00:00:00.000\nA-2,80.2500,Mar 15 2026 12:00AM\n\n(2 rows affected)\n",
  ];
  for (const [at, file] of files.entries()) {
    assertCovers(importRows(site, "csv", file, ["--timezone", "UTC"], maps), { stderr: "", taken: at ? 0 : 2, skipped: at ? 2 : 0 });
  }
  const numbered = [...FILED, "subject.id=column1", "subject.set.amount=column2 + 0", "at=column3"];
  for (const file of files.slice(0, 3).map((file) => file.replace(/.*\n/, ""))) {
    assertCovers(importRows(site, "csv", file, ["--timezone", "UTC", "--no-header"], numbered), { stderr: "", taken: 0, skipped: 2 });
  }
  assertCovers(state(site, "d").Case, { "A-1": { amount: 1250 }, "A-2": { amount: 80.25 } });
  assert.deepEqual(decisions(site, "d").map((item) => item.at), ["2026-03-04T00:00:00Z", "2026-03-15T00:00:00Z"]);
  assert.match(importRows(site, "csv", "a,1,x\n", [], numbered).stderr, /no column `column1`.*--no-header/);
  assert.match(importRows(site, "csv", "a;1,5;2,5\n", ["--no-header"], numbered).stderr, /both ',' and ';'.*--delimiter/);
});

test("a number that can mean one thing is read, and anything else is refused", () => {
  const spellings = ["1,250.50", "1.250,50", "1 250,50", "1\u202f250,5", "1'250.50", "1250,5", "１２５０．５", "1.2505E+03", "1,2505E+03", "+1250.5"];
  assertReads("number", [
    ...spellings.map((cell): [string, Json] => [cell, 1250.5]),
    ...["(80.25)", "80.25-", "−80.25", "-$80.25", "$-80.25", "($80.25)", "-80,25 $"].map((cell): [string, Json] => [cell, -80.25]),
    ["1,234,567", 1234567], ["1.234.567", 1234567], ["12,34,567", 1234567], ["0,125", 0.125], [".5", 0.5], ["12.", 12], [" $ -   ", 0],
    ["NULL", null], ["\\N", null],
    ...["1,23,4", "1.2.3", "12 34", "5 kg", "5 Mio", "--5", "(5", "5%%", "NaN", "#DIV/0!", "2026-03-04", "1,250", "9".repeat(29)].map((cell): [string, Json] => [cell, undefined]),
  ]);
  assertReads("number", [["Rs.100", 100]]);
  assert.match(assertReads("number", [["$5", undefined], ["€5", undefined], ["5", 5]]), /amounts in both \$ and €/);
  assert.match(assertReads("number", [["12.5%", 0.125], ["5 %", 0.05]]), /^note: .*line 2: `x`: "12.5%" is read as 0.125\n$/);
  assert.match(assertReads("number", [["1.2345678901234567e-13", 1.234567890123457e-13]]), /note: .*is rounded to 0.0000000000001234567890123457/);
});

test("a column settles its ambiguous numbers, a flag outranks it, and a guess is told", () => {
  const cases: [string, string[], string[], Json[], RegExp][] = [
    [",", ["1,250", "80.25"], [], [1250, 80.25], /^$/],
    [",", ["1,250", "80,25"], [], [1.25, 80.25], /^$/],
    ["\t", ["1.250", "80,25"], [], [1250, 80.25], /^$/],
    [";", ["1.250", "80,25"], [], [1250, 80.25], /^$/],
    [";", ["1,250", "2,000.50"], [], [1250, 2000.5], /^$/],
    [",", ["1,250", "80.25"], ["--decimal", "comma"], [1.25, 80.25], /^$/],
    [",", ["1,250", "1,25"], ["--decimal", "point"], [1250, undefined], /"1,25" does not fit --decimal point/],
    [",", ["1.250", "7"], [], [1.25, 7], /^note: .*"1.250" is read as a fraction.*--decimal comma/],
    [";", ["1,250", "80.25"], [], [1.25, 80.25], /^note: .*"1,250" is read as a fraction.*--decimal point/],
    [",", ["$1.250", "$7"], [], [undefined, 7], /line 2: .*does not show which; pass --decimal/],
  ];
  for (const [delimiter, cells, flags, expected, message] of cases) {
    const { values, told } = column("number", cells, flags, delimiter);
    assert.deepEqual(values, expected, `${cells} ${told}`);
    assert.match(told, message);
  }
});

test("a date or a time that can mean one thing is read", () => {
  const days = [
    "2026/3/4", "2026.03.04", "20260304", "2026年3月4日", "4 Mar 2026", "04-MAR-2026", "04MAR2026", "March 4th, 2026",
    "Wednesday, March 4, 2026", "4. März 2026", "4 de marzo de 2026", "2026-03-04 00:00:00",
  ];
  const refused = ["2026/02/30", "4 Mar 26", "3/4/26", "4 Jui 2026", "March 2026", "46085", "13/13/2026"];
  const told = assertReads("date", [
    ...days.map((cell): [string, Json] => [cell, "2026-03-04"]),
    ...refused.map((cell): [string, Json] => [cell, undefined]),
    ["3/3/2026", "2026-03-03"], ["0000-00-00", null], ["2026-03-04T23:30:00-08:00", "2026-03-04"],
  ]);
  for (const advice of [/no day 30 in month 2/, /two digits.*%y/, /--date-format serial/, /note: .*without its time of day/]) assert.match(told, advice);
  const times = [
    "2026-03-04 09:15:00+01", "2026-03-04 09:15:00.0000000 +01:00", "2026/03/04 9:15:00 AM GMT+1", "Mar  4 2026  9:15AM", "4 Mar 2026 9:15 a.m.",
    "Wed, 04 Mar 2026 08:15:00 GMT", "Wed Mar  4 08:15:00 UTC 2026", "04/Mar/2026:03:15:00 -0500", "2026-03-04 09:15:00 CET",
    "Wed Mar 04 2026 09:15:00 GMT+0100 (Central European Standard Time)", "2026-03-04 03:15:00 America/New_York", "2026-03-04 13:45:30+05:30:30",
  ];
  assertReads("time", [
    ...times.map((cell): [string, Json] => [cell, "2026-03-04T08:15:00Z"]),
    ["Mar  4 2026 12:15:00:123AM", "2026-03-03T23:15:00.123Z"], ["2026/03/04 12:15:00.123456789 PM", "2026-03-04T11:15:00.123456789Z"],
    ["2026-10-25 02:30 CEST", "2026-10-25T00:30:00Z"], ["2026-10-25 02:30 CET", "2026-10-25T01:30:00Z"],
    ...["2026-03-04 09:15 CST", "2026-03-04 13:15 AM", "2026/03/04 24:30", "2026-03-04T09:15:00.1234567891Z", "09:15"].map((cell): [string, Json] => [cell, undefined]),
  ], "--timezone", "Europe/Berlin");
});

test("a column or a flag settles the order of day and month, and counts of time need their flag", () => {
  assertReads("date", [["04/03/2026", "2026-04-03"], ["03/15/2026", "2026-03-15"]]);
  assert.match(assertReads("date", [["04.03.2026", undefined]]), /does not show which.*--date-order/);
  assert.match(assertReads("date", [["04/03/2026", undefined], ["15/03/2026", "2026-03-15"], ["03/15/2026", "2026-03-15"]]), /has both/);
  assertReads("date", [["04/03/2026", "2026-03-04"], ["03/15/2026", undefined]], "--date-order", "day-first");
  assertReads("date", [["04/03/2026 00:00", "2026-03-04"], ["03/15/2026", undefined]], "--date-format", "%d/%m/%Y");
  assertReads("date", [["4-Mar-26", "2026-03-04"]], "--date-format", "%d-%b-%y");
  assert.match(assertReads("time", [["1772615700", undefined], ["1772615700123", undefined]]), /--date-format %s\n.*--date-format %Q\n/);
  assertReads("time", [["1772615700123", "2026-03-04T09:15:00.123Z"], ["-1", "1969-12-31T23:59:59.999Z"]], "--date-format", "%Q");
  assertReads("time", [["1772615700.000000001", "2026-03-04T09:15:00.000000001Z"], ["1772615700123", undefined]], "--date-format", "%s");
  const serials: [string, Json][] = [["46085.38542", "2026-03-04T09:15:00Z"], ["46085,3854180903", "2026-03-04T09:15:00.123Z"], ["60", undefined]];
  assertReads("time", serials, "--date-format", "serial", "--timezone", "UTC");
  assertReads("date", [["44623", "2026-03-04"]], "--date-format", "serial-1904");
});

test("the last row of a long file settles the first, and in a pipe the first 1,000 rows do", () => {
  const { site } = opened("d");
  const maps = [...FILED, "subject.id=id", "subject.set.day=date(day)"];
  const file = (rows: number): string => `id,day\n${"1,04.03.2026\n".repeat(rows)}2,15.03.2026\n`;
  const flags = ["--dry-run", "--where", "date(day) = '2026-03-15'"];
  assertCovers(importRows(site, "csv", file(25_000), flags, maps), { status: 0, taken: 1, leftOut: 25_000 });
  const piped = (rows: number): Json => {
    site.write("rows", file(rows));
    const words = [...flags, "--map", ...maps].map((word) => `"${word}"`).join(" ");
    return JSON.parse(shell(site, `cat rows | lineage import csv /dev/stdin --domain d --json ${words} || true`));
  };
  assertCovers([piped(999), piped(1_000)], [{ leftOut: 999, refused: 0 }, { leftOut: 0, refused: 1_000 }]);
});

test("bools, lists and JSON are read as their sources write them", () => {
  assertReads("bool", [["t", true], ["F", false], ["WAHR", true], ["-1", true], ["0.0", false], ["NULL", null], ["2", undefined]]);
  const lists = ['["a", "b,c"]', '{a,"b,c"}', "['a', 'b,c']"].map((cell): [string, Json] => [cell, ["a", "b,c"]]);
  assertReads("list", [...lists, ["a, b", ["a", "b"]], ["{}", []], ["[1, 2.50]", ["1", "2.50"]], ["{a,NULL}", undefined], ["{{1},{2}}", undefined]]);
  assertReads("json", [['{"a": [1]}', { a: [1] }], ["5", 5], ['"x"', "x"], ["x", undefined]]);
  assert.deepEqual(read("list(x, ';')", "x", ["a; b"]).values, [["a", "b"]]);
  assert.match(assertReads("text", [["NULL", "NULL"], ["1.23457E+15", "1.23457E+15"]]), /--null 'NULL'\n.*last digits are then lost/);
  assertReads("text", [["\\N", null], ["-", null]], "--null", "\\N", "--null", "-");
});

test("columns of times, dates or numbers compare and subtract as what they hold", () => {
  const rows = ["2026-03-04T10:00:00+02:00,2026-03-04T09:00:00Z", "15.03.2026,01.13.2026", "9,10", "2026-03-04,"];
  assert.deepEqual(read("a < b", "a,b", rows).values, [true, false, true, undefined]);
  assert.deepEqual(read("b - a > 30 minutes", "a,b", rows.slice(0, 2)).values, [true, false]);
  assert.deepEqual(read("greatest(a, b)", "a,b", rows.slice(0, 3)).values, ["2026-03-04T09:00:00Z", "2026-03-15", 10]);
  const spans = ["01:30:00", "PT90M", "5400", "1 day 01:30:00", "1 month"].map((span) => `2026-03-04T09:00:00Z,${span}`);
  assert.deepEqual(read("time(a) + b", "a,b", spans).values, [...Array(3).fill("2026-03-04T10:30:00Z"), "2026-03-05T10:30:00Z", undefined]);
  assert.match(read("a >= '2026-03-10'", "a", ["15.03.2026"]).told, /note: .*compared as text.*date\(a\)/);
  assert.deepEqual(read("len(a)", "a", ['"[1, 2]"', "abc"]).values, [2, 3]);
});

test("len, contains and in take JSON lists, from JSON Lines or from one array", () => {
  const { site } = opened("d");
  const lists = [["vip", "new"], [5, 6.0], [], ["vip", 5, null, {}], "a vip"];
  const rows = lists.map((x, id) => ({ id, x, five: 5 }));
  const maps = [...FILED, "subject.id=id", "subject.set.len=len(x)", "subject.set.five=contains(x, five)"];
  assertCovers(importRows(site, "jsonl", rows.map((row) => JSON.stringify(row)).join("\n"), [], maps), { stderr: "", taken: 5 });
  const stored = Object.values<Json>(state(site, "d").Case).map((row) => [row.len, row.five]);
  assert.deepEqual(stored, [[2, false], [2, true], [0, false], [4, true], [5, false]]);
  const array = JSON.stringify(rows, null, 2);
  assertCovers(importRows(site, "jsonl", array, [], maps), { stderr: "", taken: 0, skipped: 5 });
  assert.match(importRows(site, "jsonl", array.slice(0, -9), [], maps).stderr, /line \d+: the JSON ends early/);
  const kept = (where: string): Json => importRows(site, "jsonl", array, ["--where", where], maps);
  assertCovers(kept("contains(x, 'vip')"), { stderr: "", skipped: 3 });
  assertCovers(kept("5 in x"), { skipped: 2, leftOut: 2, refused: 1 });
});

test("a number that is rounded is told of, in a whole object and in a proposal too", () => {
  const site = opened("other").site.addDomain("{domain: d, roles: {clerk: {can: [pay]}}, intents: {pay: {params: {amount: number, raw: json}}}}");
  const line = (id: string, amount: string): string =>
    `{"id": "${id}", "at": "2026-03-04T00:00:00Z", "user": "u", "role": "clerk", "intent": "pay", "params": {"amount": ${amount}, "raw": 1e-40}}\n`;
  const lines = line("a", "1") + line("b", "1.2345678901234567e-13");
  const { stderr } = importRows(site, "jsonl", lines, ["--decide"], ["intent=intent", "user=user", "role=role", "params=params"]);
  assert.match(stderr, /^note: .*line 2: `params`: 1.2345678901234567e-13 is rounded to 28 places\n$/);
  assert.match(site.ok("import", "proposals", site.write("lines", lines), "--domain", "d"), /2 taken.*; in 1, a number is rounded/);
});

test("a row that 0.1.0 misread and logged is not logged again", () => {
  const site = typedSite();
  const file = 'id,tags,details\n1,"{a,b}","{""x"": 1}"\n2,{c},[]\n';
  for (const id of [[], ["id=concat('row-', id)"]]) {
    const filed = [...FILED, "subject.id=id", ...id];
    // These expressions give what that release made of the first row.
    const misread = [...filed, "subject.set.tags=list(tags, ',')", `subject.set.details=json('"{\\"x\\": 1}"')`];
    assertCovers(importRows(site, "csv", file, ["--where", "id = 1"], misread), { stderr: "", taken: 1 });
    const maps = [...filed, "subject.set.tags=tags", "subject.set.details=details"];
    assertCovers(importRows(site, "csv", file, [], maps), { stderr: "", taken: 1, skipped: 1 });
    assertCovers(importRows(site, "csv", file, [], maps), { stderr: "", taken: 0, skipped: 2 });
    assertCovers(state(site, "d").Case, { 1: { tags: ["{a", "b}"], details: '{"x": 1}' }, 2: { tags: ["c"], details: [] } });
  }
});

test("SQLite's own exports give every declared type", () => {
  const site = typedSite();
  const query = `SELECT 1 AS id, 1250.5 AS amount, true AS paid, date('2026-03-04') AS day, strftime('%Y-%m-%d %H:%M:%f', '2026-03-04 09:15:00.123') AS at,
    json_array('a', 'b "c"') AS tags, json_object('floor', 3) AS details, 'Café, bar' AS note
    UNION ALL SELECT 2, NULL, false, NULL, NULL, NULL, NULL, NULL`;
  for (const [at, [format, mode]] of [["csv", "-csv"], ["jsonl", "-json"]].entries()) {
    const file = execFileSync("sqlite3", ["-header", mode, ":memory:", query]);
    assertCovers(importRows(site, format, file, ["--timezone", "UTC"], EXPORTED.maps), { stderr: "", taken: at ? 0 : 2, skipped: at ? 2 : 0 });
  }
  assertCovers(state(site, "d").Case, EXPORTED.rows);
});

test("the manual's example of casts runs", () => {
  const { site } = opened("other");
  shell(site, documented("docs/import.md", "orders.csv"));
  assertCovers(state(site, "shop").Order, {
    "A-1": { amount: 1250, paid: true, tags: ["rush", "gift"], details: { floor: 3 }, late: false },
    "A-2": { amount: 80.25, paid: false, tags: [], details: null, late: true },
  });
  assert.deepEqual(decisions(site, "shop").map((item) => item.at), ["2026-03-04T08:15:00Z", "2026-03-15T16:00:00Z"]);
});
