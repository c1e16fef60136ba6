import { all, and, exists, isLiteral, literal, or, size, variable } from "../../ir/construct.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { constant, constantList } from "./literals.js";
import { type Binding, expect, expectBoolean, fail, freshVariable, type Scope } from "./scope.js";
import { childrenOf, type Syntax, type SyntaxOf } from "./syntax.js";
import { boolean, isMixed, literalIn, storedType, UNKNOWN, type Value, type ValueType } from "./values.js";

/** A fixed list up to this long is written out, which every engine can then say natively. */
const MAX_UNROLLED = 16;

export function sizeOf(list: Value): Expression {
  const items = literalIn(list);
  if (Array.isArray(items)) return literal(items.length);
  if (!list.parts || !isMixed(list)) return size(list.expression);
  return list.parts.map(sizeOf).reduce((left, right) => ({ op: "add", operands: [left, right] }));
}

/**
 * A condition on each or some item of a list. `body` gets the item, and the scope in which it is bound. A fixed list
 * of up to `mostUnrolled` items is written out.
 */
export function quantify(
  op: "all" | "exists",
  list: Value,
  wanted: string,
  scope: Scope,
  body: (item: Value, scope: Scope) => Expression,
  mostUnrolled = MAX_UNROLLED,
): Expression {
  const join = op === "all" ? and : or;
  if (list.parts) return join(...list.parts.map((part) => quantify(op, part, wanted, scope, body, mostUnrolled)));
  if (list.items) return join(...list.items.map((item) => body(item, scope)));

  const overVariable = ({ expression, type: listType }: Value, wantedAs?: Value["wantedAs"]): Expression => {
    const type = (listType as Extract<ValueType, { kind: "list" }>).item;
    const name = freshVariable(scope, wanted);
    const items = scope.compilation.definitions.shareList(expression);
    const binding: Binding = { variable: name, list: items, wrappers: [], lookups: [] };
    const parts: Scope["parts"] = [];
    const item = { expression: variable(name, storedType(type)), type, place: name, wantedAs };
    const inner = body(item, { ...scope, parts, bindings: [...scope.bindings, binding] });
    const wrapped = binding.wrappers.reduceRight((condition, wrap) => wrap(condition), inner);
    const whole = (op === "all" ? all : exists)(items, name, wrapped);
    scope.parts.push({
      kind: op,
      text: "",
      path: scope.path,
      range: { start: 0, end: 0 },
      expression: whole,
      parts,
      binding,
    });
    return whole;
  };
  const unrolled = (items: Iterable<Scalar>): Expression[] => Array.from(items, (item) => body(constant(item), scope));

  const fixed = literalIn(list);
  if (typeof fixed !== "object") return overVariable(list);
  if (fixed.length <= mostUnrolled) return join(...unrolled(fixed));
  // Only an item that is written out can be put into a normal form, as "Bad.test" must be to equal a host.
  const abnormal = new Set<Scalar>();
  const whole = overVariable(list, (form) => {
    for (const item of fixed) if (typeof item === "string" && form(item) !== item) abnormal.add(item);
  });
  if (abnormal.size === 0) return whole;
  const normal = fixed.filter((item) => !abnormal.has(item));
  return join(...unrolled(abnormal), ...(normal.length > 0 ? [overVariable(constantList(normal))] : []));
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
  // An empty list has no item to check the condition with, and a slip in it should still be found.
  if (isLiteral(sizeOf(list), 0)) body(UNKNOWN, { ...scope, parts: [] });
  const mostUnrolled = needsConstant(condition, name.name) ? Number.POSITIVE_INFINITY : MAX_UNROLLED;
  return boolean(quantify(op, list, name.name, scope, body, mostUnrolled));
}
