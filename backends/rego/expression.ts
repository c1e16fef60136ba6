import { isLiteral } from "../../ir/construct.js";
import { type Expression, type ExpressionOf, type Kind, type Scalar, typeOf } from "../../ir/expression.js";
import type { TestOperator, ValueOperator } from "../../ir/operators.js";
import { quote, quoteList } from "../../ir/print.js";
import { canonicalName, lowerAscii } from "../../ir/text.js";
import { freeVariables, requestPath, resolveDefinition } from "../../ir/traverse.js";
import { expressionName } from "../naming.js";
import { isArgs } from "../param-guards.js";
import type { Module } from "./module.js";
import { DERIVED_FIELD, type DerivedInRego } from "./native.js";
import { globAsCondition, portablePattern } from "./patterns.js";
import { anyOf, block, chain, type ElseBranch, mentions, type RuleBody, reference } from "./syntax.js";

// Negation is pushed down to single tests, whose terms are all defined: Rego's `not` fails on an undefined operand.

/** The longest list that is spelt out where it is used. Longer ones are looked up in a table. */
const INLINE_ITEMS = 8;

const ASCII_FOLDING = Object.fromEntries(
  Array.from("ABCDEFGHIJKLMNOPQRSTUVWXYZ", (letter) => [letter, lowerAscii(letter)]),
);

const TYPED_READS = { string: "as_string", number: "as_number", bool: "as_boolean" } as const;

const KIND_TESTS = { string: "is_string", bool: "is_boolean", list: "is_array", dict: "is_object" } as const;
const TEXT_TESTS = { startsWith: "startswith", endsWith: "endswith", contains: "contains" } as const;

/** Each comparison's symbol, that of its negation, and both again for swapped sides. */
const COMPARISONS = {
  equals: ["==", "!=", "==", "!="],
  less: ["<", ">=", ">", "<="],
  atMost: ["<=", ">", ">=", "<"],
} as const;

/** Bodies of which one holds exactly when the condition's value is `wanted`. */
export function alternatives(node: Expression, wanted: boolean, module: Module): RuleBody[] {
  if (node.op === "not") return alternatives(node.operands[0], !wanted, module);
  if (node.op === "glob") return alternatives(globAsCondition(node), wanted, module);
  if (node.op === (wanted ? "or" : "and")) return node.operands.flatMap((part) => alternatives(part, wanted, module));
  return [statements(node, wanted, module)];
}

/**
 * A body that holds exactly when the condition's value is `wanted`. Only the `last` statements of a body may iterate:
 * what came after them would be run once for each item.
 */
export function statements(node: Expression, wanted: boolean, module: Module, last = true): RuleBody {
  const operand = (index: number): string => term(node.operands[index] as Expression, module);
  const signed = (test: string): RuleBody => [wanted ? test : `not ${test}`];
  switch (node.op) {
    case "literal":
      return node.value === wanted ? [] : ["false"];
    case "not":
      return statements(node.operands[0], !wanted, module, last);
    case "and":
    case "or":
      if ((node.op === "or") === wanted) return [named(node, wanted, module)];
      return node.operands.flatMap((part, index, parts) =>
        statements(part, wanted, module, last && index === parts.length - 1),
      );
    case "definition": {
      const value = module.definitions.get(node.name);
      if (!value) break;
      return signed(module.definition(node.name, (name) => anyOf(name, alternatives(value, true, module))));
    }
    case "wellFormed":
      return signed("well_formed");
    case "has":
      return [wanted ? `${path(node.operands[0], module)} != null` : `${operand(0)} == null`];
    case "filled":
      return signed(module.call("is_filled", operand(0)));
    case "is":
      return signed(kindTest(node.kind, operand(0), module));
    case "closed":
      if (!wanted && last) return unknownMember(node, module);
      return [`${wanted ? "not " : ""}${named(node, false, module)}`];
    case "equals":
    case "less":
    case "atMost":
      return comparison(node, wanted, module);
    case "sameList":
      return signed(module.call("same_list", operand(0), operand(1)));
    case "in": {
      // Wasm builds a written list anew in every decision, which costs more than a few comparisons.
      const [item, list] = node.operands;
      const entries =
        !wanted && item.op === "field" && !item.optional && list.op === "literal" ? [list.value].flat() : [];
      if (entries.length === 0 || entries.length > INLINE_ITEMS) return signed(membership(node, module));
      return entries.map((entry) => `${operand(0)} != ${quote(entry)}`);
    }
    case "all":
    case "exists":
      return quantifier(node, wanted, module, last);
    case "startsWith":
    case "endsWith":
    case "contains":
      return signed(`${TEXT_TESTS[node.op]}(${operand(0)}, ${operand(1)})`);
    case "matches":
      return signed(module.call("matches", operand(0), quote(portablePattern(node.pattern))));
    case "glob":
      return statements(globAsCondition(node), wanted, module, last);
    case "reaches":
      return signed(`${nodesLeadingTo(node.to, operand(0), module)}[${operand(1)}]`);
    case "field":
    case "variable":
    case "at":
    case "if":
      break;
    default:
      throw new Error(`Rego has no condition for "${node.op satisfies ValueOperator | DerivedInRego}".`);
  }
  return [`${term(node, module)} == ${wanted}`];
}

/** The call of a helper rule that holds when the condition's value is `wanted`. */
function named(node: Expression, wanted: boolean, module: Module): string {
  const bodies = alternatives(node, wanted, module);
  return helperCall(node, "condition", module, (head) => anyOf(head, bodies));
}

function comparison(node: ExpressionOf<keyof typeof COMPARISONS>, wanted: boolean, module: Module): RuleBody {
  const swapped = node.operands[0].op === "literal";
  const [left, right] = swapped ? [node.operands[1], node.operands[0]] : node.operands;
  const symbol = COMPARISONS[node.op][(swapped ? 2 : 0) + (wanted ? 0 : 1)];
  if (symbol === ">" && isLiteral(right, 0) && left.op === "size") {
    // Asked of `taint` and `data` in every decision. An absent list fails it, so no empty one need be made.
    const list = path(left.operands[0], module);
    return [`is_array(${list})`, `count(${list}) > 0`];
  }
  return [`${term(left, module)} ${symbol} ${term(right, module)}`];
}

function kindTest(kind: Kind, value: string, module: Module): string {
  if (kind === "number" || kind === "int") return module.call(kind === "int" ? "is_whole" : "is_double", value);
  return `${KIND_TESTS[kind]}(${value})`;
}

function unknownMember({ operands: [of], keys }: ExpressionOf<"closed">, module: Module): RuleBody {
  const members = isArgs(of) ? "input.args" : module.call("as_object", term(of, module));
  const unknown =
    keys.length <= INLINE_ITEMS ? keys.map((key) => `key != ${quote(key)}`) : [`not ${setOf(keys, of, module)}[key]`];
  return [`some ${keys.length > 0 ? "key" : "_"}, value in ${members}`, ...unknown, "value != null"];
}

function setOf(entries: readonly Scalar[], subject: Expression, module: Module): string {
  return module.table("set", subject, entries, () => Object.fromEntries(entries.map((entry) => [entry, true])));
}

function membership({ operands: [sought, list] }: ExpressionOf<"in">, module: Module): string {
  const item = term(sought, module);
  const value = resolveDefinition(list, module.definitions);
  const entries = value.op === "literal" ? (value.value as readonly Scalar[]) : [];
  if (entries.length > INLINE_ITEMS && typeof entries[0] === "string")
    return `${setOf(entries, list, module)}[${item}]`;
  const items = term(list, module);
  // A list that is searched for each item of another is made into a set once.
  const repeated = freeVariables(sought).length > 0 && freeVariables(list).length === 0;
  const short = value.op === "literal" && entries.length <= INLINE_ITEMS;
  if (!repeated || short || typeOf(sought) === "bool") return `${item} in ${items}`;
  return `${module.helper(`set_of_${expressionName(list)}`, (name) => `${name} := {item | some item in ${items}}`)}[${item}]`;
}

function quantifier(node: ExpressionOf<"all" | "exists">, wanted: boolean, module: Module, last: boolean): RuleBody {
  const [list, condition] = node.operands;
  const universal = (node.op === "all") === wanted;
  if (!universal && !last) return [named(node, wanted, module)];
  const items = term(list, module);
  if (items === "[]") return universal ? [] : ["false"];
  const body = statements(condition, wanted, module);
  const name = variableName(node.variable);
  const bound = mentions(body.join("\n"), name) ? name : "_";
  if (universal) return [`every ${bound} in ${items} ${block(body)}`];
  if (list.op !== "field" || !list.optional) return [`some ${bound} in ${items}`, ...body];
  return [`is_array(${path(list, module)})`, `some ${bound} in ${path(list, module)}`, ...body];
}

function nodesLeadingTo(target: string, edges: string, module: Module): string {
  const index = (name: string): string => `${name}[edge.to] contains edge.from if ${block([`some edge in ${edges}`])}`;
  const nodes = module.call("leading_to", quote(target), edges, module.helper("predecessors", index));
  return module.helper("sources", (name) => `${name} := ${nodes}`);
}

/** The Rego term for a value. It is defined wherever the IR promises that the value is there. */
function term(node: Expression, module: Module): string {
  const operand = (index: number): string => term(node.operands[index] as Expression, module);
  switch (node.op) {
    case "literal":
      return literal(node.value, node, module);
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
    case "filter":
    case "map":
      return choice(node, module, [{ value: comprehension(node, module), body: [] }]);
    case "at":
      return element(node, module);
    case "keys":
      return module.call("sorted_keys", operand(0));
    case "indices":
      return module.call("indices", operand(0));
    case "size":
    case "length":
      return `count(${operand(0)})`;
    case "canonical": {
      const names = module.table("spellings", node.operands[0], node.names, () => spellings(node.names));
      return module.call("canonical", operand(0), names);
    }
    default:
      node.op satisfies TestOperator | DerivedInRego;
      return truthValue(node, module);
  }
}

function comprehension(
  { op, variable, operands: [list, body] }: ExpressionOf<"filter" | "map">,
  module: Module,
): string {
  const [name, items] = [variableName(variable), term(list, module)];
  if (items === "[]") return items;
  // A test that iterated would yield the item once for each of its solutions.
  const [made, steps] =
    op === "filter" ? [name, statements(body, true, module, false)] : ["made", [`made := ${term(body, module)}`]];
  const bound = mentions([made, ...steps].join("\n"), name) ? name : "_";
  return `[${made} |${block([`some ${bound} in ${items}`, ...steps]).slice(1, -1)}]`;
}

function element({ operands: [container, key], type }: ExpressionOf<"at">, module: Module): string {
  const item = module.call("member", term(container, module), term(key, module));
  if (type === "data") return item;
  // A number that was computed may lie past ±2^53.
  if (type === "number" && typeOf(container) !== "data") return module.call("or_zero", item);
  return module.call(typeof type === "object" ? "as_array" : TYPED_READS[type], item);
}

/** The prefix keeps a variable from shadowing a keyword, a rule or a built-in function. */
function variableName(name: string): string {
  return `each_${name.replace(/\W/g, (character) => `_${character.charCodeAt(0)}_`)}`;
}

/** The call of a helper rule that is written for `node`, and takes its free variables. */
function helperCall(node: Expression, role: string, module: Module, write: (head: string) => string): string {
  const stem = `${role}_${expressionName(node)}`;
  const variables = [...new Set(freeVariables(node))].map(variableName);
  if (variables.length === 0) return module.helper(stem, write);
  const parameters = variables.map((name) => (mentions(write(""), name) ? name : "_"));
  return `${module.helper(stem, (name) => write(`${name}(${parameters.join(", ")})`))}(${variables.join(", ")})`;
}

function choice(node: Expression, module: Module, branches: readonly ElseBranch[]): string {
  return helperCall(node, "value", module, (head) => chain(head, branches));
}

/** A value as the branches of an `else` chain. */
function cases(node: Expression, module: Module): ElseBranch[] {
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

function literal(value: Scalar | readonly Scalar[], subject: Expression, module: Module): string {
  if (typeof value !== "object") return quote(value);
  if (value.length <= INLINE_ITEMS) return quoteList(value);
  return module.table("list", subject, value, () => value);
}

function definition(node: ExpressionOf<"definition">, module: Module): string {
  const value = resolveDefinition(node, module.definitions);
  if (value.op === "definition") return reference(`input.${DERIVED_FIELD}`, value.name);
  if (value.op === "literal") return literal(value.value, node, module);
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
  const above = requestPath(parent);
  if (above?.length) return `object.get(input, ${quoteList([...above, name])}, null)`;
  return module.call("member", term(parent, module), quote(name));
}

/** A plain reference, which is undefined where the value is absent. It must never stand under `not`. */
function path(node: Expression, module: Module): string {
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
