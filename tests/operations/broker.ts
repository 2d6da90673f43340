// What the operations tests share: an account to write to, and checks that do not use the product's own code.

import assert from "node:assert/strict";
import { sha256 } from "../harness/bundle.ts";
import { type Answer, type Json, readProject, type Server, Site } from "../harness/lineage.ts";

export const ORDER = "agent_execute_preapproved_order";

/** A count or a duration, which a variable of the environment may raise. */
export function setting(name: string, short: number): number {
  return Number(process.env[name] ?? short);
}

export function exec(server: Server, token: string, intent: string, params: Json, id?: string): Promise<Answer> {
  return server.post(`/api/agent/invest/exec/${intent}`, token, { params, id });
}

/** Anna's account `acc`, and a bot that may order for 1000 a day. */
export class Broker {
  readonly site: Site;
  readonly anna: string;
  readonly auditor: string;

  constructor(cash: number, site: Site = new Site()) {
    const mandate = { account: "acc", agentId: "bot", maxAmount: 1000, dailyLimit: 1000, assets: ["bond"], expiresAt: "2200-01-01T00:00:00Z" };
    const steps = { open_account: { accountId: "acc", name: "Anna Keller" }, deposit: { account: "acc", amount: cash }, delegate_to_agent: mandate };
    const lines = Object.entries(steps).map(([intent, params]) => ({ id: intent, at: new Date(), user: "anna", role: "investor", intent, params }));
    this.site = site.addDomain(readProject("public/demo/invest.yaml")).importLines("invest", lines);
    this.anna = site.token("invest", "investor", "anna");
    this.auditor = site.token("invest", "auditor", "audrey");
  }

  deposit(server: Server, id?: string): Promise<Answer> {
    return exec(server, this.anna, "deposit", { account: "acc", amount: 1 }, id);
  }

  state(): Json {
    return JSON.parse(this.site.ok("state", "--domain", "invest"));
  }

  cash(): number {
    return this.state().Account.acc.cash;
  }

  /** The full audit, with the check of the derived tables. */
  audit(): void {
    this.site.ok("verify", this.site.data);
  }
}

export function times<T>(count: number, work: (number: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, number) => work(number)));
}

/** Every leaf of the log, and the RFC 6962 root of each of its prefixes, as a checkpoint writes it. */
async function wholeLog(server: Server): Promise<{ leaves: Buffer[]; roots: string[] }> {
  const size = await server.size();
  const leaves: Buffer[] = [];
  for (let tile = 0; tile * 256 < size; tile++) {
    const name = String(tile).padStart(tile < 1000 ? 3 : 6, "0").replace(/^(\d{3})(?=\d)/, "x$1/");
    const width = size - tile * 256;
    const { bytes } = await server.get(`/tlog/tile/entries/${name}${width < 256 ? `.p/${width}` : ""}`);
    for (let at = 0; at < bytes.length; at += 2 + bytes.readUInt16BE(at)) leaves.push(bytes.subarray(at + 2, at + 2 + bytes.readUInt16BE(at)));
  }
  assert.equal(leaves.length, size);
  const hash = (prefix: number, ...pieces: Buffer[]) => sha256(Buffer.of(prefix), ...pieces);
  const subtrees: Buffer[] = [];
  const roots = leaves.map((leaf, index) => {
    let node = hash(0, leaf);
    for (let bits = index; bits & 1; bits >>= 1) node = hash(1, subtrees.pop()!, node);
    subtrees.push(node);
    return subtrees.reduceRight((right, left) => hash(1, left, right)).toString("base64");
  });
  return { leaves, roots: ["", ...roots] };
}

/** Each receipt's record is at its entry, and each checkpoint is of a prefix of the log. */
export async function assertKept(server: Server, receipts: Json[], checkpoints: string[] = []): Promise<void> {
  const { leaves, roots } = await wholeLog(server);
  for (const { entryIndex, record } of receipts) assert.equal(`sha256:${leaves[entryIndex]?.toString("hex", 2, 34)}`, record);
  for (const note of [...checkpoints, ...receipts.map((receipt) => receipt.checkpoint)]) {
    const [, size, root] = note.split("\n");
    assert.equal(roots[Number(size)], root);
  }
}
