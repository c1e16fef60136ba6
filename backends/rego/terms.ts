import { type Expression, type ExpressionOf, type Scalar, typeOf } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { canonicalName, lowerAscii } from "../../ir/text.js";
import { freeVariables } from "../../ir/traverse.js";
import { resolveDefinition } from "../derived.js";
import { isArgs } from "../param-guards.js";
import { statements } from "./conditions.js";
import type { Module } from "./module.js";
import { DERIVED_FIELD } from "./native.js";
import { type Branch, chain, mentions, reference } from "./syntax.js";

/** The longest list that is spelt out where it is used. Longer ones are looked up in a table. */
export const INLINE_ITEMS = 8;

const ASCII_FOLDING = Object.fromEntries(
  Array.from("ABCDEFGHIJKLMNOPQRSTUVWXYZ", (letter) => [letter, lowerAscii(letter)]),
);

const TYPED_READS = { string: "as_string", number: "as_number", bool: "as_boolean" } as const;

/** The Rego term for a value. It is defined wherever the IR promises that the value is there. */
export function term(node: Expression, module: Module): string {
  const operand = (index: number): string => term(node.operands[index] as Expression, module);
  switch (node.op) {
    case "literal":
      return literal(node.value, module);
    case "request":
      return "input";
    case "variable":
      return variableName(node.name);
    case "definition":
      return definition(node, module);
    case "field":
      return field(node, module);
    case "if":
      return choice(node, module, cases(node, module));
    case "list":
      return `[${node.operands.map((item) => term(item, module)).join(", ")}]`;
    case "concat":
      return `array.concat(${operand(0)}, ${operand(1)})`;
    case "size":
    case "length":
      return `count(${operand(0)})`;
    case "canonical": {
      const names = module.table("names", node.names, () => spellings(node.names));
      return module.call("canonical", operand(0), names);
    }
    default:
      return truthValue(node, module);
  }
}

/** The prefix keeps a variable from shadowing a keyword, a rule or a built-in function. */
export function variableName(name: string): string {
  return `each_${name.replace(/\W/g, (character) => `_${character.charCodeAt(0)}_`)}`;
}

/** The call of a helper rule that is written for `node`, and takes its free variables. */
export function helperCall(node: Expression, stem: string, module: Module, write: (head: string) => string): string {
  const variables = [...new Set(freeVariables(node))].map(variableName);
  if (variables.length === 0) return module.helper(stem, write);
  const parameters = variables.map((name) => (mentions(write(""), name) ? name : "_"));
  return `${module.helper(stem, (name) => write(`${name}(${parameters.join(", ")})`))}(${variables.join(", ")})`;
}

function choice(node: Expression, module: Module, branches: readonly Branch[]): string {
  return helperCall(node, "value", module, (head) => chain(head, branches));
}

/** A value as the branches of an `else` chain. */
function cases(node: Expression, module: Module): Branch[] {
  if (node.op !== "if") return [{ value: term(node, module), body: [] }];
  const [condition, ifTrue, ifFalse] = node.operands;
  return [{ value: term(ifTrue, module), body: statements(condition, true, module) }, ...cases(ifFalse, module)];
}

function truthValue(node: Expression, module: Module): string {
  return choice(node, module, [
    { value: "true", body: statements(node, true, module) },
    { value: "false", body: [] },
  ]);
}

function literal(value: Scalar | readonly Scalar[], module: Module): string {
  if (typeof value !== "object") return quote(value);
  if (value.length <= INLINE_ITEMS) return `[${value.map(quote).join(", ")}]`;
  return module.table("list", value, () => value);
}

function definition(node: ExpressionOf<"definition">, module: Module): string {
  const value = resolveDefinition(node, module.definitions);
  if (value.op === "definition") return reference(`input.${DERIVED_FIELD}`, value.name);
  if (value.op === "literal") return literal(value.value, module);
  if (typeOf(value) === "bool") return truthValue(node, module);
  return module.definition(node.name, (name) => chain(name, cases(value, module)));
}

function field(node: ExpressionOf<"field">, module: Module): string {
  if (node.type === "data") return memberOrNull(node, module);
  if (!node.optional) return path(node, module);
  return module.call(typeof node.type === "object" ? "as_array" : TYPED_READS[node.type], memberOrNull(node, module));
}

function memberOrNull({ operands: [parent], name }: ExpressionOf<"field">, module: Module): string {
  if (isArgs(parent)) return module.call("arg", quote(name));
  return module.call("member", term(parent, module), quote(name));
}

/** A plain reference, which is undefined where the value is absent. It must never stand under `not`. */
export function path(node: Expression, module: Module): string {
  return node.op === "field" ? reference(path(node.operands[0], module), node.name) : term(node, module);
}

/** The table that the library's `canonical` reads. Common spellings are listed, to spare it the folding. */
function spellings(names: readonly string[]): unknown {
  const upper = (name: string): string => name.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
  const common = ["", ...names.flatMap((name) => [name, lowerAscii(name), upper(name)])];
  return {
    exact: Object.fromEntries(common.map((text) => [text, canonicalName(text, names)])),
    folded: Object.fromEntries(names.toReversed().map((name) => [lowerAscii(name), name])),
    folding: ASCII_FOLDING,
  };
}
