import { remark } from "../backends/typescript/code.js";
import type { Declaration } from "../ir/action.js";
import { type Dict, isDict, member } from "../ir/data.js";
import type { Policy } from "../ir/policy.js";
import { actionsOf } from "../ir/routing.js";
import { keyCode, literalCode } from "./code.js";

/** A tool as its host describes it, with JSON Schemas. It fills in what the manifest leaves unsaid. */
export interface HostTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema?: unknown;
  readonly outputSchema?: unknown;
}

const JSON_TYPES: Readonly<Record<string, string>> = {
  int: "integer",
  float: "number",
  bool: "boolean",
  list: "array",
  dict: "object",
  map: "object",
};
const MAX_DEPTH = 12;

const dictAt = (schema: unknown, key: string): Dict =>
  isDict(member(schema, key)) ? (member(schema, key) as Dict) : {};
const listAt = (schema: unknown, key: string): unknown[] => [member(schema, key) ?? []].flat();

function declarationToSchema(
  { type, description, items, values, fields, open, enum: among }: Declaration,
  host: unknown,
): Dict {
  return {
    ...(isDict(host) && host),
    ...(type !== "any" && { type: JSON_TYPES[type] ?? "string" }),
    ...(description && { description }),
    ...(among && { enum: among }),
    ...(items && { items: declarationToSchema(items, member(host, "items")) }),
    ...(values && { additionalProperties: declarationToSchema(values, undefined) }),
    ...(fields && fieldsToSchema(fields, open === true, host)),
  };
}

function fieldsToSchema(fields: readonly Declaration[], isOpen: boolean, host: unknown): Dict {
  const known = dictAt(host, "properties");
  const declared = fields.map((field) => [field.name, declarationToSchema(field, member(known, field.name))]);
  const properties = { ...(isOpen && known), ...Object.fromEntries(declared) };
  const required = [...fields.flatMap((field) => (field.required ? field.name : [])), ...listAt(host, "required")];
  return {
    type: "object",
    properties,
    required: [...new Set(required)].filter((name) => Object.hasOwn(properties, name as string)),
    additionalProperties: isOpen && member(host, "additionalProperties") !== false,
  };
}

/** The tools with the arguments that the manifest lets through. Those that it does not declare are left out. */
export function asDeclared(policy: Policy, tools: readonly HostTool[]): HostTool[] {
  return tools.flatMap((tool) => {
    const actions = [...new Set(actionsOf(policy, tool.name))];
    const schemas = actions.map(({ params, open }) => fieldsToSchema(params, open, tool.inputSchema));
    const inputSchema = schemas.length === 1 ? schemas[0] : { type: "object", anyOf: schemas };
    const description = (actions.length === 1 && actions[0]?.description) || tool.description;
    return actions.length > 0 ? { ...tool, description, inputSchema } : [];
  });
}

function described(description: unknown): string {
  return typeof description === "string" && description ? `/** ${remark(description).text} */ ` : "";
}

function objectType(schema: unknown, depth: number): string {
  const required = listAt(schema, "required");
  const members = Object.entries(dictAt(schema, "properties")).map(([name, inner]) => {
    const mark = required.includes(name) ? "" : "?";
    return `${described(member(inner, "description"))}${keyCode(name)}${mark}: ${schemaToType(inner, depth + 1)}`;
  });
  if (members.length > 0) return `{ ${members.join("; ")} }`;
  const others = member(schema, "additionalProperties");
  return others === false ? "{}" : `Record<string, ${schemaToType(others, depth + 1)}>`;
}

function schemaToType(schema: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) return "any";
  const choices = [...listAt(schema, "anyOf"), ...listAt(schema, "oneOf")];
  const named = (type: unknown): string => {
    if (type === "object") return objectType(schema, depth);
    if (type === "array") return `Array<${schemaToType(member(schema, "items"), depth + 1)}>`;
    return type === "integer" ? "number" : /^(?:string|number|boolean|null)$/.test(String(type)) ? String(type) : "any";
  };
  const forms = [
    [...listAt(schema, "enum"), ...listAt(schema, "const")].map(literalCode),
    choices.map((choice) => schemaToType(choice, depth + 1)),
    listAt(schema, "type").map(named),
  ];
  return [...new Set(forms.find((form) => form.length > 0))].join(" | ") || "any";
}

/** TypeScript for a model to write a program against. */
export function declareTools(tools: readonly HostTool[]): string {
  const lines = tools.map(({ name, description, inputSchema, outputSchema }) => {
    const signature = `${keyCode(name)}: (args: ${schemaToType(inputSchema)}) => Promise<${schemaToType(outputSchema)}>`;
    return `  ${described(description)}${signature};\n`;
  });
  return `declare const tools: {\n${lines.join("")}};`;
}
