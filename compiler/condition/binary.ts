import { writtenPath } from "./attributes.js";
import { perBranch } from "./choice.js";
import { hasKey, sizeOf } from "./elements.js";
import { checkAmongRecords } from "./entries.js";
import { checkSeen, isSeenCall } from "./history.js";
import { comparedWith, normalised } from "./literals.js";
import { calculate } from "./operators.js";
import { type CheckScope, fail, UNTYPED_HINT } from "./scope.js";
import type { SyntaxOf } from "./syntax.js";
import { constant, constantList, INVALID, operation, type TypedTerm } from "./term.js";
import { areComparable, describeType, isText, itemOrSelf, storedType, type ValueType } from "./types.js";

type BinarySyntax = SyntaxOf<"binary">;

/** A product of this many numbers within ±2^53 is still finite. */
const MAX_FACTORS = 16;

export function checkBinary(node: BinarySyntax, scope: CheckScope): TypedTerm {
  const isAmongRecords = node.operator === "in" && checkAmongRecords(node.left, node.right, scope);
  if (isAmongRecords) return isAmongRecords;
  const left = scope.check(node.left, scope);
  if (node.operator === "in" && isSeenCall(node.right)) return checkSeen(left, node.left, node.right, scope);
  const right = scope.check(node.right, scope);
  if (left.type.kind === "unknown" || right.type.kind === "unknown") return INVALID;
  const isArithmetic = "+-*".includes(node.operator);
  const result = isArithmetic ? calculate(node.operator, left, right) : compare(node, left, right, scope);
  if ((result?.factors ?? 1) > MAX_FACTORS)
    return fail(scope, node, `a product of more than ${MAX_FACTORS} numbers could overflow`);
  if (result) return result;
  const hint = isArithmetic ? hintForJoining(left.type, right.type) : hintFor(node, left.type, right.type);
  const types = `${describeType(left.type)} and ${describeType(right.type)}`;
  return fail(scope, node, `"${node.operator}" does not take ${types}`, hint);
}

function hintForJoining(left: ValueType, right: ValueType): string | undefined {
  if (!isText(left) || !isText(right)) return undefined;
  return "strings cannot be joined: for x == a + b, write x.startsWith(a) && x.endsWith(b) && size(x) == size(a) + size(b)";
}

function hintFor({ operator }: BinarySyntax, left: ValueType, right: ValueType): string | undefined {
  if ([left, right].some((type) => itemOrSelf(type).kind === "any")) return UNTYPED_HINT;
  if (operator === "in" && isText(right)) return "look inside a string with .contains(…)";
  if (operator === "in" && right.kind === "dict") return "test a field with has(x.y), or declare it as a `map`";
  if ([left, right].some((type) => type.declaration?.type === "time") && [left, right].some(isText))
    return 'write a fixed time as timestamp("2027-06-30T17:00:00Z")';
  if (left.kind === "map" && right.kind === "map")
    return "write size(a) == size(b) && a.all(k, k in b && a[k] == b[k])";
  if (left.kind === "dict") return "compare the fields one by one";
  if (left.kind === "list") return "test each item with .all(x, …) or .exists(x, …)";
  return operator.startsWith("<") || operator.startsWith(">")
    ? "only numbers have an order: declare a date as a `time`"
    : undefined;
}

function compare(node: BinarySyntax, left: TypedTerm, right: TypedTerm, scope: CheckScope): TypedTerm | undefined {
  const { operator } = node;
  if (operator === "in") return membership(node, left, right, scope);
  if (operator === "==" || operator === "!=") {
    const same = equality(node, left, right, scope);
    return same && (operator === "==" ? same : operation("not", [same]));
  }
  if (left.type.kind !== "number" || right.type.kind !== "number") return undefined;
  const [low, high] = operator.startsWith("<") ? [left, right] : [right, left];
  return operation(operator.endsWith("=") ? "atMost" : "less", [low, high]);
}

function equality(node: BinarySyntax, left: TypedTerm, right: TypedTerm, scope: CheckScope): TypedTerm | undefined {
  if (areComparable(left.type, right.type)) {
    return operation("equals", [
      comparedWith(right.type, left, node.left, scope),
      comparedWith(left.type, right, node.right, scope),
    ]);
  }
  if (left.type.kind !== "list" || right.type.kind !== "list") return undefined;
  if (left.node.kind === "choice" || right.node.kind === "choice") {
    let isComparable = true;
    const ofBranches = (one: TypedTerm, other: TypedTerm): TypedTerm => {
      const same = equality(node, one, other, scope);
      isComparable &&= same !== undefined;
      return same ?? INVALID;
    };
    const same = perBranch(left, (one) => perBranch(right, (other) => ofBranches(one, other)));
    return isComparable ? same : undefined;
  }
  const [first, second] = [left.type.item, right.type.item];
  if (first.kind === "unknown" || second.kind === "unknown")
    return operation("equals", [sizeOf(first.kind === "unknown" ? right : left), constant(0)]);
  const isPlain = (list: TypedTerm): boolean => !list.isMixed && storedType(itemOrSelf(list.type)) !== "data";
  if (!areComparable(first, second) || !isPlain(left) || !isPlain(right)) return undefined;
  return operation("sameList", [
    normalised(left, second, node.left, scope),
    normalised(right, first, node.right, scope),
  ]);
}

function membership(node: BinarySyntax, item: TypedTerm, list: TypedTerm, scope: CheckScope): TypedTerm | undefined {
  if (list.type.kind === "map" || list.type.kind === "table") return hasKey(list, item, node.left, scope) ?? INVALID;
  if (list.node.kind === "choice" && list.type.kind === "list") {
    const { item: type } = list.type;
    if (type.kind !== "unknown" && !areComparable(item.type, type)) return undefined;
    return perBranch(list, (branch) => membership(node, item, branch, scope) as TypedTerm);
  }
  if (list.parts) {
    const inParts = list.parts.map((part) => membership(node, item, part, scope));
    return inParts.includes(undefined) ? undefined : operation("or", inParts as TypedTerm[]);
  }
  if (list.type.kind !== "list") return undefined;
  const type = list.type.item;
  if (type.kind === "unknown") return constant(false);
  if (!areComparable(item.type, type)) return undefined;
  if (list.items)
    return operation(
      "or",
      list.items.map((each) => equality(node, item, each, scope) as TypedTerm),
    );
  const wanted = comparedWith(type, item, node.left, scope);
  const among = (items: TypedTerm): TypedTerm =>
    operation("in", [wanted, normalised(items, item.type, node.right, scope)]);
  if (item.type.kind !== "path" || list.node.kind !== "constant") return among(list);
  const paths = list.node.value as readonly string[];
  if (paths.every(isAbsolute)) return among(list);
  const equalsPath = (path: string): TypedTerm =>
    operation("equals", [wanted, writtenPath(path, "text", item.type, node.right, scope)]);
  const moving = paths.filter((path) => !isAbsolute(path));
  return operation("or", [among(constantList(paths.filter(isAbsolute), list.node.name)), ...moving.map(equalsPath)]);
}

const isAbsolute = (path: string): boolean => path.startsWith("/");
