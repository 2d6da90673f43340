// The domain of tests/scenarios/cards.yaml, and lines to import into it.

import { type Json, readProject, Site } from "./lineage.ts";

export const CARDS: string = readProject("tests/scenarios/cards.yaml");
export const AT = "2026-04-14T09:00:00Z";

export const cards = (lines: Json[]): Site => new Site().addDomain(CARDS).importLines("cards", lines);

export function line(id: string, user: string, intent: string, params: Json, more: Json = {}): Json {
  return { id, at: AT, user, role: "customer", intent, params, ...more };
}

/** Their row is `c-USER`. */
export function join(user: string, name: string, more: Json = {}): Json {
  return line(`join-${user}`, user, "join", { id: `c-${user}`, name, email: `${user}@mail.example`, region: "north", ...more });
}

/** Confirmed, unless `params` say otherwise. */
export function apply(id: string, user: string, params: Json = {}, more: Json = {}): Json {
  return line(id, user, "apply", { customer: `c-${user}`, amount: 100, score: 700, ...params }, more);
}

export function reversal(id: string, target: string): Json {
  return { id, at: AT, user: "sam", role: "support", reverse: target, reason: "A mistake" };
}

export function many(count: number, make: (n: number) => Json): Json[] {
  return Array.from({ length: count }, (_, n) => make(n)).flat();
}
