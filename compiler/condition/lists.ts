import type { Scalar } from "../../ir/expression.js";
import { perBranch } from "./choice.js";
import { elementOf, elementReference, hasElements, keysOf, sizeOf } from "./elements.js";
import { filledBy, junction, type Misses, referenceOf } from "./missing.js";
import { assuming, type CheckScope, expect, expectBoolean, fail } from "./scope.js";
import { childrenOf, type Operands, type Syntax } from "./syntax.js";
import {
  constant,
  constantIn,
  constantList,
  INVALID,
  type LoopOperator,
  operation,
  type TermNodeOf,
  type TypedTerm,
} from "./term.js";
import { BOOL, itemOrSelf, listOf } from "./types.js";

/** A fixed list up to this long is written out, which every engine can then say natively. */
const MAX_UNROLLED = 16;

/** What is made of an item, in the scope in which it is bound. */
export type ItemBody = (item: TypedTerm, scope: CheckScope) => TypedTerm;

type Variable = TermNodeOf<"variable">;

function loop(op: LoopOperator, list: TypedTerm, variable: Variable, body: TypedTerm): TypedTerm {
  const type = op === "map" ? listOf(body.type) : op === "filter" ? list.type : BOOL;
  const factors = op === "map" ? body.factors : op === "filter" ? list.factors : undefined;
  return { node: { kind: "quantifier", op, operands: [list, body], variable }, type, factors };
}

/** A loop in which a variable stands for each item. */
export function overVariable(
  op: LoopOperator,
  list: TypedTerm,
  wanted: string,
  scope: CheckScope,
  body: ItemBody,
  wantedAs?: TypedTerm["wantedAs"],
): TypedTerm {
  const variable: Variable = { kind: "variable", operands: [], name: wanted, list };
  // It does not depend on the variable's name, so that two uses of a `let` with a loop in it are known to be equal.
  const source = referenceOf(list, scope);
  const reference = `${source}[#item${scope.loops.filter((outer) => outer === source).length}]`;
  const item = {
    node: variable,
    type: itemOrSelf(list.type),
    reference,
    wantedAs,
    factors: list.factors,
    filled: list.filled,
  };
  const result = body(item, { ...scope, loops: [...scope.loops, source] });
  const filled = op === "filter" ? filledBy(result, item) : undefined;
  return { ...loop(op, list, variable, result), filled, misses: missesOfLoop(op, list, variable, result) };
}

function missesOfLoop(op: LoopOperator, list: TypedTerm, variable: Variable, body: TypedTerm): Misses {
  const reads = ({ node }: TypedTerm): boolean => node === variable || node.operands.some(reads);
  return body.misses?.map((miss, _, misses) => {
    const inSome = loop("exists", list, variable, miss.when);
    if (op === "filter" || op === "map" || (miss.isAlwaysRead && !reads(miss.when)))
      return { ...miss, when: inSome, isAlwaysRead: false };
    // `all` and `exists` stop at the first item that decides them, and what lies beyond it is not missed.
    const stops = operation("or", [...misses.map(({ when }) => when), op === "all" ? operation("not", [body]) : body]);
    const atStops = loop("map", loop("filter", list, variable, stops), variable, miss.when);
    const atFirstStop = operation("at", [atStops, constant(0)]);
    return { ...miss, when: operation("and", [inSome, atFirstStop]), isAlwaysRead: false };
  });
}

/** A condition on each or some item of a list. A fixed list of up to `mostUnrolled` items is written out. */
export function quantify(
  op: "all" | "exists",
  list: TypedTerm,
  wanted: string,
  scope: CheckScope,
  body: ItemBody,
  mostUnrolled = MAX_UNROLLED,
): TypedTerm {
  const join = (terms: readonly TypedTerm[]): TypedTerm => junction(op === "all" ? "and" : "or", terms);
  const ofPart = (part: TypedTerm): TypedTerm => quantify(op, part, wanted, scope, body, mostUnrolled);
  if (list.node.kind === "choice") return perBranch(list, ofPart);
  if (list.parts) return join(list.parts.map(ofPart));
  if (list.items) return join(list.items.map((item) => body(item, scope)));

  const unrolled = (items: Iterable<Scalar>): TypedTerm[] => Array.from(items, (item) => body(constant(item), scope));
  const fixed = constantIn(list);
  if (typeof fixed !== "object") return overVariable(op, list, wanted, scope, body);
  if (fixed.length <= mostUnrolled) return join(unrolled(fixed));
  // Only an item that is written out can be put into a normal form, as "Bad.test" must be to equal a host.
  const abnormal = new Set<Scalar>();
  const whole = overVariable(op, list, wanted, scope, body, (form) => {
    for (const item of fixed) if (typeof item === "string" && form(item) !== item) abnormal.add(item);
  });
  if (abnormal.size === 0) return whole;
  const normal = fixed.filter((item) => !abnormal.has(item));
  const ofNormal = normal.length > 0 ? [overVariable(op, constantList(normal), wanted, scope, body)] : [];
  return join([...unrolled(abnormal), ...ofNormal]);
}

/** Whether the name is handed to something that may need a fixed string, as a pattern does. */
function needsConstant(node: Syntax, name: string): boolean {
  const isHanded =
    node.kind === "call" &&
    !["startsWith", "endsWith", "contains"].includes(node.callee.name) &&
    node.args.some((argument) => argument.kind === "name" && argument.name === name);
  return isHanded || childrenOf(node).some((child) => needsConstant(child, name));
}

/** What a method such as `.all(x, …)` runs over. */
export interface Iteration {
  readonly list: TypedTerm;
  /** The name of the variable that ranges over `list`. */
  readonly name: string;
  /** The scope of the body, for one item of `list`. */
  readonly scopeFor: (item: TypedTerm, outer: CheckScope) => CheckScope;
}

/** One variable ranges over a list's items or a map's keys. Of two, the first is the index or key, and the second its value. */
export function checkIteration(
  target: Syntax,
  variables: readonly Syntax[],
  method: string,
  scope: CheckScope,
): Iteration | undefined {
  const container = expect(target, scope, "a list", ({ type }) => hasElements(type));
  const names = variables.flatMap((each) => (each.kind === "name" ? each.name : []));
  const [name, second] = names as [string, string?];
  const odd = variables.find((each) => each.kind !== "name") ?? (name === second ? variables[1] : undefined);
  if (odd) fail(scope, odd, "expected a name for the item", `as in .${method}(x, x != "")`);
  if (!container || odd) return undefined;
  const isByKey = second !== undefined || container.type.kind !== "list";
  const scopeFor = (item: TypedTerm, outer: CheckScope): CheckScope => {
    // What an item could miss, its list has missed.
    const bound = new Map(outer.names).set(name, { ...item, misses: undefined });
    const inner = { ...outer, operands: [], names: bound };
    if (!isByKey) return inner;
    const isKnown = item.type.kind !== "unknown";
    if (second) bound.set(second, isKnown ? elementOf(container, item, target, outer) : INVALID);
    return assuming(inner, [elementReference(container, item, outer)]);
  };
  return { list: isByKey ? keysOf(container) : container, name, scopeFor };
}

/** An empty list has no item to check the body with, and a slip in it should still be found. */
export function checkEvenIfEmpty(list: TypedTerm, body: ItemBody, scope: CheckScope): void {
  if (constantIn(sizeOf(list)) === 0) body(INVALID, scope);
}

export function checkQuantifier(op: "all" | "exists", [target, ...args]: Operands, scope: CheckScope): TypedTerm {
  const [variables, condition] = [args.slice(0, -1), args.at(-1) as Syntax];
  const iteration = checkIteration(target, variables, op, scope);
  if (!iteration) return INVALID;
  const { list, name, scopeFor } = iteration;
  const body: ItemBody = (item, outer) => expectBoolean(condition, scopeFor(item, outer));
  checkEvenIfEmpty(list, body, scope);
  const isWrittenOut = variables.length > 1 || needsConstant(condition, name);
  return quantify(op, list, name, scope, body, isWrittenOut ? Number.POSITIVE_INFINITY : MAX_UNROLLED);
}
