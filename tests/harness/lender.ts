// The small lender of scenarios/lender.yaml, with a token for each of its people.

import assert from "node:assert/strict";
import { type Answer, type Json, readProject, type Server, Site } from "./lineage.ts";

export const A = "/api/agent/lender";
export const LENDER: string = readProject("tests/scenarios/lender.yaml");
const ROLES: Record<string, string> = { ann: "customer", bob: "customer", pat: "partner", al: "agent", rita: "reviewer", rolf: "reviewer", mia: "manager", audrey: "auditor" };

export const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString();

export function opens(user: string, name: string, at: string = daysAgo(2)): Json {
  return { id: `open-${user}`, at, user, role: "customer", intent: "open", params: { id: `acc-${user}`, name } };
}

export function applies(id: string, user: string, params: Json, at: string = daysAgo(1)): Json {
  return { id, at, user, role: "customer", intent: "apply", params: { account: `acc-${user}`, ...params } };
}

/** `unscored` is referred, and `large` and `low` are refused. */
export const STORY: Json[] = [
  opens("ann", "Ann Marked"),
  opens("bob", "Bob Marked"),
  applies("unscored", "ann", { amount: 1111 }),
  applies("large", "ann", { amount: 7777, score: 701 }),
  applies("low", "bob", { amount: 6666, score: 333 }),
];

export class Lender {
  readonly site: Site = new Site();
  server!: Server;
  readonly #tokens = new Map<string, string>();

  /** `keys` are added to the domain file. */
  constructor(keys = "", story: Json[] = STORY, source: string = LENDER) {
    this.site.addDomain(`${source}\n${keys}`).importLines("lender", story);
  }

  async serve(): Promise<this> {
    this.server = await this.site.serve();
    return this;
  }

  token(user: string): string {
    if (!this.#tokens.has(user)) this.#tokens.set(user, this.site.token("lender", ROLES[user], user));
    return this.#tokens.get(user)!;
  }

  get(user: string, path: string): Promise<Answer> {
    return this.server.get(path.startsWith("/") ? path : `${A}/${path}`, this.token(user));
  }

  post(user: string, route: string, body: Json): Promise<Answer> {
    return this.server.post(`${A}/${route}`, this.token(user), body);
  }

  /** A request that must succeed. */
  async does(user: string, route: string, body: Json): Promise<Json> {
    const { status, text, json } = await this.post(user, route, body);
    assert.equal(status, 200, text);
    return json;
  }

  /** A request that must be refused, with nothing logged. */
  async mayNot(user: string, route: string, body: Json, status: number, words: RegExp): Promise<void> {
    const before = await this.server.size();
    const answer = await this.post(user, route, body);
    assert.equal(answer.status, status, answer.text);
    assert.match(answer.json.error.message, words);
    assert.equal(await this.server.size(), before);
  }

  async item(user: string, effectId: string): Promise<Json> {
    return (await this.get(user, `decisions?effectId=${effectId}`)).json.lineage[0];
  }

  /** Every byte of every record. */
  async log(): Promise<string> {
    return (await this.get("audrey", "/api/sealed/lender/range")).text;
  }

  /** The log audits, and what the store derived from it is right. */
  assertSound(): void {
    this.site.ok("verify", this.server.url, "--token", this.token("audrey"), "--key", this.site.key());
    this.site.ok("verify", this.site.data);
  }
}
