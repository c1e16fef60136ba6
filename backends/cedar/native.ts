import { type Expression, isArithmetic, itemType, type Type, typeOf } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { ArithmeticOperator } from "../../ir/operators.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { resolveDefinition } from "../../ir/traverse.js";
import { type DerivedPolicy, deriveFacts, type IsNative } from "../derived.js";
import { emptinessTest, pathOf, type Resolve, witnessTest } from "./patterns.js";
import { LONGEST_SET } from "./search.js";
import { LONGEST_CHAIN } from "./syntax.js";

/** Cedar's parser and evaluator recurse, and overflow their stack not far past this many nested operators. */
const DEEPEST = 48;

/** Cedar takes microseconds to take in each attribute, and all that it could do with more of these is join them. */
const MOST_DERIVED_TESTS = 4;

export function resolverOf(policy: Policy): Resolve {
  const definitions = definitionsOf(policy);
  return (node) => resolveDefinition(node, definitions);
}

/** Cedar has no doubles and no patterns but `like`, and cannot take a string apart. */
export type DerivedInCedar =
  | ArithmeticOperator
  | "definition"
  | "wellFormed"
  | "matches"
  | "glob"
  | "length"
  | "lowerAscii"
  | "canonical"
  | "strings"
  | "mayHoldLink"
  | "mayBeUrl"
  | "mayBeEmail"
  | "filter"
  | "map"
  | "at"
  | "keys"
  | "indices"
  | "sum"
  | "calendar"
  | "parses"
  | "parse";

function isScalar(type: Type): boolean {
  return type === "string" || type === "number" || type === "bool";
}

/** The branches of a chain of `if`, then its last `else`. */
export function branchesOf(node: Expression, resolve: Resolve): [[Expression, Expression][], Expression] {
  const branches: [Expression, Expression][] = [];
  let rest = node;
  for (; rest.op === "if"; rest = resolve(rest.operands[2])) branches.push([rest.operands[0], rest.operands[1]]);
  return [branches, rest];
}

/** Gives how deeply the code for an expression nests, once its chains are balanced. */
function depthMeter(resolve: Resolve): (node: Expression) => number {
  const depths = new Map<Expression, number>();
  const depthOf = (expression: Expression): number => {
    const node = resolve(expression);
    // Each halving of a long list nests a choice.
    if (node.op === "literal" && Array.isArray(node.value) && node.value.length > LONGEST_SET) {
      return 2 * Math.log2(node.value.length / LONGEST_SET) + 4;
    }
    if (node.operands.length === 0 || node.op === "field" || isArithmetic(node)) return 0;
    let depth = depths.get(node);
    if (depth === undefined) {
      const parts = node.op === "if" ? branchesOf(node, resolve).flat(2) : node.operands;
      const own = Math.min(parts.length, LONGEST_CHAIN) + Math.log2(Math.max(1, parts.length / LONGEST_CHAIN));
      depth = own + parts.reduce((deepest: number, part) => Math.max(deepest, depthOf(part)), 0);
      if (depth > DEEPEST / 4) depths.set(node, depth);
    }
    return depth;
  };
  return depthOf;
}

/** Splits a policy into what Cedar says itself and the derived facts. */
export function deriveForCedar(policy: Policy, numbered = false): DerivedPolicy {
  const resolve = resolverOf(policy);
  const depthOf = depthMeter(resolve);
  const isText = (node: Expression): boolean => {
    const resolved = resolve(node);
    return resolved.op === "literal" && typeof resolved.value === "string" && resolved.value.isWellFormed();
  };

  const counts = new Map<Expression, number>();
  /** How many derived conditions the operands of a node read. */
  const derivedTests = (node: Expression): number => {
    const countOf = (operand: Expression): number => {
      const value = resolve(operand);
      const isSaid = isNative(value, value === operand ? node : undefined);
      return isSaid ? derivedTests(value) : Number(typeOf(value) === "bool");
    };
    return getOrInsert(counts, node, () => node.operands.map(countOf).reduce((sum, count) => sum + count, 0));
  };

  const isNative: IsNative = (node, parent) => {
    const isRoot = parent === undefined;
    if (isRoot && depthOf(node) > DEEPEST) return false;
    if (isRoot && !numbered && derivedTests(node) > MOST_DERIVED_TESTS) return false;
    switch (node.op) {
      case "literal":
      case "request":
      case "variable":
      case "not":
      case "and":
      case "or":
      case "less":
      case "atMost":
      case "concat":
        return true;
      case "field":
        return pathOf(node, resolve) !== undefined;
      case "has":
      case "filled":
      case "is":
      case "closed": {
        const [operand] = node.operands;
        return typeOf(operand) === "data" && (operand.op === "variable" || pathOf(operand, resolve) !== undefined);
      }
      case "if":
        return typeOf(node) !== "data";
      case "equals":
      case "in":
        return isScalar(typeOf(node.operands[0]));
      case "list":
        return isScalar(itemType(node.type));
      case "sameList":
        return node.operands.every(
          (list) => isScalar(itemType(typeOf(list))) && (resolve(list).op === "literal" || pathOf(list, resolve)),
        );
      case "size":
        return !isRoot && emptinessTest(parent) !== undefined;
      case "all":
      case "exists":
        return witnessTest(node, resolve) !== undefined;
      case "startsWith":
      case "endsWith":
      case "contains":
        return isText(node.operands[1]);
      case "reaches":
        return pathOf(node.operands[0], resolve) !== undefined && isText(node.operands[1]);
      default:
        node.op satisfies DerivedInCedar;
        return false;
    }
  };
  return deriveFacts(policy, isNative, numbered);
}
