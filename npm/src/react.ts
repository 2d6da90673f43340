"use client";

import { type CSSProperties, createElement, type ReactElement, useEffect, useRef } from "react";
import "./element.js";
import type { LineageViewElement, VerdictDetail } from "./element.js";
import { receiptText } from "./receipt.js";
import type { Target } from "./types.js";

export type DecisionLineageViewProps = Target & {
  /** A changed prop has set the last verdict aside. */
  onChecking?: () => void;
  onVerdict?: (detail: VerdictDetail) => void;
  /** Answer it with a new `token`. */
  onExpired?: () => void;
  className?: string;
  style?: CSSProperties & Record<`--lineage-${string}`, string>;
};

export function DecisionLineageView(props: DecisionLineageViewProps): ReactElement {
  const { onChecking, onVerdict, onExpired, logKey, receipt, className, ...attributes } = props;
  const ref = useRef<LineageViewElement>(null);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    ref.current?.addEventListener("lineage-checking", () => onChecking?.(), options);
    ref.current?.addEventListener("lineage-verdict", (event) => onVerdict?.(event.detail), options);
    ref.current?.addEventListener("lineage-expired", () => onExpired?.(), options);
    return () => listening.abort();
  }, [onChecking, onVerdict, onExpired]);
  return createElement("lineage-view", { "log-key": logKey, ...attributes, ref, class: className, receipt: receiptText(receipt) });
}
