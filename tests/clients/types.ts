// The clients' types, from the served OpenAPI description.
// The usual generators read every number as a float, and cannot tell a value that is sent from one that is received.

import type { Server } from "../harness/lineage.ts";

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: string[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

interface Field {
  name: string;
  type: string;
  isRequired: boolean;
  description?: string;
}

type Side = "sent" | "received";

interface Language {
  head: string;
  /** The types of JSON's own scalars. */
  scalars: Record<string, string>;
  /** What stands for these schemas on each side, in place of a declaration. */
  given: Record<string, Record<Side, string>>;
  literals(words: string[]): string;
  list(of: string, side: Side): string;
  map(of: string, side: Side): string;
  alias(name: string, type: string, description?: string): string;
  object(name: string, fields: Field[], description?: string): string;
}

const NOTICE = "Written from /api/openapi.json by tests/clients/make.ts. Do not edit it.";
const oneLine = (text: string) => text.replaceAll(/\s+/g, " ").trim();
const jsDoc = (text: string | undefined, indent = "") => (text ? `${indent}/** ${oneLine(text).replaceAll("*/", "* /")} */\n` : "");
const docstring = (text: string | undefined) => (text ? `    ${JSON.stringify(oneLine(text)).replaceAll(/^"|"$/g, '"""')}\n` : "");

const TYPESCRIPT: Language = {
  head: `// ${NOTICE}\n\nimport type { Fields, Input, Numeric, Value } from "./values.js";\n`,
  scalars: { string: "string", integer: "number", number: "number", boolean: "boolean", null: "null" },
  given: {
    FieldValue: { sent: "Input", received: "Value" },
    Fields: { sent: "Record<string, Input>", received: "Fields" },
    Amount: { sent: "Numeric", received: "Numeric" },
    Time: { sent: "string", received: "string" },
  },
  literals: (words) => words.map((word) => JSON.stringify(word)).join(" | "),
  list: (of) => (of.includes("|") ? `(${of})[]` : `${of}[]`),
  map: (of) => `Record<string, ${of}>`,
  alias: (name, type, description) => `${jsDoc(description)}export type ${name} = ${type};\n`,
  object(name, fields, description) {
    const lines = fields.map((field) => `${jsDoc(field.description, "  ")}  ${field.name}${field.isRequired ? "" : "?"}: ${field.type};\n`);
    return `${jsDoc(description)}export interface ${name} {\n${lines.join("")}}\n`;
  },
};

const PYTHON_KEYWORDS = new Set("and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield".split(" "));

const PYTHON: Language = {
  head: `"""${NOTICE}"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

Input: TypeAlias = "bool | str | float | Decimal | date | Sequence[Input] | Mapping[str, Input] | None"
`,
  scalars: { string: "str", integer: "int", number: "float | Decimal", boolean: "bool", null: "None" },
  given: {
    FieldValue: { sent: "Input", received: "Any" },
    Fields: { sent: "Mapping[str, Input]", received: "dict[str, Any]" },
    Amount: { sent: "float | Decimal | str", received: "Decimal" },
    Time: { sent: "str | datetime", received: "str" },
  },
  literals: (words) => `Literal[${words.map((word) => `'${word}'`).join(", ")}]`,
  list: (of, side) => (side === "sent" ? `Sequence[${of}]` : `list[${of}]`),
  map: (of, side) => (side === "sent" ? `Mapping[str, ${of}]` : `dict[str, ${of}]`),
  alias: (name, type) => `\n${name}: TypeAlias = "${type}"\n`,
  object(name, fields, description) {
    const typeOf = (field: Field) => (field.isRequired ? `"${field.type}"` : `NotRequired["${field.type}"]`);
    if (fields.some((field) => PYTHON_KEYWORDS.has(field.name))) {
      return `\n${name} = TypedDict("${name}", {\n${fields.map((field) => `    "${field.name}": ${typeOf(field)},\n`).join("")}})\n`;
    }
    const lines = fields.map((field) => `    ${field.name}: ${typeOf(field)}\n${docstring(field.description)}`);
    return `\nclass ${name}(TypedDict):\n${description ? `${docstring(description)}\n` : ""}${lines.join("")}`;
  },
};

const nameOf = (reference: string) => reference.slice(reference.lastIndexOf("/") + 1);

/** Declares each schema that it meets, in one language. */
class Declarations {
  readonly #schemas: Record<string, Schema>;
  readonly #language: Language;
  readonly #declared = new Map<string, string>();

  constructor(schemas: Record<string, Schema>, language: Language) {
    this.#schemas = schemas;
    this.#language = language;
  }

  declare(name: string, side: Side, schema: Schema = this.#schemas[name]): string {
    if (this.#declared.has(name)) return name;
    // A schema may hold itself.
    this.#declared.set(name, "");
    const declaration = schema.properties || schema.allOf
      ? this.#language.object(name, this.#fieldsOf(schema, name, side), schema.description)
      : this.#language.alias(name, this.#typeOf(schema, name, side), schema.description);
    this.#declared.set(name, declaration);
    return name;
  }

  toString(): string {
    return [this.#language.head, ...[...this.#declared.keys()].sort().map((name) => this.#declared.get(name))].join("\n");
  }

  #fieldsOf(schema: Schema, owner: string, side: Side): Field[] {
    if (schema.$ref) return this.#fieldsOf(this.#schemas[nameOf(schema.$ref)], nameOf(schema.$ref), side);
    if (schema.allOf) return schema.allOf.flatMap((part) => this.#fieldsOf(part, owner, side));
    return Object.entries(schema.properties ?? {}).map(([name, field]) => ({
      name,
      type: this.#typeOf(field, owner + name[0].toUpperCase() + name.slice(1), side),
      isRequired: schema.required?.includes(name) ?? false,
      description: field.description ?? field.oneOf?.find((choice) => choice.description)?.description,
    }));
  }

  /** An object with no name of its own is declared under `place`. */
  #typeOf(schema: Schema, place: string, side: Side): string {
    const language = this.#language;
    if (schema.$ref) return language.given[nameOf(schema.$ref)]?.[side] ?? this.declare(nameOf(schema.$ref), side);
    if (schema.oneOf) return schema.oneOf.map((choice, at) => this.#typeOf(choice, `${place}${at + 1}`, side)).join(" | ");
    if (Array.isArray(schema.type)) return schema.type.map((type) => this.#typeOf({ ...schema, type }, place, side)).join(" | ");
    if (schema.type === "string" && schema.enum) return language.literals(schema.enum);
    if (schema.type && language.scalars[schema.type]) return language.scalars[schema.type];
    if (schema.items) return language.list(this.#typeOf(schema.items, `${place}Item`, side), side);
    if (schema.properties || schema.allOf) return this.declare(place, side, schema);
    if (typeof schema.additionalProperties === "object") return language.map(this.#typeOf(schema.additionalProperties, `${place}Value`, side), side);
    throw new Error(`${place} has a schema that cannot be written as a type: ${JSON.stringify(schema)}`);
  }
}

interface Operation {
  parameters: { name: string; in: string; description?: string; schema: Schema }[];
}

/** The query of `decisions`. The clients read only JSON, and so ask for no document. */
function queryOf({ parameters }: Operation): Schema {
  const wanted = parameters.filter((parameter) => parameter.in === "query" && !["format", "profile"].includes(parameter.name));
  return { properties: Object.fromEntries(wanted.map(({ name, schema, description }) => [name, { ...schema, description }])) };
}

/** Each file's content, by its path in the project. */
export async function typesOf(server: Server): Promise<Record<string, string>> {
  const { paths, components } = (await server.get("/api/openapi.json")).json;
  const write = (language: Language) => {
    const declarations = new Declarations(components.schemas, language);
    for (const name of ["ExecBody", "RecordBody", "LinkBody"]) declarations.declare(name, "sent");
    declarations.declare("DecisionsQuery", "sent", queryOf(paths["/api/agent/{domain}/decisions"].get));
    for (const name of ["DecisionReply", "RecordResult", "Document", "Link"]) declarations.declare(name, "received");
    return String(declarations);
  };
  return { "npm/src/schema.ts": write(TYPESCRIPT), "python/src/lineage_client/schema.py": write(PYTHON) };
}
