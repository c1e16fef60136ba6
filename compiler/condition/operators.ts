import { isNumber } from "../../ir/data.js";
import { type ArithmeticOperator, OPERATORS } from "../../ir/operators.js";
import { junction } from "./missing.js";
import { assuming, type CheckScope, expect, expectBoolean } from "./scope.js";
import type { BinaryOperator, Operands, SyntaxOf } from "./syntax.js";
import { constant, constantIn, constantList, INVALID, mostFactors, operation, type TypedTerm } from "./term.js";
import { isAlike, isScalar, isText, listOf, NUMBER, STRING, scalarTypeOf } from "./types.js";

const isNumeric = ({ type }: TypedTerm): boolean => type.kind === "number";

export function checkUnary(node: SyntaxOf<"unary">, scope: CheckScope): TypedTerm {
  if (node.operator === "-") {
    const operand = expect(node.operand, scope, "a number", isNumeric);
    return operand ? arithmetic("subtract", constant(0), operand) : INVALID;
  }
  const operand = expectBoolean(node.operand, scope);
  return {
    ...operation("not", [operand]),
    presentIfTrue: operand.presentIfFalse,
    presentIfFalse: operand.presentIfTrue,
  };
}

export function checkLogic(node: SyntaxOf<"logic">, scope: CheckScope): TypedTerm {
  const isAnd = node.operator === "&&";
  // What holds if every operand lets evaluation go on, and what holds whichever operand stops it.
  let goingOn: readonly string[] = [];
  let stopping: readonly string[] | undefined;
  const operands = node.operands.map((operand) => {
    const term = expectBoolean(operand, assuming(scope, goingOn));
    const { presentIfTrue = [], presentIfFalse = [] } = term;
    const stoppedHere = [...goingOn, ...(isAnd ? presentIfFalse : presentIfTrue)];
    stopping = stopping?.filter((reference) => stoppedHere.includes(reference)) ?? stoppedHere;
    goingOn = [...new Set([...goingOn, ...(isAnd ? presentIfTrue : presentIfFalse)])];
    return term;
  });
  return isAnd
    ? { ...junction("and", operands), presentIfTrue: goingOn, presentIfFalse: stopping }
    : { ...junction("or", operands), presentIfTrue: stopping, presentIfFalse: goingOn };
}

const OPERATIONS = { "+": "add", "-": "subtract", "*": "multiply" } as const;

/** For `+`, `-` and `*`. Undefined if the operator does not take these. */
export function calculate(operator: BinaryOperator, left: TypedTerm, right: TypedTerm): TypedTerm | undefined {
  if (!isNumeric(left) || !isNumeric(right)) return operator === "+" ? concatenation(left, right) : undefined;
  return arithmetic(OPERATIONS[operator as keyof typeof OPERATIONS], left, right);
}

export function checkExtreme(op: "min" | "max", operands: Operands, scope: CheckScope): TypedTerm {
  const [left, right] = operands.map((node) => expect(node, scope, "a number", isNumeric));
  return left && right ? arithmetic(op, left, right) : INVALID;
}

function arithmetic(op: ArithmeticOperator, left: TypedTerm, right: TypedTerm): TypedTerm {
  const [a, b] = [constantIn(left), constantIn(right)];
  if (typeof a === "number" && typeof b === "number") {
    const folded = OPERATORS[op].compute(a, b);
    if (isNumber(folded)) return constant(folded);
  }
  const counts = [left.factors ?? 1, right.factors ?? 1] as const;
  const factors = op === "multiply" ? counts[0] + counts[1] : Math.max(...counts);
  return { ...operation(op, [left, right], NUMBER), factors };
}

export function concatenation(left: TypedTerm, right: TypedTerm): TypedTerm | undefined {
  if (left.type.kind !== "list" || right.type.kind !== "list") return undefined;
  const [first, second] = [left.type.item, right.type.item];
  if (first.kind === "unknown" || second.kind === "unknown") return first.kind === "unknown" ? right : left;
  if (isScalar(first) && isScalar(second) ? scalarTypeOf(first) !== scalarTypeOf(second) : first.kind !== second.kind)
    return undefined;
  const [a, b] = [constantIn(left), constantIn(right)];
  if (typeof a === "object" && typeof b === "object") return constantList(a.concat(b));
  const parts = [left, right].flatMap((list) => list.parts ?? list);
  const factors = mostFactors([left, right]);
  if (!(isScalar(first) || first === second) || !isAlike(first, second) || left.isMixed || right.isMixed) {
    const type = listOf(isText(first) ? STRING : first);
    return { ...operation("concat", [left, right], type), parts, isMixed: true, factors };
  }
  const item = {
    ...first,
    vocabulary: first.vocabulary === second.vocabulary ? first.vocabulary : undefined,
  };
  const isFixed = (part: TypedTerm): boolean => Boolean(part.items || constantIn(part)) || part.node.kind === "choice";
  const isOneByOne = !isScalar(first) || (isText(first) && parts.some(isFixed));
  return { ...operation("concat", [left, right], listOf(item)), parts: isOneByOne ? parts : undefined, factors };
}
