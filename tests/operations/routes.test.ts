// Every route of the OpenAPI description, as every kind of reader. A new route fails here until it says whom it serves.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, readProject, type Server } from "../harness/lineage.ts";
import { Receiver } from "../harness/receiver.ts";
import { until } from "../harness/wait.ts";
import { hash } from "../world/commits.ts";
import { Broker } from "./broker.ts";

const INVALID = ["none", "unknown", "expired", "revoked"];
const ROLES = ["anna", "ben", "agent", "operations", "backend", "auditor"];
const MEMBERS = [...ROLES, "link"];
const VALID = [...MEMBERS, "otherDomain", "admin", "manager"];
const STAFF = ["operations", "auditor"];
/** Those who see Anna's account. */
const NEAR = ["anna", "link", "agent", "operations", "auditor"];
/** Each text, and those who may read it. */
const MARKS: Record<string, string[]> = {
  "Anna Keller": ["anna", "link", "auditor"],
  open_account: MEMBERS.concat("admin"),
  "marked-object": ["admin"],
  "marked-message": ["anna", "link", ...STAFF],
  "marked-file": ["anna", "link", ...STAFF],
  "marked-note": STAFF,
  "marked-hold": STAFF,
};

interface Plan {
  serves: string[] | "anyone";
  /** Follows the path. */
  query?: string;
  body?: Json;
  ref?: string;
  /** For a search, which answers everyone: what it holds for those whom it serves. */
  finds?: string;
  /** For what does not exist: how those whom it serves are told so. */
  lacks?: string;
}

const [OBJECT, ROW] = [hash("payload"), "?entity=Account&id=acc"];
const anyone: Plan = { serves: "anyone" };
const PLANS: Record<string, Plan> = {
  "GET /healthz": anyone,
  "GET /readyz": anyone,
  "GET /metrics": { serves: ["admin"] },
  "GET /api/openapi.json": anyone,
  "GET /api/session": anyone,
  "GET /api/brand/{domain}": anyone,
  // This log has no logo.
  "GET /api/brand/{domain}/logo/{version}": { serves: [] },
  "GET /tlog/checkpoint": anyone,
  "GET /tlog/tile/{path}": anyone,
  // This log has no witnesses.
  "GET /tlog/cosigned": { serves: [] },
  "GET /tlog/index/cosigned": { serves: [] },
  "GET /tlog/index/checkpoint": anyone,
  "GET /tlog/index/tile/{path}": anyone,
  "GET /v1/health": anyone,
  "GET /v1/head": anyone,
  "GET /v1/log": anyone,
  "GET /v1/log/{index}": anyone,
  "GET /v1/worlds/{ref}": { serves: "anyone", ref: hash("world") },
  "GET /v1/receipts/{id}": anyone,
  "GET /v1/registry/{name}": { serves: [] },
  "GET /v1/objects/{ref}": { serves: ["admin"], query: "?payload=true" },
  "GET /v1/objects/by-semantic-id/{name}": { serves: ["admin"], finds: "marked-object" },
  "POST /v1/commit": { serves: ["admin"] },
  "POST /v1/confirmations": { serves: ["admin"], body: { ref: OBJECT, source: "bank", finding: "seen", result: "confirmed" } },
  "GET /api/walk/find": { serves: ["admin"], query: "?q=note", finds: '"entry"' },
  "GET /api/walk/entries/{index}": { serves: NEAR, finds: "open_account" },
  // An entry names this ref, and entries are public.
  "GET /api/walk/referrers/{ref}": anyone,
  "GET /api/walk/confirmations": { serves: ["admin"], query: `?refs=${OBJECT}`, finds: '"entry"' },
  "GET /api/sealed/{domain}": { serves: NEAR, query: ROW },
  "GET /api/sealed/{domain}/range": { serves: ["auditor"] },
  "POST /api/sealed/{domain}/needs": { serves: ["auditor"], body: { side: "writers", keys: [{ entity: "Account" }] } },
  "GET /api/sealed/{domain}/reviews": { serves: ["operations", "auditor"] },
  "GET /api/agent/{domain}/reviews": { serves: ["operations", "auditor"] },
  "GET /api/agent/{domain}/outcomes": { serves: MEMBERS },
  "GET /api/agent/{domain}/outcomes/stream": { serves: MEMBERS },
  "POST /api/search": { serves: ["anna", "link", "auditor"], body: { text: "keller" }, finds: '"user":"anna"' },
  "GET /api/people/{user}": { serves: ["anna", "link", "operations", "auditor"], finds: '"id":"acc"' },
  "GET /api/people/{user}/copy": { serves: ["anna", "link", "backend", "auditor"], query: "?format=html", finds: "Anna Keller" },
  "POST /api/people/{user}/erase": { serves: ["operations"], body: { reason: "why", dryRun: true } },
  "GET /api/agent/{domain}/world": { serves: MEMBERS },
  "GET /api/agent/{domain}/decisions": { serves: MEMBERS },
  "GET /api/document/{domain}/decisions": { serves: NEAR, query: ROW },
  "GET /api/agent/{domain}/decisions/stream": { serves: MEMBERS, query: "?after=0" },
  "GET /api/document/{domain}/decisions/stream": { serves: NEAR, query: `${ROW}&after=0` },
  "POST /api/agent/{domain}/exec/{intent}": { serves: ROLES, body: { params: { account: "acc", amount: 1 } } },
  "POST /api/agent/{domain}/record": { serves: ["operations"], body: { intent: "call", status: "noted", subject: { entity: "Account", id: "acc" } } },
  "POST /api/agent/{domain}/calls": { serves: ["operations"], body: { tool: "search", stage: "called" } },
  "POST /api/agent/{domain}/calls/decide": { serves: ["operations"], body: { tool: "search", proposer: { id: "olga", role: "operations" } } },
  // The one role that records does not act for an investor.
  "POST /api/agent/{domain}/calls/history": { serves: [], body: { proposer: { id: "anna", role: "investor" } } },
  "POST /api/agent/{domain}/opa": { serves: ["operations"], body: [] },
  "POST /api/agent/{domain}/reverse": { serves: NEAR.filter((name) => name !== "link"), body: { effectId: "open_account", reason: "why", dryRun: true } },
  // Before the appeals, since whoever lodges one may no longer settle or claim the case.
  "POST /api/agent/{domain}/review": { serves: ["operations"], body: { effectId: "refused", outcome: "confirm", reason: "why", dryRun: true } },
  "POST /api/agent/{domain}/assign": { serves: ["operations"], body: { effectId: "refused" } },
  "POST /api/agent/{domain}/correct": { serves: ["operations"], body: { effectId: "open_account", params: {}, reason: "why", dryRun: true } },
  "POST /api/agent/{domain}/appeal": { serves: NEAR, body: { effectId: "refused", statement: "Please look again" } },
  "POST /api/agent/{domain}/message": { serves: NEAR, body: { effectId: "refused", text: "A word more" } },
  "GET /api/agent/{domain}/attachments/{message}/{position}": { serves: ["anna", "link", "operations", "auditor"] },
  "GET /api/agent/{domain}/holds": { serves: ["operations", "auditor"] },
  "POST /api/agent/{domain}/holds": { serves: ["operations"], body: { user: "ben", reason: "why" } },
  "POST /api/agent/{domain}/holds/release": { serves: ["operations"] },
  // No role of this domain has `addsRules`.
  "POST /api/agent/{domain}/rules": { serves: [], body: { source: readProject("public/demo/invest.yaml") } },
  "POST /api/agent/{domain}/links": { serves: ["anna", "backend"], body: { role: "investor", user: "anna" } },
  "GET /api/agent/{domain}/reads": { serves: ["auditor"] },
  "GET /api/sealed/{domain}/reads": { serves: ["auditor"] },
  "GET /api/tokens": { serves: ["manager"] },
  "POST /api/tokens": { serves: ["manager"], body: { domains: ["invest"], role: "investor", user: "leaver" } },
  "POST /api/tokens/revoke": { serves: ["manager"], body: { user: "gone" } },
  "GET /api/users": { serves: ["manager"] },
  // Nobody has signed in, so there is no name to erase, and only those who may are told so.
  "POST /api/users/erase": { serves: ["manager"], body: { user: "anna" }, lacks: "no name is kept" },
  "GET /api/webhooks": { serves: ["admin"] },
  "POST /api/webhooks": { serves: ["admin"] },
  "POST /api/webhooks/{id}": { serves: ["admin"], body: {}, lacks: "no such webhook" },
  "POST /api/webhooks/{id}/remove": { serves: ["admin"], lacks: "no such webhook" },
  "POST /api/agent/{domain}/erase": { serves: ["operations"], body: { user: "anna", reason: "why", dryRun: true } },
};

/** One who manages access is an admin too. */
const withManager = (readers: string[]): string[] => (readers.includes("admin") ? [...readers, "manager"] : [...readers]);

let server: Server;
/** The effect id of a message of Anna's that has an attachment. */
let message: string;
const tokens: Record<string, string | undefined> = { none: undefined, unknown: "0".repeat(64) };

before(async () => {
  const { site, anna, auditor } = new Broker(1);
  const refused = { id: "refused", at: new Date(), user: "anna", role: "investor", intent: "withdraw", params: { account: "acc", amount: 9 } };
  site.addDomain(`open: true\n${readProject("public/demo/invest.yaml")}`).importLines("invest", [refused]).tell("deals");
  Object.assign(tokens, {
    anna,
    auditor,
    expired: site.token("invest", "auditor", "old", "--expires-in", "1"),
    revoked: site.token("invest", "auditor", "gone"),
    ben: site.token("invest", "investor", "ben"),
    agent: site.token("invest", "agent", "bot"),
    operations: site.token("invest", "operations", "olga"),
    backend: site.token("invest", "backend", "app"),
    otherDomain: site.token("deals", "auditor", "audrey"),
    admin: site.ok("token", "new", "--admin"),
    manager: site.ok("token", "new", "--admin", "--manages-access"),
  });
  site.ok("token", "revoke", tokens.revoked!);
  server = await site.serve("--private-webhooks");
  PLANS["POST /api/webhooks"].body = { domain: "deals", url: (await Receiver.start()).url };
  tokens.link = (await server.post("/api/agent/invest/links", tokens.backend, { role: "investor", user: "anna" })).json.token;
  const [any, entryIndex] = [hash("any"), Number(await server.size())];
  const commit = {
    invocationId: "rest:one",
    observedHead: (await server.get("/v1/head")).text,
    objects: [{ hash: OBJECT, interfaceHash: any, semanticId: "note", provenance: "marked-object", payload: btoa("payload") }],
    nextWorld: { ref: hash("world"), revision: entryIndex, stateRoot: OBJECT, logHead: any },
    entry: { header: { entryIndex, semanticsEpoch: 1, transitionFn: any, interpreter: any, prevEntryHash: any, writtenBy: "test" }, entryHash: any, transitionRef: OBJECT },
  };
  PLANS["POST /v1/commit"].body = commit;
  assert.equal((await server.post("/v1/commit", tokens.admin, commit)).status, 200);
  const asked = async (route: string, token: string | undefined, body: Json): Promise<Json> => (await server.post(`/api/agent/invest/${route}`, token, body)).json;
  await asked("appeal", anna, { effectId: "open_account", statement: "Why?" });
  message = (await asked("message", anna, { effectId: "open_account", text: "marked-message", attachments: [{ name: "marked-file.txt", content: "YWJj" }] })).effectId;
  await asked("assign", tokens.operations, { effectId: "open_account", note: "marked-note" });
  PLANS["POST /api/agent/{domain}/holds/release"].body = { id: (await asked("holds", tokens.operations, { user: "nobody", reason: "marked-hold" })).id };
  await until(async () => (await server.get("/api/session", tokens.expired)).status === 401);
});

/** Of a stream, what comes before it first falls quiet. */
async function ask(route: string, reader: string): Promise<{ status: number; text: string }> {
  const [[method, pattern], { query = "", body, ref = OBJECT }] = [route.split(" "), PLANS[route]];
  const values: Json = { domain: "invest", intent: "deposit", index: 1, id: "rest:one", name: "note", user: "anna", path: "entries/000.p/2", ref, message, position: 0 };
  const headers: HeadersInit = tokens[reader] ? { Authorization: `Bearer ${tokens[reader]}` } : {};
  const response = await fetch(server.url + pattern.replaceAll(/\{(\w+)\}/g, (_, name) => values[name]) + query, { method, headers, body: JSON.stringify(body) });
  let text = "";
  for await (const chunk of response.body!) {
    text += Buffer.from(chunk).toString();
    if (pattern.endsWith("/stream") && text.endsWith("\n\n")) break;
  }
  return { status: response.status, text };
}

test("the description's routes are the ones planned here, and say truly which need a token", async () => {
  const { paths } = (await server.get("/api/openapi.json")).json;
  const described = Object.entries<Json>(paths).flatMap(([path, item]) => Object.entries<Json>(item).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]));
  assert.deepEqual(described.map(([route]) => route).sort(), Object.keys(PLANS).sort());
  for (const [route, operation] of described) assert.equal("security" in operation, (await ask(route, "none")).status !== 401, route);
  assert.equal(new Set(described.map(([, operation]) => operation.operationId)).size, described.length);
});

/** The newest entries of the log of who looked. */
async function looks(): Promise<Json[]> {
  return (await server.get("/api/agent/invest/reads?limit=20", tokens.auditor)).json.reads;
}

/** Whatever tells staff of Anna must be in the log of who looked, unless it is a write, which the main log names. */
async function assertLookLogged(reader: string, since: number): Promise<void> {
  const { user } = (await server.get("/api/session", tokens[reader])).json.reader;
  const isIt = (look: Json) => look.entry > since && look.by.user === user && (look.everyone || look.people.includes("anna"));
  // On a busy machine, the entry may follow the reply.
  for (let tries = 0; !(await looks()).some(isIt); tries++) {
    assert.ok(tries < 100, `${reader} was told of Anna, and the log of who looked does not say so. See Book::note_person`);
    await sleep(100);
  }
  shown.add(`a look by ${reader}`);
}

const shown = new Set<string>();
for (const [route, { serves, finds = "", lacks }] of Object.entries(PLANS)) {
  test(route, async () => {
    const served = [];
    for (const reader of [...INVALID, ...VALID]) {
      const before = await server.size();
      const [{ entry: lastLook }] = STAFF.includes(reader) ? await looks() : [{}];
      const { status, text } = await ask(route, reader);
      const tellsOfAnna = STAFF.includes(reader) && !route.endsWith("/reads") && /anna|"acc"/i.test(text);
      if (tellsOfAnna && status !== 404 && (await server.size()) === before) await assertLookLogged(reader, lastLook);
      assert.ok([200, 401, 403, 404, 409].includes(status), `${reader}: ${status} ${text}`);
      if (lacks ? text.includes(lacks) : [200, 409].includes(status) && text.includes(finds)) served.push(reader);
      else assert.equal(await server.size(), before, `${reader} was refused, yet the log grew`);
      for (const [mark, readers] of Object.entries(MARKS).filter(([mark]) => text.includes(mark))) {
        // A backend can make Anna's link, and so read as her.
        assert.ok(withManager(readers).includes(reader) || (reader === "backend" && route.endsWith("/copy")), `${reader} was shown ${mark}`);
        shown.add(`${mark} to ${reader}`);
      }
    }
    // A bad token may be refused where none is needed.
    if (serves === "anyone") assert.deepEqual(["none", ...VALID].filter((reader) => !served.includes(reader)), []);
    else assert.deepEqual(served.sort(), withManager(serves).sort());
  });
}

test("the marks did reach those who may read them", () => {
  for (const seen of ["Anna Keller to link", "Anna Keller to auditor", "open_account to operations", "marked-object to admin", "marked-message to link", "marked-file to anna", "marked-note to operations", "marked-hold to operations", "a look by operations", "a look by auditor"]) assert.ok(shown.has(seen), seen);
});
