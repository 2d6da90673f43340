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

type Named = "server" | "domain" | "entity" | "row" | "effect" | "token" | "logKey" | "policy" | "receipt" | "as" | "viewer";

export interface LineageViewElement extends HTMLElement, Record<Named, string | null> {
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
