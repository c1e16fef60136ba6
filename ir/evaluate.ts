import { compileGlob } from "../parsed/glob.js";
import { calendarPart } from "../parsed/time.js";
import { at, indicesOf, isClosed, isDict, isFilled, isKind, isNumber, keysIn, member, stringsIn } from "./data.js";
import { decimalSum } from "./decimal.js";
import type { Expression, ExpressionOf, Type } from "./expression.js";
import { type Edge, reaches } from "./graph.js";
import { getOrInsert } from "./maps.js";
import { OPERATORS } from "./operators.js";
import { PARSERS } from "./parsers.js";
import { compileRegex } from "./regex.js";
import { isRequest } from "./request.js";
import { isWhollyParsed, parseShape } from "./shape.js";
import { ADDRESS_TESTS, canonicalName, codePointLength, lowerAscii } from "./text.js";

export interface Scope {
  readonly request: unknown;
  readonly definitions: ReadonlyMap<string, Expression>;
  readonly variables?: Readonly<Record<string, unknown>>;
}

export function bind(scope: Scope, name: string, value: unknown): Scope {
  return { ...scope, variables: { ...scope.variables, [name]: value } };
}

/** The meaning of every expression. */
export function evaluate(node: Expression, scope: Scope): unknown {
  switch (node.op) {
    case "literal":
      return node.value;
    case "request":
      return scope.request;
    case "variable":
      return asItem(member(scope.variables, node.name), node.type);
    case "definition":
      return evaluate(scope.definitions.get(node.name) as Expression, scope);
    case "field":
      return asType(member(evaluate(node.operands[0], scope), node.name), node.type);

    case "wellFormed":
      return isRequest(evaluate(node.operands[0], scope));
    case "has":
      return evaluate(node.operands[0], scope) != null;
    case "filled":
      return isFilled(evaluate(node.operands[0], scope));
    case "is":
      return isKind(evaluate(node.operands[0], scope), node.kind);
    case "closed":
      return isClosed(evaluate(node.operands[0], scope), node.keys);

    case "not":
      return !holds(node.operands[0], scope);
    case "and":
      return node.operands.every((operand) => holds(operand, scope));
    case "or":
      return node.operands.some((operand) => holds(operand, scope));
    case "if":
      return evaluate(holds(node.operands[0], scope) ? node.operands[1] : node.operands[2], scope);
    case "equals":
      return evaluate(node.operands[0], scope) === evaluate(node.operands[1], scope);
    case "sameList": {
      const [left, right] = [list(node.operands[0], scope), list(node.operands[1], scope)];
      return left.length === right.length && left.every((item, index) => item === right[index]);
    }
    case "less":
      return number(node.operands[0], scope) < number(node.operands[1], scope);
    case "atMost":
      return number(node.operands[0], scope) <= number(node.operands[1], scope);
    case "add":
    case "subtract":
    case "multiply":
    case "min":
    case "max":
      return OPERATORS[node.op].compute(number(node.operands[0], scope), number(node.operands[1], scope));

    case "in":
      return list(node.operands[1], scope).includes(evaluate(node.operands[0], scope));
    case "list":
      return node.operands.map((operand) => evaluate(operand, scope));
    case "concat":
      return list(node.operands[0], scope).concat(list(node.operands[1], scope));
    case "size":
      return list(node.operands[0], scope).length;
    case "all":
      return list(node.operands[0], scope).every((item) => holds(node.operands[1], bind(scope, node.variable, item)));
    case "exists":
      return list(node.operands[0], scope).some((item) => holds(node.operands[1], bind(scope, node.variable, item)));
    case "filter":
      return list(node.operands[0], scope).filter((item) => holds(node.operands[1], bind(scope, node.variable, item)));
    case "map":
      return list(node.operands[0], scope).map((item) => evaluate(node.operands[1], bind(scope, node.variable, item)));
    case "at":
      return asItem(at(evaluate(node.operands[0], scope), evaluate(node.operands[1], scope)), node.type);
    case "keys":
      return keysIn(evaluate(node.operands[0], scope));
    case "indices":
      return indicesOf(list(node.operands[0], scope));
    case "sum":
      return decimalSum(list(node.operands[0], scope) as number[]);

    case "startsWith":
      return text(node.operands[0], scope).startsWith(text(node.operands[1], scope));
    case "endsWith":
      return text(node.operands[0], scope).endsWith(text(node.operands[1], scope));
    case "contains":
      return text(node.operands[0], scope).includes(text(node.operands[1], scope));
    case "matches":
    case "glob":
      return matcher(node)(text(node.operands[0], scope));
    case "length":
      return codePointLength(text(node.operands[0], scope));
    case "lowerAscii":
      return lowerAscii(text(node.operands[0], scope));
    case "canonical":
      return canonicalName(text(node.operands[0], scope), node.names);
    case "strings":
      return stringsIn(evaluate(node.operands[0], scope));
    case "mayHoldLink":
    case "mayBeUrl":
    case "mayBeEmail":
      return stringsIn([evaluate(node.operands[0], scope)]).some(ADDRESS_TESTS[node.op]);

    case "parse":
    case "parses": {
      const value = evaluate(node.operands[0], scope);
      const context = member(scope.request, "context");
      const parsed = parseShape(value, node.shape, isDict(context) ? context : undefined, PARSERS);
      return node.op === "parse" ? asType(parsed, node.type) : isWhollyParsed(value, parsed, node.shape);
    }
    case "calendar":
      return calendarPart(number(node.operands[0], scope), node.zone, node.part);
    case "reaches":
      return reaches(list(node.operands[0], scope) as Edge[], text(node.operands[1], scope), node.to);
  }
}

export function holds(node: Expression, scope: Scope): boolean {
  return evaluate(node, scope) === true;
}

const number = evaluate as (node: Expression, scope: Scope) => number;
const text = evaluate as (node: Expression, scope: Scope) => string;
const list = evaluate as (node: Expression, scope: Scope) => readonly unknown[];

function asType(value: unknown, type: Type): unknown {
  if (type === "data") return value;
  if (type === "string") return typeof value === "string" ? value.toWellFormed() : "";
  if (type === "number") return isNumber(value) ? value : 0;
  if (type === "bool") return value === true;
  return Array.isArray(value) ? Array.from(value, (item) => asType(item, type.list)) : [];
}

/** An item of a list may have been computed, and so lie past ±2^53. */
function asItem(value: unknown, type: Type): unknown {
  return type === "number" && typeof value === "number" ? value : asType(value, type);
}

const matchers = new WeakMap<Expression, (text: string) => boolean>();

function matcher(node: ExpressionOf<"matches" | "glob">): (text: string) => boolean {
  return getOrInsert(matchers, node, () => (node.op === "glob" ? compileGlob : compileRegex)(node.pattern));
}
