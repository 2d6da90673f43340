// Importing this defines <lineage-view>. On a server it does nothing.

import "./widget.js";
import type { Finding, Verdict } from "./types.js";

export interface VerdictDetail {
  verdict: Verdict;
  claims: Finding[];
  /** How many entries the log had; null if checking stopped. */
  size: number | null;
  /** Why checking stopped, if it did. */
  reason: string | null;
}

export interface LineageViewElement extends HTMLElement {
  readonly verdict: Verdict | "checking";
}

declare global {
  interface HTMLElementTagNameMap {
    "lineage-view": LineageViewElement;
  }

  interface GlobalEventHandlersEventMap {
    "lineage-checking": Event;
    "lineage-verdict": CustomEvent<VerdictDetail>;
    "lineage-expired": CustomEvent<VerdictDetail>;
  }
}
