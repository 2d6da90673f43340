// Workbooks that ExcelJS writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import ExcelJS from "exceljs";
import { assertCovers } from "../harness/covers.ts";
import type { Json } from "../harness/lineage.ts";
import { EXPORTED, FILED, importRows, typedSite } from "./imports.ts";
import { opened, state } from "./support.ts";

async function workbook(sheets: Record<string, Json[][]>, adjust: (book: ExcelJS.Workbook) => void = () => {}): Promise<Uint8Array> {
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  adjust(book);
  return new Uint8Array(await book.xlsx.writeBuffer());
}

const CASES = [
  ["Cases, March"],
  [],
  ["ID", "Amount", "Paid", "Day", "At", "Tags", "Details", "Note"],
  [1, { formula: "2501/2", result: 1250.5 }, true, new Date("2026-03-04"), new Date("2026-03-04T09:15:00.123Z"), '["a", "b \\"c\\""]', '{"floor": 3}',
    { richText: [{ text: "Café, " }, { text: "bar", font: { bold: true } }] }, null, "A remark beside the table"],
  [],
  [2, null, false],
];

test("a workbook gives every declared type, and the same records as its CSV", async () => {
  const [site, utc] = [typedSite(), ["--timezone", "UTC"]];
  const file = await workbook({ Readme: [["About this file"]], Cases: CASES });
  assertCovers(importRows(site, "xlsx", file, utc, EXPORTED.maps), { stderr: "", taken: 2 });
  assertCovers(state(site, "d").Case, EXPORTED.rows);
  const fromOldMac = await workbook({ Cases: CASES }, (book) => {
    book.properties.date1904 = true;
  });
  assertCovers(importRows(site, "xlsx", fromOldMac, utc, EXPORTED.maps), { stderr: "", taken: 0, skipped: 2 });
  const csv = `${CASES[2]}\n1,1250.50,TRUE,2026-03-04,2026-03-04 09:15:00.123,"a,b ""c""","{""floor"": 3}","Café, bar"\n2,,FALSE,,,,,`;
  assertCovers(importRows(site, "csv", csv, utc, EXPORTED.maps), { stderr: "", taken: 0, skipped: 2 });
  assert.match(site.ok("import", "csv", site.write("Cases.XLSX", file), "--domain", "d", ...utc, "--map", ...EXPORTED.maps), /2 already logged/);
});

test("a sheet is chosen by its columns or its name, and never by a guess", async () => {
  const { site } = opened("d");
  const file = await workbook({ March: [["id"], ["m"]], April: [["id"], ["a"]], Old: [["id"], ["o"]] }, (book) => {
    book.worksheets[2].state = "hidden";
  });
  const maps = [...FILED, "subject.id=id", "subject.owner=id"];
  assert.match(importRows(site, "xlsx", file, [], maps).stderr, /the sheets "March", "April" all have.*--sheet/);
  assert.match(importRows(site, "xlsx", file, ["--sheet", "Apirl"], maps).stderr, /did you mean `April`/);
  assert.match(importRows(site, "xlsx", file, [], [...FILED, "subject.id=idd"]).stderr, /sheet "March": the header has no column `idd`/);
  assertCovers(importRows(site, "xlsx", file, ["--sheet", "April"], maps), { taken: 1 });
  assertCovers(importRows(site, "xlsx", file, ["--sheet", "Old", "--no-header"], [...FILED, "subject.id=column1", "subject.owner=column1"]), { taken: 2 });
  assert.deepEqual(Object.keys(state(site, "d").Case).toSorted(), ["a", "id", "o"]);
  assert.match(importRows(site, "xlsx", "id\n1", [], maps).stderr, /this is no .xlsx file/);
  assert.match(importRows(site, "xlsx", file.subarray(0, 900), [], maps).stderr, /the workbook cannot be read/);
});

test("a cell with no value to give refuses its row, and lost digits are told", async () => {
  const { site } = opened("d");
  const cells = [{ error: "#N/A" }, { formula: "1+1" }, 1234567890123456, 0.1 + 0.2, 1.25, "1.250", "80,25"];
  const file = await workbook({ Sheet: [["id", "x", "unmapped"], ...cells.map((cell, id) => [id, cell, { error: "#REF!" }])] });
  const maps = [...FILED, "subject.id=id", "subject.set.x=number(x)"];
  const run = importRows(site, "xlsx", file, [], maps);
  assertCovers(run, { status: 1, taken: 5, refused: 2 });
  for (const told of [/row 2: `x`: "#N\/A" is an error.*--null/, /row 3: `x`: "=1\+1" is a formula with no saved result/, /note: .*row 4: .*lost its last digits/]) {
    assert.match(run.stderr, told);
  }
  assertCovers(importRows(site, "xlsx", file, ["--null", "#N/A"], maps), { taken: 1, skipped: 5, refused: 1 });
  assertCovers(state(site, "d").Case, { 0: { x: null }, 3: { x: 0.30000000000000004 }, 4: { x: 1.25 }, 5: { x: 1250 } });
});

test("a date and a clock in two columns make one time", async () => {
  const { site } = opened("d");
  const file = await workbook({ Sheet: [["id", "day", "clock", "took"], [1, new Date("2026-03-04"), 9.25 / 24, 1.5]] }, (book) => {
    book.worksheets[0].getCell("C2").numFmt = "h:mm";
    book.worksheets[0].getCell("D2").numFmt = "[h]:mm:ss";
  });
  const maps = [...FILED, "subject.id=id", "subject.set.end=time(concat(day, ' ', clock)) + took"];
  assertCovers(importRows(site, "xlsx", file, ["--timezone", "Europe/Berlin"], maps), { stderr: "", taken: 1 });
  assert.equal(state(site, "d").Case[1].end, "2026-03-05T20:15:00Z");
});
