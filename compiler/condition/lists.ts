import { all, and, exists, literal, or, size, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { constant } from "./literals.js";
import { type Binding, expect, expectBoolean, fail, freshVariable, type Scope } from "./scope.js";
import { childrenOf, type Syntax, type SyntaxOf } from "./syntax.js";
import { boolean, literalIn, storedType, UNKNOWN, type Value, type ValueType } from "./values.js";

/** A fixed list up to this long is written out, which every engine can then say natively. */
const MAX_UNROLLED = 16;

export function sizeOf(list: Value): Expression {
  const items = literalIn(list);
  if (Array.isArray(items)) return literal(items.length);
  return (
    list.parts?.map(sizeOf).reduce((left, right) => ({ op: "add", operands: [left, right] })) ?? size(list.expression)
  );
}

/** A condition on each or some item of a list. `body` gets the item, and the scope in which it is bound. */
export function quantify(
  op: "all" | "exists",
  list: Value,
  wanted: string,
  scope: Scope,
  body: (item: Value, scope: Scope) => Expression,
): Expression {
  if (list.parts)
    return (op === "all" ? and : or)(...list.parts.map((part) => quantify(op, part, wanted, scope, body)));
  if (list.items) return (op === "all" ? and : or)(...list.items.map((item) => body(item, scope)));
  const type = (list.type as Extract<ValueType, { kind: "list" }>).item;
  const name = freshVariable(scope, wanted);
  const items = scope.compilation.definitions.shareList(list.expression);
  const binding: Binding = { variable: name, list: items, wrappers: [] };
  const item = { expression: variable(name, storedType(type)), type, place: name };
  const inner = body(item, { ...scope, bindings: [...scope.bindings, binding] });
  return (op === "all" ? all : exists)(
    items,
    name,
    binding.wrappers.reduceRight((wrapped, wrap) => wrap(wrapped), inner),
  );
}

/** Whether the name is handed to something that may need a fixed string, as a pattern does. */
function needsConstant(node: Syntax, name: string): boolean {
  const isHanded =
    node.kind === "call" &&
    !["startsWith", "endsWith", "contains"].includes(node.callee.name) &&
    node.args.some((argument) => argument.kind === "name" && argument.name === name);
  return isHanded || childrenOf(node).some((child) => needsConstant(child, name));
}

export function checkQuantifier(op: "all" | "exists", target: Syntax, { args }: SyntaxOf<"call">, scope: Scope): Value {
  const [name, condition] = args as [Syntax, Syntax];
  const list = expect(target, scope, "a list", ({ type }) => type.kind === "list");
  if (name.kind !== "name") return fail(scope, name, "expected a name for the item", `as in .${op}(x, x != "")`);
  if (!list) return UNKNOWN;
  const body = (item: Value, inner: Scope): Expression =>
    expectBoolean(condition, { ...inner, names: new Map(inner.names).set(name.name, item) }).expression;
  const items = literalIn(list);
  if (!Array.isArray(items) || (items.length > MAX_UNROLLED && !needsConstant(condition, name.name))) {
    return boolean(quantify(op, list, name.name, scope, body));
  }
  // An empty list has no item to check the condition with, and a slip in it should still be found.
  if (items.length === 0) body(UNKNOWN, scope);
  return boolean((op === "all" ? and : or)(...items.map((item) => body(constant(item), scope))));
}
