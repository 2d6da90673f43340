// The two logs from which the vectors are made, written by the real binary, and the states that they must fold to.

import assert from "node:assert/strict";
import { type Json, Site } from "../harness/lineage.ts";

const DOMAIN = `domain: jars
open: true
entities:
  Jar:
    owner: [keeper]
    fields: {keeper: text, coins: number, label: {type: text, personal: true}, since: time}
roles:
  keeper: {can: [open, move], reverses: true, records: true, sees: {Jar: {rows: all, fields: all}}}
  auditor: {audits: true}
intents:
  open:
    params: {jarId: text, label: {type: text, personal: true}}
    effects: [{add: Jar, id: jarId, set: {keeper: me.id, coins: 10.50, label: label, since: now}}]
  move:
    params: {from: Jar, to: Jar, coins: number}
    conditions: [{name: covered, check: from.coins >= coins}]
    effects: [{replace: from.coins, with: from.coins - coins}, {replace: to.coins, with: to.coins + coins}]
`;
const OTHER = "domain: other\nroles: {auditor: {audits: true}}\n";

export interface Told {
  key: string;
  /** The auditor's reply, as it was served. */
  bytes: Buffer;
}

const line = (id: string, rest: Json): Json => ({ id, at: "2026-01-01T00:00:00.5Z", user: "ann", role: "keeper", ...rest });
const open = (id: string, jarId: string): Json => line(id, { intent: "open", params: { jarId, label: `Zoë's ${jarId}` } });
const move = (id: string, from: string, to: string, coins: string): Json => line(id, { intent: "move", params: { from, to, coins } });

function jar(life: string, last: number, coins: string, label: Json): Json {
  const fields = { keeper: "ann", coins: { number: coins }, label, since: { seconds: 1767225600, nanos: 500_000_000 } };
  return { life, last, owner: null, fields };
}

async function served(site: Site): Promise<Told> {
  const server = await site.serve();
  const { bytes } = await server.get("/api/sealed/jars/range", site.token("jars", "auditor", "aud"));
  await server.stop();
  return { key: site.key(), bytes };
}

/** Entry 0 is the domain, 1 another domain, and 2 to 4 are decisions about the jar `a`, of which the last is refused. */
function begin(): Site {
  return new Site().addDomain(DOMAIN).addDomain(OTHER).importLines("jars", [open("e2", "a"), move("e3", "a", "a", "1"), move("e4", "a", "a", "99")]);
}

export const short = (): Promise<Told> => served(begin());

export const SHORT_STATE: Json = {
  rows: { Jar: { a: jar("live", 4, "10.50", "Zoë's a") } },
  stands: { e2: true, e3: true, e4: false },
};

/** It goes on with a reversal that takes a second decision with it, rows of an undeclared entity, and two erasures. */
export async function long(): Promise<Told> {
  const site = begin().importLines("jars", [open("e5", "b"), move("e6", "a", "b", "0.250000000000000000001"), line("e7", { reverse: "e5", reason: "A slip" })]);
  const [server, token] = [await site.serve(), site.token("jars", "keeper", "ann")];
  const subjects = [
    '{"entity": "Note", "id": "n", "owner": "bo", "set": {"size": -1.50, "done": true}}',
    '{"entity": "Note", "id": "gone", "owner": "cy", "set": {"text": "private"}}',
    '{"entity": "Note", "id": "unmade"}',
  ];
  for (const subject of subjects) {
    const answer = await server.post("/api/agent/jars/record", token, `{"intent": "jot", "status": "confirmed", "subject": ${subject}}`);
    assert.equal(answer.status, 200, answer.text);
  }
  await server.stop();
  site.ok("erase", "--domain", "jars", "--entity", "Jar", "--id", "a", "--reason", "case 1");
  site.ok("erase", "--domain", "jars", "--user", "cy", "--reason", "case 2");
  return served(site);
}

export const LONG_STATE: Json = {
  rows: {
    Jar: { a: jar("live", 11, "10.50", { gap: 1 }), b: jar("removed", 7, "10.750000000000000000001", "Zoë's b") },
    Note: {
      n: { life: "live", last: 8, owner: "bo", fields: { size: { json: "-1.50" }, done: { json: "true" } } },
      gone: { life: "live", last: 12, owner: "cy", fields: {} },
      unmade: { life: "absent", last: 10, owner: null, fields: {} },
    },
  },
  stands: { e2: true, e3: true, e4: false, e5: false, e6: false, e7: false },
};
