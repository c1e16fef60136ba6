import type { Scalar } from "../../ir/expression.js";
import { type CheckScope, expect, expectBoolean, fail, freshVariable } from "./scope.js";
import { childrenOf, type Syntax, type SyntaxOf } from "./syntax.js";
import { boolean, constant, constantIn, constantList, INVALID, operation, type TypedTerm } from "./term.js";
import { itemOrSelf, NUMBER } from "./types.js";

/** A fixed list up to this long is written out, which every engine can then say natively. */
const MAX_UNROLLED = 16;

export function sizeOf(list: TypedTerm): TypedTerm {
  const items = constantIn(list);
  if (Array.isArray(items)) return constant(items.length);
  if (!list.parts || !list.isMixed) return operation("size", [list], NUMBER);
  return list.parts.map(sizeOf).reduce((left, right) => operation("add", [left, right], NUMBER));
}

/**
 * A condition on each or some item of a list. `body` gets the item, and the scope in which it is bound. A fixed list
 * of up to `mostUnrolled` items is written out.
 */
export function quantify(
  op: "all" | "exists",
  list: TypedTerm,
  wanted: string,
  scope: CheckScope,
  body: (item: TypedTerm, scope: CheckScope) => TypedTerm,
  mostUnrolled = MAX_UNROLLED,
): TypedTerm {
  const join = (...terms: TypedTerm[]): TypedTerm => operation(op === "all" ? "and" : "or", terms);
  if (list.parts) return join(...list.parts.map((part) => quantify(op, part, wanted, scope, body, mostUnrolled)));
  if (list.items) return join(...list.items.map((item) => body(item, scope)));

  const overVariable = (items: TypedTerm, wantedAs?: TypedTerm["wantedAs"]): TypedTerm => {
    const variable = { kind: "variable", operands: [], name: wanted } as const;
    const reference = freshVariable(scope.tally.variables, wanted);
    const item = { node: variable, type: itemOrSelf(items.type), reference, wantedAs };
    return boolean({
      kind: "quantifier",
      op,
      operands: [items, body(item, { ...scope, isQuantified: true })],
      variable,
    });
  };
  const unrolled = (items: Iterable<Scalar>): TypedTerm[] => Array.from(items, (item) => body(constant(item), scope));

  const fixed = constantIn(list);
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

export function checkQuantifier(
  op: "all" | "exists",
  target: Syntax,
  { args }: SyntaxOf<"call">,
  scope: CheckScope,
): TypedTerm {
  const [name, condition] = args as [Syntax, Syntax];
  const list = expect(target, scope, "a list", ({ type }) => type.kind === "list");
  if (name.kind !== "name") return fail(scope, name, "expected a name for the item", `as in .${op}(x, x != "")`);
  if (!list) return INVALID;
  const body = (item: TypedTerm, inner: CheckScope): TypedTerm =>
    expectBoolean(condition, { ...inner, operands: [], names: new Map(inner.names).set(name.name, item) });
  // An empty list has no item to check the condition with, and a slip in it should still be found.
  if (constantIn(sizeOf(list)) === 0) body(INVALID, scope);
  const mostUnrolled = needsConstant(condition, name.name) ? Number.POSITIVE_INFINITY : MAX_UNROLLED;
  return quantify(op, list, name.name, scope, body, mostUnrolled);
}
