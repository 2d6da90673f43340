// Builds World commits as a coordinator would, from the wire reference alone.

import { createHash } from "node:crypto";

export type Ref = string;
export type WorldObject = { hash: Ref; interfaceHash: Ref; semanticId: string; provenance: string; payload: string };
export type Header = {
  entryIndex: number;
  semanticsEpoch: number;
  transitionFn: Ref;
  interpreter: Ref;
  prevEntryHash: Ref;
  writtenBy: string;
};
export type Commit = {
  invocationId?: string;
  observedHead: Ref;
  objects: WorldObject[];
  nextWorld: { ref: Ref; revision: number; stateRoot: Ref; logHead: Ref };
  entry: { header: Header; entryHash: Ref; transitionRef: Ref };
};
export type Call = { commit: Commit; output: string; refs: Record<"record" | "plan" | "effect" | "request" | "output", Ref> };
/** Fields that replace those of an honest call. */
export type Twist = Partial<Record<"effect" | "record" | "planned" | "stamp", object>> & { request?: string };

export const hash = (bytes: string | Uint8Array): Ref => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

export function object(semanticId: string, content: string | Uint8Array | object): WorldObject {
  const bytes = Buffer.from(typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
  return { hash: hash(bytes), interfaceHash: hash(semanticId), semanticId, provenance: "test", payload: bytes.toString("base64") };
}

const source = object("world/transition-source/v1", "module tools/read");
const interpreter = hash("interpreter");

/** Makes the commits of one log, each on the one before. */
export class Chain {
  last?: Commit;

  /** The first object is the record. */
  commit(objects: WorldObject[], writtenBy = "test", stateRoot = objects[0].hash): Commit {
    const entryIndex = this.last ? this.last.entry.header.entryIndex + 1 : 0;
    const prevEntryHash = this.last?.entry.entryHash ?? hash("genesis");
    const header = { entryIndex, semanticsEpoch: 1, transitionFn: source.hash, interpreter, prevEntryHash, writtenBy };
    const transitionRef = objects[0].hash;
    const entryHash = hash(JSON.stringify({ ...header, transitionRef }));
    const world = { revision: entryIndex, stateRoot, logHead: entryHash };
    return (this.last = {
      observedHead: this.last?.nextWorld.ref ?? "",
      objects: entryIndex ? objects : [...objects, source],
      nextWorld: { ref: hash(JSON.stringify(world)), ...world },
      entry: { header, entryHash, transitionRef },
    });
  }

  /** A read of `path`, at a cost of 1 from a budget of 20. */
  call(path: string, twist: Twist = {}): Call {
    const asked = { op: "read", path };
    const grant = { effect: "Workspace.Read", scope: "worktree", cost: 1 };
    const input = object("world/invocation-input/v1", { path });
    const effects = [{ ...grant, id: "e1", payload: asked, ...twist.planned }];
    const plan = object("world/effect-plan/v1", { effects, finish: true, plan: "world/effect-plan/v1", result: null });
    const request = object(
      "world/effect-request/v1",
      twist.request ?? `14:Workspace.Read8:worktree1:1791024750:${JSON.stringify(asked)}`,
    );
    const returned = { content: `the text of ${path}`, ok: true };
    const result = object("world/effect-result/v1", returned);
    const outcome = { budgetBefore: 20, budgetAfter: 19, allowed: true, failed: false, denial: "" };
    const effect = object("world/effect-record/v1", {
      ...grant,
      ...outcome,
      requestRef: request.hash,
      resultRef: result.hash,
      ...twist.effect,
    });
    const world = { effects: [{ id: "e1", record: effect.hash, status: "ok" }], plan: plan.hash, ...twist.stamp };
    const text = JSON.stringify({ ...returned, world });
    const output = object("world/invocation-output/v1", text);
    const record = object("world/invocation-record/v2", {
      invocationId: `mcp:ep1:${path}`,
      episodeId: "ep1",
      skillId: "read",
      transitionFn: source.hash,
      interpreter,
      semanticsEpoch: 1,
      input: input.hash,
      output: output.hash,
      plan: plan.hash,
      effects: [effect.hash],
      ...twist.record,
    });
    const commit = this.commit([record, input, plan, request, result, effect, output], "coordinator:mcp", output.hash);
    const refs = { record: record.hash, plan: plan.hash, effect: effect.hash, request: request.hash, output: output.hash };
    return { commit, output: text, refs };
  }

  /** An incident with its evidence, and with `cited` refs that it does not carry. */
  incident(slug: string, evidence: WorldObject[], cited: Ref[] = []): Commit {
    const sources = [...cited, ...evidence.map((piece) => piece.hash)];
    const incident = { question: `Why ${slug}?`, answer: `Because of ${slug}.`, diagnosed_at: "2026-09-24", sources };
    return this.commit([object(`world/mission/incident/${slug}`, incident), ...evidence]);
  }
}
