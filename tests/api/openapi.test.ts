// The served description says what every reply holds, and replies hold what it says.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { type Json, type Server, Site } from "../harness/lineage.ts";

let site: Site, server: Server, api: Json;

before(async () => {
  site = new Site().tell("deals", "invest");
  server = await site.serve("--open-reads");
  api = (await server.get("/api/openapi.json")).json;
});

const nameOf = (schema: Json): string => schema.$ref.replace("#/components/schemas/", "");
const resolve = (schema: Json): Json => (schema.$ref ? resolve(api.components.schemas[nameOf(schema)]) : schema);
const alternatives = (schema: Json): Json[] => schema.oneOf ?? schema.anyOf ?? [];

function* within(place: string, schema: Json): Generator<[string, Json]> {
  yield [place, schema];
  for (const [name, property] of Object.entries(schema.properties ?? {})) yield* within(`${place}.${name}`, property);
  const inner = [schema.items, schema.additionalProperties, ...(schema.prefixItems ?? []), ...(schema.allOf ?? []), ...alternatives(schema)];
  for (const one of inner.filter((one) => typeof one === "object")) yield* within(`${place}[]`, one);
}

/** The schema of each JSON body and reply. */
function* bodies(): Generator<[string, Json]> {
  for (const [path, item] of Object.entries<Json>(api.paths)) {
    for (const [method, { requestBody, responses }] of Object.entries<Json>(item)) {
      for (const [name, message] of Object.entries<Json>({ request: requestBody ?? {}, ...responses })) {
        const content = message.content?.["application/json"];
        if (content) yield [`${method} ${path} ${name}`, content.schema ?? {}];
      }
    }
  }
}

function* everySchema(): Generator<[string, Json]> {
  for (const [place, schema] of [...bodies(), ...Object.entries<Json>(api.components.schemas)]) yield* within(place, schema);
}

function isBare(schema: Json): boolean {
  if (schema.$ref || schema.allOf || alternatives(schema).length > 0) return false;
  if (!schema.type) return true;
  return [schema.type].flat().includes("object") && !schema.properties && typeof schema.additionalProperties !== "object";
}

test("no body or reply is a bare object, and what is free-form is named and described", () => {
  const bare = [...everySchema()].filter(([, schema]) => isBare(schema));
  assert.deepEqual(bare.map(([place]) => place).sort(), ["FieldValue", "OpenApiDocument"]);
  for (const [place, schema] of bare) assert.ok(schema.description, `${place} has no description`);
});

test("each schema that is named is there", () => {
  const named = [...everySchema()].filter(([, schema]) => schema.$ref);
  assert.deepEqual(named.filter(([, schema]) => !api.components.schemas[nameOf(schema)]).map(([place]) => place), []);
  assert.ok(named.length > 100);
});

function typeOf(value: Json): string[] {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

/** The parts of an `allOf` as one object's schema. */
function merged(schema: Json): Json {
  const parts: Json[] = schema.allOf.map(resolve).map((part: Json) => (part.allOf ? merged(part) : part));
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const additionalProperties = parts.find((part) => part.additionalProperties)?.additionalProperties;
  return { type: "object", properties, additionalProperties, required: parts.flatMap((part) => part.required ?? []) };
}

/** Stricter than JSON Schema: a key that the schema does not name is a difference. */
function differences(value: Json, given: Json, place: string): string[] {
  const schema = resolve(given);
  if (schema.allOf) return differences(value, merged(schema), place);
  if (alternatives(schema).length > 0) {
    const each = alternatives(schema).map((one) => differences(value, one, place));
    const fitting = each.filter((found) => found.length === 0).length;
    if (fitting === 0) return each.flat();
    return schema.oneOf && fitting > 1 ? [`${place} fits ${fitting} of a oneOf`] : [];
  }
  if (!schema.type) return [];
  if (!typeOf(value).some((type) => [schema.type].flat().includes(type))) return [`${place} is not ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${place} is ${value}`];
  if (Array.isArray(value)) return value.flatMap((item, at) => differences(item, schema.items, `${place}[${at}]`));
  if (value === null || typeof value !== "object") return [];
  const missing = (schema.required ?? []).filter((name: string) => !(name in value)).map((name: string) => `${place} lacks ${name}`);
  const present = Object.entries(value).flatMap(([name, inner]) => {
    const property = schema.properties?.[name] ?? schema.additionalProperties;
    return property ? differences(inner, property, `${place}.${name}`) : [`${place}.${name} is not described`];
  });
  return [...missing, ...present];
}

test("replies are as described, in dry runs and refusals too", async () => {
  const auditor = site.token("deals", "auditor", "audrey", "--domain", "invest");
  const [anna, olga] = [site.token("invest", "investor", "anna"), site.token("invest", "operations", "olga")];
  const admin = site.ok("token", "new", "--admin");

  async function ask(status: number, route: string, values: Json, token: string, body?: Json): Promise<Json> {
    const [pattern] = route.split("?");
    const path = route.replaceAll(/\{(\w+)\}/g, (_, name) => values[name]);
    const reply = await (body ? server.post(path, token, body) : server.get(path, token));
    assert.equal(reply.status, status, `${path}: ${reply.text}`);
    const { schema } = api.paths[pattern][body ? "post" : "get"].responses[status].content["application/json"];
    assert.deepEqual(differences(reply.json, schema, path), []);
    return reply.json;
  }
  const invest = { domain: "invest", intent: "withdraw" };
  const write = (status: number, verb: string, token: string, body: Json) => ask(status, `/api/agent/{domain}/${verb}`, invest, token, body);

  const refused = await write(409, "exec/{intent}", anna, { params: { account: "acc_anna", amount: 1e6 } });
  const { effectId, record, entryIndex } = refused;
  await write(400, "exec/{intent}", anna, { parms: {} });
  await write(200, "appeal", anna, { effectId, statement: "Please look again." });
  await ask(200, "/api/agent/{domain}/reviews", invest, olga);
  const forecast = await write(409, "review", olga, { effectId, outcome: "confirm", reason: "Fair.", dryRun: true });
  assert.deepEqual([forecast.dryRun, forecast.review.decision.effectId], [true, null]);
  await write(200, "review", olga, { effectId, outcome: "reject", reason: "No." });
  await write(409, "review", olga, { effectId, outcome: "reject", reason: "No." });
  const rehearsed = await write(200, "reverse", olga, { effectId: "e5", reason: "A slip.", dryRun: true });
  assert.deepEqual([rehearsed.dryRun, rehearsed.effectId, rehearsed.entryIndex, rehearsed.record, rehearsed.receipt], [true, null, null, null, undefined]);
  const noted = { intent: "settle_order", status: "noted", subject: { entity: "Account", id: "acc_anna" }, model: { name: "m" } };
  await write(200, "record", olga, [noted, {}]);
  await write(200, "links", anna, { role: "investor", user: "anna" });
  await ask(200, "/api/search", {}, auditor, { text: "Keller" });
  await ask(200, "/api/people/{user}", { user: "anna" }, auditor);
  await ask(200, "/api/people/{user}/erase", { user: "anna" }, olga, { reason: "Asked to.", dryRun: true });
  await ask(200, "/api/agent/{domain}/outcomes", invest, auditor);
  await write(200, "erase", olga, { user: "ben", reason: "Asked to." });

  for (const domain of ["deals", "invest"]) {
    await ask(200, "/api/document/{domain}/decisions", { domain }, auditor);
    await ask(200, "/api/agent/{domain}/world", { domain }, auditor);
  }
  await ask(200, "/api/document/{domain}/decisions?entity=Account&id=acc_anna&withoutEffect=e2&mode=replay", invest, anna);
  for (const token of [anna, admin]) await ask(200, "/api/session", {}, token);

  await ask(200, "/v1/confirmations", {}, admin, { ref: record, source: "The bank", finding: "It agrees.", result: "confirmed" });
  const world = (await server.get("/v1/head")).text;
  await ask(200, "/v1/worlds/{ref}", { ref: world }, admin);
  const reads = ["health", "log", "log/{index}", "objects/{ref}", "objects/{ref}?payload=true", "receipts/{id}"].map((path) => `/v1/${path}`);
  const walks = ["find?q=head", "entries/{index}", "referrers/{ref}", "confirmations?refs={ref}"].map((path) => `/api/walk/${path}`);
  for (const route of [...reads, ...walks]) await ask(200, route, { ref: record, index: entryIndex, id: "rest:none" }, auditor);
});
