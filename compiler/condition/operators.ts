import { and, literal, not, or } from "../../ir/construct.js";
import { isNumber } from "../../ir/data.js";
import { constant, constantList } from "./literals.js";
import { assuming, expect, expectBoolean, fail, type Scope } from "./scope.js";
import type { SyntaxOf } from "./syntax.js";
import {
  BOOL,
  describeType,
  isMixed,
  isScalar,
  isText,
  listOf,
  literalIn,
  NUMBER,
  STRING,
  scalarTypeOf,
  UNKNOWN,
  type Value,
  type ValueType,
} from "./values.js";

/** A product of this many numbers within ±2^53 is still finite. */
const MAX_FACTORS = 16;

const isNumeric = ({ type }: Value): boolean => type.kind === "number";

export function checkUnary(node: SyntaxOf<"unary">, scope: Scope): Value {
  if (node.operator === "-") {
    const operand = expect(node.operand, scope, "a number", isNumeric);
    return operand ? arithmetic("subtract", constant(0), operand) : UNKNOWN;
  }
  const { expression, presentIfTrue, presentIfFalse } = expectBoolean(node.operand, scope);
  return { expression: not(expression), type: BOOL, presentIfTrue: presentIfFalse, presentIfFalse: presentIfTrue };
}

export function checkLogic(node: SyntaxOf<"logic">, scope: Scope): Value {
  const isAnd = node.operator === "&&";
  // What holds if every operand lets evaluation go on, and what holds whichever operand stops it.
  let goingOn: readonly string[] = [];
  let stopping: readonly string[] | undefined;
  const operands = node.operands.map((operand) => {
    const { expression, presentIfTrue = [], presentIfFalse = [] } = expectBoolean(operand, assuming(scope, goingOn));
    const stoppedHere = [...goingOn, ...(isAnd ? presentIfFalse : presentIfTrue)];
    stopping = stopping?.filter((place) => stoppedHere.includes(place)) ?? stoppedHere;
    goingOn = [...new Set([...goingOn, ...(isAnd ? presentIfTrue : presentIfFalse)])];
    return expression;
  });
  return isAnd
    ? { expression: and(...operands), type: BOOL, presentIfTrue: goingOn, presentIfFalse: stopping }
    : { expression: or(...operands), type: BOOL, presentIfTrue: stopping, presentIfFalse: goingOn };
}

const OPERATIONS = { "+": "add", "-": "subtract", "*": "multiply" } as const;

export function checkArithmetic(node: SyntaxOf<"binary">, scope: Scope): Value {
  const [left, right] = [scope.check(node.left, scope), scope.check(node.right, scope)];
  if (left.type.kind === "unknown" || right.type.kind === "unknown") return UNKNOWN;
  const result =
    isNumeric(left) && isNumeric(right)
      ? arithmetic(OPERATIONS[node.operator as keyof typeof OPERATIONS], left, right)
      : node.operator === "+" && concatenation(left, right);
  if (!result) {
    const hint =
      isText(left.type) && isText(right.type)
        ? "strings cannot be joined: test the parts with .startsWith and .endsWith"
        : undefined;
    return fail(
      scope,
      node,
      `"${node.operator}" does not take ${describeType(left.type)} and ${describeType(right.type)}`,
      hint,
    );
  }
  return (result.factors ?? 1) > MAX_FACTORS
    ? fail(scope, node, `a product of more than ${MAX_FACTORS} numbers could overflow`)
    : result;
}

function arithmetic(op: "add" | "subtract" | "multiply", left: Value, right: Value): Value {
  const [a, b] = [literalIn(left), literalIn(right)];
  if (typeof a === "number" && typeof b === "number") {
    const folded = op === "add" ? a + b : op === "subtract" ? a - b : a * b;
    if (isNumber(folded)) return constant(folded);
  }
  const counts = [left.factors ?? 1, right.factors ?? 1] as const;
  const factors = op === "multiply" ? counts[0] + counts[1] : Math.max(...counts);
  return { expression: { op, operands: [left.expression, right.expression] }, type: NUMBER, factors };
}

function concatenation(left: Value, right: Value): Value | undefined {
  if (left.type.kind !== "list" || right.type.kind !== "list") return undefined;
  const [first, second] = [left.type.item, right.type.item];
  if (first.kind === "unknown" || second.kind === "unknown") return first.kind === "unknown" ? right : left;
  if (isScalar(first) && isScalar(second) ? scalarTypeOf(first) !== scalarTypeOf(second) : first.kind !== second.kind)
    return undefined;
  const [a, b] = [literalIn(left), literalIn(right)];
  if (typeof a === "object" && typeof b === "object") return constantList(a.concat(b));
  const parts = [left, right].flatMap((list) => list.parts ?? list);
  const canJoin = (list: Value): boolean => !isMixed(list) && (isText(first) || !list.items);
  if (!isScalar(first) || !isAlike(first, second) || ![left, right].every(canJoin))
    return { expression: literal(false), type: listOf(isText(first) ? STRING : first), parts };
  const item = {
    kind: first.kind,
    vocabulary: first.vocabulary === second.vocabulary ? first.vocabulary : undefined,
    declaration: first.declaration,
  };
  const hasFixedText = isText(first) && parts.some((part) => part.items || literalIn(part));
  return {
    expression: { op: "concat", operands: [left.expression, right.expression] },
    type: listOf(item as ValueType),
    parts: hasFixedText ? parts : undefined,
  };
}

/** Whether one variable can stand for items of both types, and be vouched for in the same way. */
function isAlike(first: ValueType, second: ValueType): boolean {
  const keys = ["kind", "source", "base"] as const;
  return first.kind === second.kind && keys.every((key) => first.declaration?.[key] === second.declaration?.[key]);
}
