import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { type Json, needsVectors, type Run, Site, VECTORS } from "../harness/lineage.ts";
import { decisions, state } from "./support.ts";

const vector = (path: string): string => join(VECTORS ?? "", "fold", path);
const read = (path: string): Json => JSON.parse(readFileSync(vector(path), "utf8"));
const plural = (word: string): string => word.replace(/s$/, "se").replace(/y$/, "ie").toLowerCase() + "s";
const filled = (row: Json): Json => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));

/** Our state has the same rows as upstream's, which lists them by collection. Null and absent read alike. */
function assertWorld(ours: Json, theirs: Json): void {
  let counted = 0;
  for (const [entity, rows] of Object.entries<Json>(ours)) {
    const names = Object.keys(theirs).filter((name) => name === entity || name.toLowerCase() === plural(entity));
    const expected = names.map((name) => theirs[name]).find((list) => list.length > 0) ?? [];
    const ids = new Set(expected.map((row: Json) => row.id));
    // A row added with no id is keyed by its effect's, which upstream does not put in the row.
    const held = Object.values<Json>(rows).map((row) => filled(ids.has(row.id) ? row : { ...row, id: null }));
    const sorted = (list: Json[]): string[] => list.map((row) => JSON.stringify(Object.entries(row).sort())).sort();
    assert.deepEqual(sorted(held), sorted(expected.map(filled)), entity);
    counted += held.length;
  }
  // The server repeats some collections under a lower-case name.
  const filledLists = Object.entries<Json>(theirs).filter(([, rows]) => rows.length > 0);
  const distinct = new Map(filledLists.map(([name, rows]) => [name.toLowerCase(), rows]));
  assert.equal(counted, [...distinct.values()].flat().length);
}

function load(site: Site, log: Json, ontology: Json, ...more: string[]): Run {
  const file = site.write("log.json", typeof log === "string" ? log : JSON.stringify(log));
  return site.run("import", "fold", file, "--domain", "d", "--ontology", site.write("o.json", JSON.stringify(ontology)), ...more);
}

for (const name of ["invest", "freelance"]) {
  for (const dialect of ["host", "core"]) {
    test(`${name} folds to upstream's ${dialect} state, from JSON and from SQLite`, needsVectors, () => {
      const site = new Site();
      const flags = ["--ontology", vector(`${name}/ontology.json`), "--intents", vector(`${name}/intents.json`)];
      const run = (file: string, domain: string): Json =>
        JSON.parse(site.ok("import", "fold", file, "--domain", domain, "--dialect", dialect, "--json", ...flags));
      const effects = read(`${name}/scenario.effects.json`);
      const database = site.write("idf.db", readFileSync(vector(`${name}/scenario.sqlite`)));
      const rejected = effects.filter((effect: Json) => effect.status === "rejected").length;
      assertCovers(run(vector(`${name}/scenario.effects.json`), "a"), { taken: effects.length, rejected });
      run(database, "b");
      for (const domain of ["a", "b"]) assertWorld(state(site, domain), read(`${name}/scenario.world.${dialect}.json`));
      assertCovers(run(database, "a"), { taken: 0, skipped: effects.length });
      const items = new Map(decisions(site, "a").map((item) => [item.effectId, item]));
      for (const { id, status, parent_id, intent_id } of effects) {
        const expected = { status, intentId: intent_id, origin: "recorded", proposer: null, conditions: [] };
        assertCovers(items.get(id), { ...expected, parent: parent_id ?? undefined, reasons: undefined });
      }
    });
  }
}

test("the level-1 vectors hold; only the server's fold misses the upsert", needsVectors, () => {
  const files = readdirSync(vector("level-1"));
  assert.equal(files.length, 24);
  for (const file of files) {
    const { id, input, expected } = read(`level-1/${file}`);
    const asOf = input.fold_time ? ["--as-of", new Date(input.fold_time).toISOString()] : [];
    // The overlay of presentation effects is no part of the state.
    const world = expected.world ?? { users: [{ ...expected.world_after_presentation.users[0], highlighted: null }] };
    for (const dialect of ["core", "host"]) {
      const site = new Site();
      const run = load(site, input.effects, input.ontology, "--dialect", dialect, ...asOf);
      assert.equal(run.status, 0, `${id}: ${run.stderr}`);
      assertWorld(state(site, "d"), file === "fold-005.json" && dialect === "host" ? {} : world);
    }
  }
});

test("invest's roles see what the ontology gives them, and what has no meaning is hidden", needsVectors, async () => {
  const site = new Site();
  const run = load(site, read("invest/scenario.effects.json"), read("invest/ontology.json"));
  assert.match(run.stderr, /"observer" sees no "Portfolio" rows: .*aggregated/);
  assert.match(run.stderr, /host fold loses 1 confirmed change/);
  const [server, theirs] = [await site.serve(), read("invest/scenario.world.host.json")];
  const world = async (role: string, user: string): Promise<Json> =>
    (await server.get("/api/agent/d/world", site.token("d", role, user))).json;
  const active = theirs.assignments.filter((row: Json) => row.advisorId === "adv_1" && row.status === "active");
  const clients = active.map((row: Json) => row.clientId);
  const expected = theirs.portfolios.filter((row: Json) => clients.includes(row.userId)).map((row: Json) => row.id);
  const seen = (await world("advisor", "adv_1")).Portfolio;
  assert.deepEqual(Object.keys(seen).sort(), expected.sort());
  assertCovers(seen.pf_new, { name: "Main", createdAt: { withheld: true } });
  assert.ok(expected.length < theirs.portfolios.length);
  assert.deepEqual((await world("observer", "adv_1")).Portfolio ?? {}, {});
});

const ontology = {
  entities: { Note: { ownerField: "userId", fields: { text: {} } }, Memo: {} },
  roles: { user: { base: "owner", visibleFields: { Note: "*", Memo: "*" } } },
};
const effect = (id: string, at: number, alpha: string, target: string, more: Json = {}): Json => ({
  id,
  intent_id: "edit",
  alpha,
  target,
  status: "confirmed",
  created_at: at,
  context: { id: "n" },
  ...more,
});

test("descendants fold before later roots, however deep, and cycles fold last", () => {
  const site = new Site();
  const set = (id: string, at: number, field: string, parent_id?: string): Json =>
    effect(id, at, "replace", `note.${field}`, { value: id, parent_id });
  const chain = Array.from({ length: 12_000 }, (_, at) => effect(`c${at}`, 9, "noop", "x", { parent_id: `c${at - 1}` }));
  const log = [effect("A", 1, "add", "notes"), set("B", 2, "text"), set("C", 3, "text", "A")];
  log.push(set("X", 0, "loop", "Y"), set("Y", 0, "loop", "X"), set("Z", 5, "loop"), ...chain);
  assert.equal(load(site, log, ontology).status, 0);
  assertCovers(state(site, "d").Note.n, { text: "B", loop: "Y" });
});

test("an add overwrites the whole row, and values keep their text", () => {
  const site = new Site();
  const add = (id: string, fields: Json): Json => effect(id, 1, "add", "notes", { context: { id: "n", ...fields } });
  const log = JSON.stringify([add("1", { text: "old" }), add("2", { "unit price": "BIG" })]);
  load(site, log.replace('"BIG"', "123456789012345678901234567890123.10"), ontology);
  assert.match(site.ok("state", "--domain", "d"), /"unit_x20_price": ?123456789012345678901234567890123\.10/);
  assert.equal(state(site, "d").Note.n.text, null);
});

test("reasons come only from the source, and an effect changed in place is named", () => {
  const site = new Site();
  const log = [effect("1", 1, "add", "notes"), effect("2", 2, "remove", "notes", { status: "rejected" })];
  const rejections = ["--rejections", site.write("r.json", JSON.stringify([{ id: "2", reason: "TTL expired" }]))];
  load(site, log, ontology, ...rejections);
  assertCovers(decisions(site, "d", "--entity", "Note", "--id", "n"), [{}, { reasons: [{ text: "TTL expired" }] }]);
  const again = load(site, [{ ...log[0], status: "rejected" }, log[1]], ontology, ...rejections);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /"1" differs from what was imported before/);
});

test("a wrong log changes nothing, and another domain is not overwritten", () => {
  const site = new Site();
  const surrogate = effect("2", 2, "add", "notes", { value: "\ud800" });
  assert.match(load(site, [effect("1", 1, "add", "notes"), surrogate], ontology).stderr, /effect 2: .*lone surrogate/);
  assert.match(load(site, [{ id: "1" }], ontology).stderr, /effect 1: `alpha` is missing/);
  site.ok("init", "d");
  assert.match(load(site, [], ontology).stderr, /did not come from Fold/);
});

test("the runtime's log gives the same from JSON, JSON Lines and SQLite", () => {
  const at = (second: number): string => `2026-04-01T09:00:0${second}.000Z`;
  const effects = [
    { id: "e1", alpha: "create", entity: "Note", fields: { id: "n", text: "a" }, context: { actor: "u1" }, confirmedAt: at(1) },
    { id: "e2", alpha: "replace", entity: "Memo", fields: { id: "m", n: 1 }, context: { intent: "bump" }, confirmedAt: at(2) },
    { id: "e3", alpha: "transition", entity: "Note", fields: { id: "n", text: "b" }, context: {}, confirmedAt: at(3) },
  ];
  const rejected = [{ id: "r1", alpha: "remove", entity: "Note", fields: { id: "n" }, context: {}, reason: "no", rejectedAt: at(4) }];
  const [json, lines, sqlite] = [new Site(), new Site(), new Site()];
  load(json, { effects: effects.toReversed(), total: 3, rejected }, ontology);
  load(lines, [...effects, ...rejected].map((item) => JSON.stringify(item)).join("\r\n"), ontology);
  const script = `import json, sqlite3, sys
db = sqlite3.connect("phi.db")
db.execute("create table phi_effects(id, alpha, entity, fields_json, context_json, confirmed_at)")
db.execute("create table phi_rejected(id, alpha, entity, fields_json, context_json, reason, rejected_at)")
for item in json.load(sys.stdin):
    cells = [json.dumps(cell) if isinstance(cell, dict) else cell for cell in item.values()]
    db.execute(f"insert into {'phi_rejected' if 'reason' in item else 'phi_effects'} values ({','.join('?' * len(cells))})", cells)
db.commit()`;
  spawnSync("python3", ["-c", script], { cwd: sqlite.folder, input: JSON.stringify([...effects, ...rejected]) });
  sqlite.ok("import", "fold", "phi.db", "--domain", "d", "--ontology", join(json.folder, "o.json"));
  for (const site of [json, lines, sqlite]) {
    assertCovers(state(site, "d"), { Note: { n: { text: "a" } }, Memo: { m: { n: 1 } } });
    const expected = [{ proposer: { id: "u1" } }, { intentId: "bump", proposer: null }, {}];
    assertCovers(decisions(site, "d"), [...expected, { status: "rejected", reasons: [{ text: "no" }] }]);
  }
});

test("specification 0.1 folds by its own rules, and hides rows that have no owner", async () => {
  const site = new Site();
  const item = (kind: string, entity: string, fields: Json): Json => ({
    kind,
    entity,
    fields,
    context: { at: "2026-04-01T09:00:00Z", initiator: "u1" },
  });
  const effects = [item("create", "Note", { id: "n", userId: "u1" }), item("create", "Memo", { id: "m" })];
  effects.push(item("transition", "Note", { id: "n", text: "done" }));
  assert.match(load(site, { effects: [effects[2]] }, ontology).stderr, /"effect-1": Note n does not exist/);
  assert.match(load(site, { effects: [effects[1], effects[1]] }, ontology).stderr, /Memo m exists already/);
  assert.equal(load(site, { effects }, ontology).status, 0);
  const { json } = await (await site.serve()).get("/api/agent/d/world", site.token("d", "user", "u1"));
  assert.deepEqual([json.Note.n.text, json.Memo ?? {}], ["done", {}]);
});
