import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { BINARY, type Json, type Run, type Site } from "../harness/lineage.ts";
import { until } from "../harness/wait.ts";
import { importRows } from "./imports.ts";
import { decisions, opened, state } from "./support.ts";

const BASE = ["intent='refund'", "status='noted'", "subject.entity='Order'", "subject.id=order_id"];
const MAPS = [...BASE, "at=at", "subject.set.amount=amount + 0", "subject.set.note=note"];
const HEADER = "order_id,at,amount,note\n";
const CLEAN = `${HEADER}1,2026-04-03T07:00:00Z,12.5,"Café,\nbar"\n2,2026-04-13T07:00:00Z,1200,\n`;

function load(site: Site, format: string, content: string | Buffer, flags: string[] = [], maps = MAPS): Run & Json {
  return importRows(site, format, content, flags, maps);
}

test("a file as people save it holds the same records as the clean one", () => {
  const { site } = opened("d");
  assertCovers(load(site, "csv", CLEAN), { status: 0, taken: 2 });
  assertCovers(state(site, "d").Order, { 1: { amount: 12.5, note: "Café,\nbar" }, 2: { amount: 1200, note: null } });
  const local = (first: string, second: string): string =>
    CLEAN.replace("2026-04-03T07:00:00Z", first).replace("2026-04-13T07:00:00Z", second);
  const berlin = ["--timezone", "Europe/Berlin"];
  const forms: [string | Buffer, ...string[]][] = [
    [`\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    [CLEAN.replaceAll("\n", "\r")],
    [Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    [Buffer.from(CLEAN, "latin1"), "--encoding", "windows-1252"],
    [CLEAN.replace(/,(?!\nbar)/g, ";").replace("12.5", "12,50")],
    [CLEAN.replace(/,(?!\nbar)/g, "\t")],
    [CLEAN.replace(/,(?!\nbar)/g, "^"), "--delimiter", "^"],
    [CLEAN.replace(HEADER, " Order ID ,AT,Amount,Note\n")],
    [`Refunds, April\n\n,,,\n${CLEAN},,,\n\n${HEADER}`],
    [local("2026-04-03 09:00", "2026-04-13 09:00:00"), ...berlin],
    [local("03/04/2026 09:00", "13/04/2026 09:00"), ...berlin, "--date-format", "%d/%m/%Y %H:%M"],
    [local("1775199600", "1776063600"), "--date-format", "%s"],
  ];
  for (const [content, ...flags] of forms) {
    assertCovers(load(site, "csv", content, flags), { stderr: "", status: 0, taken: 0, skipped: 2 });
  }
  const lines = [
    '\ufeff{"Order ID": 1, "at": "2026-04-03T09:00:00+02:00", "amount": "12.5", "note": "Café,\\nbar"}',
    "",
    '{"order_id": "2", "at": "2026-04-13T07:00:00Z", "amount": 1.2e3}',
  ];
  assertCovers(load(site, "jsonl", lines.join("\r\n")), { stderr: "", taken: 0, skipped: 2 });
});

test("what is ambiguous is refused by line, cause and flag, and the other rows go in", () => {
  const good = "9,2026-04-03T07:00:00Z,1,\"two\r\nlines\"\r\n\r\n";
  const cases: [string, RegExp, ...string[]][] = [
    ["1,03/04/2026,1,x", /"03\/04\/2026".*--date-format/],
    ["1,03/04/26,1,x", /two digits.*%y/, "--date-format", "%d/%m/%Y", "--timezone", "UTC"],
    ["1,2026-04-03 09:00,1,x", /no zone.*--timezone/],
    ["1,2026-10-25 02:30,1,x", /skipped or repeated/, "--timezone", "Europe/Berlin"],
    ['1,2026-04-03T07:00:00Z,"1,234",x', /`amount`.*--decimal comma/],
    ["1;2026-04-03T07:00:00Z;1.234;x", /thousands.*--decimal point/],
    ["1,2026-04-03T07:00:00Z,1,caf\xe9", /not UTF-8.*--encoding/],
    ["1,2026-04-03T07:00:00Z,1,5,x", /5 cells, and the header 4/],
    ["Total,2026-04-03T07:00:00Z,1,", /row of totals.*--keep-totals/],
    ["1,2026-04-03T07:00:00Z,,x", /`amount` is empty/],
    ["a\0b,2026-04-03T07:00:00Z,1,x", /subject.id.*control character/],
    ['1,2026-04-03T07:00:00Z,1,"open\n2,2026-04-03T07:00:00Z,1,x', /quote.*never closed/],
  ];
  for (const [row, message, ...flags] of cases) {
    const head = (HEADER + good).replaceAll(",", row.includes(";") ? ";" : ",");
    const run = load(opened("d").site, "csv", Buffer.from(head + row, "latin1"), flags);
    assertCovers(run, { status: 1, taken: 1, refused: 1 });
    assert.match(run.stderr, new RegExp(`line 5: .*${message.source}`));
  }
});

test("a wrong mapping is named before anything is logged", () => {
  const { site } = opened("d");
  const refusal = (format: string, content: string, maps: string[]): string => load(site, format, content, [], maps).stderr;
  assert.match(refusal("csv", CLEAN, [...BASE, "params.a=amuont"]), /no column `amuont` \(did you mean `amount`/);
  assert.match(refusal("csv", CLEAN, [...BASE, "subjet.owner=note"]), /did you mean `subject.owner`/);
  assert.match(refusal("csv", CLEAN, BASE.slice(1)), /add --map intent=/);
  assert.match(refusal("csv", CLEAN, [...BASE, "params=note", "params.a=note"]), /set the same thing/);
  assert.match(refusal("csv", "order_id,Note,NOTE\n1,a,b", [...BASE, "params.a=note"]), /columns 2 and 3 are both/);
  assert.match(refusal("jsonl", '{"order_id": 1, "note": 2}', [...BASE, "params.a=ntoe"]), /no line has the key `ntoe`/);
  assert.match(load(site, "csv", CLEAN, ["--addr", "unused"]).stderr, /leave out --addr/);
  assert.deepEqual(decisions(site, "d"), []);
});

test("equal rows are each kept, a mended file adds only what was refused, and a dry run adds nothing", () => {
  const { site } = opened("d");
  const rows = (amount: string): string => HEADER + ["5", "5", amount, "700"].map((n) => `1,2026-04-03T07:00:00Z,${n},x\n`).join("");
  const where = ["--where", "amount < 100"];
  assertCovers(load(site, "csv", rows("five"), [...where, "--dry-run"]), { status: 1, taken: 2, refused: 1, leftOut: 1 });
  assert.deepEqual(decisions(site, "d"), []);
  assertCovers(load(site, "csv", rows("five"), where), { taken: 2, refused: 1, leftOut: 1 });
  assertCovers(load(site, "csv", rows("5"), where, MAPS.toReversed()), { status: 0, taken: 1, skipped: 2, refused: 0 });
  assert.equal(decisions(site, "d").length, 3);
});

test("the default id depends on the log's secret, and brings no erased value back", () => {
  const [one, other] = [opened("d").site, opened("d").site];
  const ids = [one, other].map((site) => (load(site, "csv", CLEAN), decisions(site, "d")[0].effectId));
  assert.notEqual(ids[0], ids[1]);
  one.ok("erase", "--domain", "d", "--entity", "Order", "--id", "1", "--reason", "asked");
  assertCovers(load(one, "csv", CLEAN), { taken: 0, skipped: 2 });
  assert.doesNotMatch(one.ok("state", "--domain", "d"), /Café/);
});

test("an import that is killed resumes without duplicates", async () => {
  const { site } = opened("d");
  const rows = Array.from({ length: 5_000 }, (_, at) => `${at % 50},2026-04-03T07:00:00Z,1,x\n`);
  const fifo = `${site.folder}/pipe`;
  await once(spawn("mkfifo", [fifo]), "exit");
  const importer = spawn(BINARY, ["import", "csv", fifo, "--domain", "d", "--map", ...MAPS], { env: site.env });
  // The pipe stays open, so the import cannot finish. The padding fills its search for the header.
  const feeder = spawn("sh", ["-c", `exec cat > "$0"`, fifo]);
  feeder.stdin.write(HEADER + rows.slice(0, 3_000).join("") + "\n".repeat(300_000));
  await until(() => state(site, "d").Order);
  importer.kill("SIGKILL");
  feeder.stdin.on("error", () => {}).end();
  await once(importer, "exit");
  assertCovers(load(site, "csv", HEADER + rows.join("")), { taken: 3_000, skipped: 2_000 });
});

test("JSON Lines keeps every digit, reaches into objects, and refuses one line alone", () => {
  const { site } = opened("d");
  const line = (id: number, value: string): string =>
    `{"order_id": ${id}, "at": "2026-04-03T07:00:00.123456789Z", "user": {"id": "u"}, "value": ${value}}\n`;
  const values = ["18446744073709551617", "0.000000000000000000000000000000012", '"a\\u0000b"', '"\\ud800"', "[1, {}]"];
  const maps = [...BASE, "at=at", "subject.owner=user.id", "subject.set.value=value", "reasons.why=coalesce(why)"];
  const run = load(site, "jsonl", values.map((value, at) => line(at, value)).join("") + "[1]", [], maps);
  assertCovers(run, { status: 1, taken: 4, refused: 2 });
  assert.match(run.stderr, /line 4: .*lone surrogate.*line 6: /s);
  for (const value of values.slice(0, 3)) assert.ok(site.ok("state", "--domain", "d").includes(value), value);
  assert.equal(decisions(site, "d")[0].at, "2026-04-03T07:00:00.123456789Z");
});

test("--decide reads cells as the declared types, and stops at a wrong row", () => {
  const site = opened("other").site.addDomain(`
domain: d
roles: {clerk: {can: [pay]}}
intents:
  pay:
    params: {amount: number, urgent: bool, tags: list}
    conditions: [{name: limit, check: "amount <= 100 or (urgent and 'vip' in tags)"}]`);
  const maps = ["intent='pay'", "role='clerk'", "user=who", "params.amount=amount", "params.urgent=urgent", "params.tags=tags"];
  const rows = (third: string): string => `who;amount;urgent;tags\na;100,01;no;vip\na;500;YES;new, vip\n${third}\na;1;0;x\n`;
  const run = load(site, "csv", rows("a;1;maybe;x"), ["--decide"], maps);
  assertCovers(run, { status: 1, taken: 2, rejected: 1 });
  assert.match(run.stderr, /line 4: .*`urgent`.*"maybe"/);
  assertCovers(load(site, "csv", rows("a;2;1;x"), ["--decide"], maps), { status: 0, taken: 2, skipped: 2 });
  assertCovers(decisions(site, "d"), [{ origin: "decided", failedCheck: "limit" }, { status: "confirmed" }, {}, {}]);
});
