import { equals, exists, FALSE, isIn, literal, literalList, not, or, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { writtenPath } from "./attributes.js";
import { checkSeen, isSeenCall } from "./history.js";
import { sizeOf } from "./lists.js";
import { normalised } from "./literals.js";
import { fail, freshVariable, type Scope } from "./scope.js";
import type { Range, SyntaxOf } from "./syntax.js";
import {
  boolean,
  describeType,
  isMixed,
  isScalar,
  isText,
  literalIn,
  scalarOf,
  scalarTypeOf,
  storedType,
  UNKNOWN,
  type Value,
  type ValueType,
} from "./values.js";

type Comparison = SyntaxOf<"binary">;

export function areComparable(left: ValueType, right: ValueType): boolean {
  return isScalar(left) && isScalar(right) && scalarTypeOf(left) === scalarTypeOf(right);
}

export function checkComparison(node: Comparison, scope: Scope): Value {
  const left = scope.check(node.left, scope);
  if (node.operator === "in" && isSeenCall(node.right)) return checkSeen(left, node.left, node.right, scope);
  const right = scope.check(node.right, scope);
  if (left.type.kind === "unknown" || right.type.kind === "unknown") return UNKNOWN;
  const expression = compare(node, left, right, scope);
  if (expression) return boolean(expression);
  const types = `${describeType(left.type)} and ${describeType(right.type)}`;
  return fail(scope, node, `"${node.operator}" does not take ${types}`, hintFor(node, left.type, right.type));
}

function hintFor({ operator }: Comparison, left: ValueType, right: ValueType): string | undefined {
  if ([left, right].some((type) => (type.kind === "list" ? type.item : type).kind === "any"))
    return "declare its type, or the `items` of its list";
  if (operator === "in" && isText(right)) return "look inside a string with .contains(…)";
  if (left.kind === "list") return "test each item with .all(x, …) or .exists(x, …)";
  return operator.startsWith("<") || operator.startsWith(">") ? "only numbers have an order" : undefined;
}

function compare(node: Comparison, left: Value, right: Value, scope: Scope): Expression | undefined {
  const { operator } = node;
  if (operator === "in") return membership(node, left, right, scope);
  if (operator === "==" || operator === "!=") {
    const same = equality(node, left, right, scope);
    return same && (operator === "==" ? same : not(same));
  }
  if (left.type.kind !== "number" || right.type.kind !== "number") return undefined;
  const [low, high] = operator.startsWith("<") ? [left, right] : [right, left];
  return { op: operator.endsWith("=") ? "atMost" : "less", operands: [low.expression, high.expression] };
}

/** The value as a scalar, in the normal form of what it is compared with. */
export function comparedWith(other: ValueType, value: Value, range: Range, scope: Scope): Expression {
  const text = literalIn(value);
  if (other.vocabulary) value.wantedAs?.(other.vocabulary.word);
  if (other.kind === "path" && typeof text === "string") return writtenPath(text, "text", other, range, scope);
  // What has a vocabulary of its own, as `action` does, is in normal form already.
  return value.type.vocabulary ? scalarOf(value) : normalised(scalarOf(value), other, range, scope);
}

function equality(node: Comparison, left: Value, right: Value, scope: Scope): Expression | undefined {
  if (areComparable(left.type, right.type)) {
    return equals(comparedWith(right.type, left, node.left, scope), comparedWith(left.type, right, node.right, scope));
  }
  if (left.type.kind !== "list" || right.type.kind !== "list") return undefined;
  const [first, second] = [left.type.item, right.type.item];
  if (first.kind === "unknown" || second.kind === "unknown")
    return equals(sizeOf(first.kind === "unknown" ? right : left), literal(0));
  if (
    !areComparable(first, second) ||
    storedType(first) === "data" ||
    storedType(second) === "data" ||
    isMixed(left) ||
    isMixed(right)
  )
    return undefined;
  return {
    op: "sameList",
    operands: [
      normalised(left.expression, second, node.left, scope),
      normalised(right.expression, first, node.right, scope),
    ],
  };
}

function membership(node: Comparison, item: Value, list: Value, scope: Scope): Expression | undefined {
  if (list.parts) {
    const inParts = list.parts.map((part) => membership(node, item, part, scope));
    return inParts.includes(undefined) ? undefined : or(...(inParts as Expression[]));
  }
  if (list.type.kind !== "list") return undefined;
  const type = list.type.item;
  if (type.kind === "unknown") return FALSE;
  if (!areComparable(item.type, type)) return undefined;
  if (list.items) return or(...list.items.map((each) => equality(node, item, each, scope) as Expression));
  const wanted = comparedWith(type, item, node.left, scope);
  if (storedType(type) === "data") {
    const name = freshVariable(scope, "item");
    return exists(list.expression, name, equals(scalarOf({ expression: variable(name, "data"), type }), wanted));
  }
  const written = literalIn(list);
  const among = (items: Expression): Expression => {
    const found = isIn(wanted, normalised(items, item.type, node.right, scope));
    return found.op === "in"
      ? isIn(wanted, scope.compilation.definitions.shareList(found.operands[1], written))
      : found;
  };
  if (item.type.kind !== "path" || !Array.isArray(written) || written.every(isAbsolute)) return among(list.expression);
  const moving = written.filter((path) => !isAbsolute(path));
  return or(
    among(literalList(written.filter(isAbsolute))),
    ...moving.map((path) => equals(wanted, writtenPath(path, "text", item.type, node.right, scope))),
  );
}

const isAbsolute = (path: string): boolean => path.startsWith("/");
