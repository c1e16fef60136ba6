import { FALSE } from "../../ir/construct.js";
import { type Expression, itemType, type Operator, type Type, typeOf } from "../../ir/expression.js";
import { requestPath } from "../../ir/traverse.js";
import { readerOf, typeName } from "./views.js";

// What the form of an expression tells about how to write it.

/** The conditions, each as wanted or not, of which one must hold. */
export function alternatives(node: Expression, wanted: boolean): [Expression, boolean][] {
  if (node.op === "not") return alternatives(node.operands[0], !wanted);
  if (node.op !== (wanted ? "or" : "and")) return [[node, wanted]];
  return node.operands.length > 0 ? node.operands.flatMap((operand) => alternatives(operand, wanted)) : [[FALSE, true]];
}

/** Whether a condition is so short that it may be written twice. */
export function isSimple({ op, operands }: Expression): boolean {
  if (op === "not") return isSimple(operands[0]);
  return op === "definition" || (op === "has" && requestPath(operands[0]) !== undefined);
}

/** Whether a number is surely not NaN, so that `not X < Y` is `X >= Y`. */
export function isOrdered({ op }: Expression): boolean {
  return op === "literal" || op === "field" || op === "variable" || op === "size" || op === "length";
}

export function isScalarLiteral(node: Expression): boolean {
  return node.op === "literal" && !Array.isArray(node.value);
}

const TYPED_LISTS: readonly Operator[] = ["field", "parse", "strings", "keys"];

/** The type that a list's items have with no need to `read` them, which would make 0 of a large computed number. */
export function knownItemType(list: Expression): Type {
  const type = typeOf(list);
  if (list.op === "literal") return readerOf(typeName(type))(list.value) === list.value ? itemType(type) : "data";
  return TYPED_LISTS.includes(list.op) || itemType(type) === "number" ? itemType(type) : "data";
}
