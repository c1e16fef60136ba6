import type * as z from "zod";
import { isDict } from "../../ir/data.js";
import { type Diagnostic, errorAt } from "../diagnostics/diagnostic.js";
import { nearest } from "../diagnostics/suggest.js";
import { JSON_TYPES } from "./declaration.js";
import type { Tree } from "./tree.js";

export type Schema = z.core.$ZodType;

export function definitionOf(schema: Schema): z.core.$ZodTypes["_zod"]["def"] {
  return (schema as z.core.$ZodTypes)._zod.def;
}

/** The schemas of which a value must fit one. */
export function alternativesOf(schema: Schema): readonly Schema[] {
  const definition = definitionOf(schema);
  if (definition.type === "optional" || definition.type === "nullable") return alternativesOf(definition.innerType);
  if (definition.type === "lazy") return alternativesOf(definition.getter());
  return definition.type === "union" ? definition.options.flatMap(alternativesOf) : [schema];
}

/** What other tools, YAML 1.1 and people call the same thing. */
const SYNONYMS = new Map<string, string>(
  Object.entries({
    ...Object.fromEntries(JSON_TYPES),
    uri: "url",
    date: "time",
    datetime: "time",
    timestamp: "time",
    require_approval: "ask",
    block: "deny",
    yes: "true",
    on: "true",
    no: "false",
    off: "false",
  }),
);

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

function choicesOf(schema: Schema): string[] {
  const { type } = definitionOf(schema);
  return type === "enum" || type === "literal" ? [...(schema._zod.values ?? [])].map(String) : [];
}

export function describeSchema(schema: Schema): string {
  const kinds = alternativesOf(schema).map((alternative) => {
    const choices = choicesOf(alternative).filter((choice) => !choice.endsWith("!"));
    if (choices.length === 0) return KINDS[definitionOf(alternative).type];
    return choices.length === 1 ? JSON.stringify(choices[0]) : `one of ${choices.join(", ")}`;
  });
  return [...new Set(kinds)].join(", or ");
}

export function describeValue(value: unknown): string {
  if (value === null) return "empty";
  if (Array.isArray(value)) return "a list";
  if (isDict(value)) return "a mapping";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : String(value);
}

/** The one of the schema's few values that a wrong one most likely stands for. */
export function meantValue(value: unknown, schema: Schema): string | boolean | undefined {
  if (typeof value !== "string") return undefined;
  const alternatives = alternativesOf(schema);
  const choices: (string | boolean)[] = alternatives.flatMap(choicesOf);
  if (alternatives.some((alternative) => definitionOf(alternative).type === "boolean")) choices.push(true, false);
  const spellings = choices.map(String);
  const word = value.replace(/^[^!]+/, (stem) => SYNONYMS.get(stem.toLowerCase()) ?? stem);
  const meant = spellings.includes(word) ? word : nearest(value, spellings);
  return choices.find((choice) => String(choice) === meant);
}

function hintFor(value: unknown, schema: Schema): string | undefined {
  const takes = (type: string): boolean => alternativesOf(schema).some((option) => definitionOf(option).type === type);
  if (value === null) return "give it a value, or leave the key out";
  if (takes("string") && !takes("array")) return "put it in quotes if it is meant as text";
  if (takes("array") && typeof value !== "object") return `write [${describeValue(value)}]`;
  if (typeof value !== "string") return undefined;
  if (takes("number") && Number.isFinite(Number.parseFloat(value))) return "write it with no quotes, unit or separator";
  const meant = meantValue(value, schema);
  return meant === undefined ? undefined : `did you mean ${JSON.stringify(meant)}?`;
}

function brokenBound(issue: z.core.$ZodIssue | undefined): string | undefined {
  switch (issue?.code) {
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "invalid_type":
      return issue.expected === "int" ? "must be a whole number" : undefined;
    case "custom":
      return issue.message;
    default:
      return undefined;
  }
}

/** Says why `node`, which the author knows as `subject`, does not fit. */
export function mismatch(node: Tree, subject: string, schema: Schema, issue?: z.core.$ZodIssue): Diagnostic {
  const bound = brokenBound(issue);
  if (bound) return errorAt(node.span, `${subject} ${bound}`);
  const message = `${subject} must be ${describeSchema(schema)}, but is ${describeValue(node.value)}`;
  return errorAt(node.span, message, hintFor(node.value, schema));
}
