import type { LosslessNumber } from "lossless-json";

/** A value that the reader may not see is `{withheld: true}`; one that was erased, `{erased: true}`. */
export type Value = null | boolean | string | number | LosslessNumber | Value[] | { [name: string]: Value };
export type Fields = Record<string, Value>;

/** A number may also be sent as a bigint, or as text. */
export type Numeric = number | bigint | LosslessNumber | string;
export type Input = null | boolean | Numeric | Input[] | { [name: string]: Input };
