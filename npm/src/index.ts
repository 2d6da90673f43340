export { LosslessNumber, stringify } from "lossless-json";
export * from "./check.js";
export * from "./client.js";
export type * from "./types.js";
