// The values of edition 2, as docs/format.md spells them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Reader, type Value } from "./reader.ts";

function read(hex: string): Value {
  const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
  return new Reader().open(bytes, 0, bytes.length).value(true, 0);
}

test("a date and a record value are read", () => {
  assert.deepEqual(read("09 01"), { days: -1 });
  assert.deepEqual(read("0a 02 0161 0904 0162 0809"), { members: [["a", { days: 2 }], ["b", { gap: 9 }]] });
});

test("a date out of range, a name twice and a record value too large or too deep are refused", () => {
  assert.throws(() => read("09 ffff7f"), /out of range/);
  assert.throws(() => read("0a 02 0161 00 0161 01"), /a name twice/);
  assert.throws(() => read("0a 8102"), /too many members/);
  assert.throws(() => read(`${"0a 01 0161".repeat(9)}00`), /too deep/);
});
