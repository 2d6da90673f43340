// The two ways in which a check ends early.

export type Claim = "intact" | "logged" | "noGaps" | "nothingOwed" | "nothingNewer" | "witnessed";

export class Failed extends Error {
  readonly claim: Claim;
  readonly entry: number | null;

  constructor(claim: Claim, entry: number | null, message: string) {
    super(message);
    this.claim = claim;
    this.entry = entry;
  }
}

/** A version, kind or tag from a later format, or a reply that did not arrive whole. */
export class NotChecked extends Error {}

/** Bytes that break the notation. Whoever was reading them knows which claim that fails. */
export class Malformed extends Error {}

export class CutOff extends Malformed {}
