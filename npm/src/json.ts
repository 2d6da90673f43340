// JSON with every digit: a number that a float would change is a LosslessNumber.

import { isSafeNumber, LosslessNumber, parse } from "lossless-json";

export function readJson<T>(text: string): T {
  return parse(text, null, (digits: string) => (isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits))) as T;
}
