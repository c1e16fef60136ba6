import type * as z from "zod";
import { type Diagnostic, errorAt } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { isMapping, type Tree } from "./tree.js";

export type Schema = z.core.$ZodType;

export function definitionOf(schema: Schema): z.core.$ZodTypes["_zod"]["def"] {
  return (schema as z.core.$ZodTypes)._zod.def;
}

/** The schemas of which a value must fit one. */
export function alternativesOf(schema: Schema): readonly Schema[] {
  const definition = definitionOf(schema);
  if (definition.type === "optional" || definition.type === "nullable") return alternativesOf(definition.innerType);
  return definition.type === "union" ? definition.options.flatMap(alternativesOf) : [schema];
}

/** What other tools, and people, call the same thing. */
const SYNONYMS = new Map(
  Object.entries({
    string: "str",
    integer: "int",
    number: "float",
    boolean: "bool",
    array: "list",
    object: "dict",
    uri: "url",
    require_approval: "ask",
    block: "deny",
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

export function describeExpected(schema: Schema): string {
  const kinds = alternativesOf(schema).map((alternative) => {
    const choices = choicesOf(alternative);
    if (choices.length === 0) return KINDS[definitionOf(alternative).type];
    return choices.length === 1 ? JSON.stringify(choices[0]) : `one of ${choices.join(", ")}`;
  });
  return [...new Set(kinds)].join(", or ");
}

export function describeValue(value: unknown): string {
  if (value === null) return "empty";
  if (Array.isArray(value)) return "a list";
  if (isMapping(value)) return "a mapping";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : String(value);
}

function hintFor(value: unknown, alternatives: readonly Schema[]): string | undefined {
  const takes = (type: string): boolean => alternatives.some((schema) => definitionOf(schema).type === type);
  if (value === null) return "give it a value, or leave the key out";
  if (takes("string") && !takes("array")) return "put it in quotes if it is meant as text";
  if (takes("array") && typeof value !== "object") return `write [${describeValue(value)}]`;
  if (typeof value !== "string") return undefined;
  if (takes("boolean") && /^(?:yes|no|on|off)$/i.test(value)) return `in YAML 1.2, ${value} is text`;
  if (takes("number") && Number.isFinite(Number.parseFloat(value))) return "write it with no quotes, unit or separator";
  const choices = alternatives.flatMap(choicesOf);
  const synonym = SYNONYMS.get(value) ?? "";
  return choices.includes(synonym) ? `did you mean "${synonym}"?` : didYouMean(value, choices);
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
  const message = `${subject} must be ${describeExpected(schema)}, but is ${describeValue(node.value)}`;
  return errorAt(node.span, message, hintFor(node.value, alternativesOf(schema)));
}
