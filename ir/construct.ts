import { type Expression, type Kind, type Scalar, type Type, typeOf } from "./expression.js";

// Constructors of expressions. Those for logic fold constants, so that guards which cannot hold disappear.

export function literal(value: Scalar): Expression {
  const type = typeof value === "boolean" ? "bool" : typeof value === "number" ? "number" : "string";
  return { op: "literal", operands: [], value, type };
}

export function literalList(value: readonly Scalar[], item: Type = "string"): Expression {
  return { op: "literal", operands: [], value, type: { list: item } };
}

export const TRUE: Expression = literal(true);
export const FALSE: Expression = literal(false);
export const REQUEST: Expression = { op: "request", operands: [] };

export function isLiteral(expression: Expression, value: Scalar): boolean {
  return expression.op === "literal" && expression.value === value;
}

export function variable(name: string, type: Type): Expression {
  return { op: "variable", operands: [], name, type };
}

export function field(of: Expression, name: string, type: Type = "data", optional = type === "data"): Expression {
  return { op: "field", operands: [of], name, type, optional };
}

export function has(of: Expression): Expression {
  return { op: "has", operands: [of] };
}

export function is(of: Expression, kind: Kind): Expression {
  return { op: "is", operands: [of], kind };
}

export function not(operand: Expression): Expression {
  if (operand.op === "literal") return operand.value ? FALSE : TRUE;
  return operand.op === "not" ? operand.operands[0] : { op: "not", operands: [operand] };
}

function junction(op: "and" | "or", parts: readonly Expression[]): Expression {
  const neutral = op === "and";
  const operands = parts
    .flatMap((part) => (part.op === op ? part.operands : part))
    .filter((part) => !isLiteral(part, neutral));
  if (operands.some((part) => isLiteral(part, !neutral))) return literal(!neutral);
  return operands.length > 1 ? { op, operands } : (operands[0] ?? literal(neutral));
}

export function and(...operands: Expression[]): Expression {
  return junction("and", operands);
}

export function or(...operands: Expression[]): Expression {
  return junction("or", operands);
}

export function choose(condition: Expression, ifTrue: Expression, ifFalse: Expression): Expression {
  if (condition.op === "literal") return condition.value ? ifTrue : ifFalse;
  return { op: "if", operands: [condition, ifTrue, ifFalse] };
}

export function equals(left: Expression, right: Expression): Expression {
  if (left.op === "literal" && right.op === "literal") return literal(left.value === right.value);
  return { op: "equals", operands: [left, right] };
}

export function less(left: Expression, right: Expression): Expression {
  return { op: "less", operands: [left, right] };
}

export function isIn(item: Expression, list: Expression): Expression {
  if (list.op === "literal" && Array.isArray(list.value)) {
    if (item.op === "literal") return literal(list.value.includes(item.value));
    if (list.value.length === 0) return FALSE;
    if (list.value.length === 1) return equals(item, literal(list.value[0]));
  }
  return { op: "in", operands: [item, list] };
}

export function size(list: Expression): Expression {
  return { op: "size", operands: [list] };
}

export function exists(list: Expression, name: string, body: Expression): Expression {
  return isLiteral(body, false) ? FALSE : { op: "exists", operands: [list, body], variable: name };
}

export function all(list: Expression, name: string, body: Expression): Expression {
  return isLiteral(body, true) ? TRUE : { op: "all", operands: [list, body], variable: name };
}

export function filter(list: Expression, name: string, body: Expression): Expression {
  return { op: "filter", operands: [list, body], variable: name, type: typeOf(list) };
}

export function map(list: Expression, name: string, body: Expression): Expression {
  return { op: "map", operands: [list, body], variable: name, type: { list: typeOf(body) } };
}

export function at(container: Expression, key: Expression, type: Type = "data"): Expression {
  // As data, a list is not read whole for the sake of one item.
  const isRead = container.op === "field" || container.op === "parse" || container.op === "at";
  return { op: "at", operands: [isRead ? { ...container, type: "data" } : container, key], type };
}

export function keys(dict: Expression): Expression {
  return { op: "keys", operands: [dict] };
}
