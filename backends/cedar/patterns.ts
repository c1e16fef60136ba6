import { literal } from "../../ir/construct.js";
import { type Expression, type ExpressionOf, itemType, type Kind, type Scalar, typeOf } from "../../ir/expression.js";
import { freeVariables } from "../../ir/traverse.js";
import type { KindName } from "./views.js";

// The forms of expression that one of Cedar's set operators says.

/** Follows definitions. */
export type Resolve = (node: Expression) => Expression;

export function kindNames(kind: Kind): KindName[] {
  return kind === "number" ? ["int", "float"] : [kind];
}

/** The names that lead from the request to a value, through definitions too. */
export function pathOf(expression: Expression, resolve: Resolve): string[] | undefined {
  const node = resolve(expression);
  if (node.op === "request") return [];
  if (node.op !== "field" || typeOf(node.operands[0]) !== "data") return undefined;
  const parent = pathOf(node.operands[0], resolve);
  return parent && [...parent, node.name];
}

/** The items of a list that is written out. */
export function writtenItems(list: Expression, resolve: Resolve): readonly Expression[] | undefined {
  const node = resolve(list);
  if (node.op === "literal") return (node.value as readonly Scalar[]).map(literal);
  if (node.op === "list") return node.operands;
  if (node.op !== "concat") return undefined;
  const [left, right] = node.operands.map((operand) => writtenItems(operand, resolve));
  return left && right && left.concat(right);
}

/** A comparison of a list's size that asks only whether it is empty. */
export function emptinessTest(node: Expression): { list: Expression; empty: boolean } | undefined {
  if (node.op !== "equals" && node.op !== "less" && node.op !== "atMost") return undefined;
  const [left, right] = node.operands;
  const [size, bound] = left.op === "size" ? [left, right] : [right, left];
  if (size.op !== "size" || bound.op !== "literal") return undefined;
  const empty = node.op === "equals" || size === left;
  const wanted = node.op !== "equals" && (node.op === "less") === empty ? 1 : 0;
  return bound.value === wanted ? { list: size.operands[0], empty } : undefined;
}

/** That an item, or with `ofKinds` its kind, is `inside` a list or is not. */
export interface Membership {
  readonly inside: boolean;
  readonly ofKinds: boolean;
  readonly list: Expression;
}

function among(items: readonly Expression[], inside: boolean, ofKinds: boolean): Membership {
  const type = { list: items[0] ? typeOf(items[0]) : "string" } as const;
  return { inside, ofKinds, list: { op: "list", operands: items, type } };
}

function membership(body: Expression, name: string, resolve: Resolve): Membership | undefined {
  const isItem = (node: Expression): boolean => node.op === "variable" && node.name === name;
  const isClosed = (node: Expression): boolean => freeVariables(node).length === 0;
  switch (body.op) {
    case "literal":
      return among([], !body.value, true);
    case "not": {
      const inner = membership(body.operands[0], name, resolve);
      return inner && { ...inner, inside: !inner.inside };
    }
    case "has":
    case "is":
      if (!isItem(body.operands[0]) || typeOf(body.operands[0]) !== "data") return undefined;
      return among((body.op === "is" ? kindNames(body.kind) : ["null"]).map(literal), body.op === "is", true);
    case "equals": {
      const other = body.operands.find(isClosed);
      return other && body.operands.some(isItem) ? among([other], true, false) : undefined;
    }
    case "in": {
      const [item, list] = body.operands;
      return isItem(item) && isClosed(list) ? { inside: true, ofKinds: false, list } : undefined;
    }
    case "and":
    case "or": {
      const inside = body.op === "or";
      const parts = body.operands.map((operand) => membership(operand, name, resolve));
      const ofKinds = parts[0]?.ofKinds === true;
      const lists = parts.map((part) =>
        part?.inside === inside && part.ofKinds === ofKinds ? writtenItems(part.list, resolve) : undefined,
      );
      return lists.every((list) => list !== undefined) ? among(lists.flat(), inside, ofKinds) : undefined;
    }
    default:
      return undefined;
  }
}

/** The membership that an item must have to make `exists` true or `all` false, if a set operator can test it. */
export function witnessTest(node: ExpressionOf<"all" | "exists">, resolve: Resolve): Membership | undefined {
  const test = membership(node.operands[1], node.variable, resolve);
  if (!test) return undefined;
  const items = itemType(typeOf(node.operands[0]));
  if (test.ofKinds && !pathOf(node.operands[0], resolve)) return undefined;
  if (test.ofKinds && items !== "data" && node.operands[1].op !== "literal") return undefined;
  // Computed numbers may be NaN, which is in a set of itself although it does not equal itself.
  if (items === "number" && !pathOf(node.operands[0], resolve)) return undefined;
  const inside = test.inside === (node.op === "exists");
  // Cedar has no union, which `containsAll` would need.
  const isUnion = ["concat", "if"].includes(resolve(test.list).op) && !writtenItems(test.list, resolve);
  return !inside && isUnion ? undefined : { ...test, inside };
}
