import type { Declaration } from "../ir/action.js";
import type { Dict } from "../ir/data.js";
import { bind, evaluate, type Scope } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Demand, Gauge } from "./distance.js";
import { ANY_STRING, COMPARISONS, hintsOf, type ValueHint } from "./hints.js";
import { alternativesTo, type ComparedValues } from "./nearby.js";
import { valueAt, withValueAt } from "./places.js";

// The search for a value that flips a guard, one test at a time. `Gauge.obstacles` says which tests those are.

/** An argument, or a member of the context. */
export interface Member {
  readonly root: "args" | "context";
  readonly name: string;
  readonly declaration: Declaration | undefined;
}

/** Of a longer list, only so many items are looked into. */
const MAX_ITEMS = 100;

const knownHints = new WeakMap<Expression, ValueHint>();

/** What the two sides of each comparison in a condition come to. */
export function comparisonsIn(node: Expression, scope: Scope): ComparedValues[] {
  if (node.op === "definition") return comparisonsIn(scope.definitions.get(node.name) as Expression, scope);
  if ("variable" in node) {
    const [list, body] = node.operands;
    const items = (evaluate(list, scope) as unknown[]).slice(0, MAX_ITEMS);
    const ofItems = items.flatMap((item) => comparisonsIn(body, bind(scope, node.variable, item)));
    return [...comparisonsIn(list, scope), ...ofItems];
  }
  const inner = node.operands.flatMap((operand) => comparisonsIn(operand, scope));
  return COMPARISONS.has(node.op) ? [node.operands.map((side) => evaluate(side, scope)), ...inner] : inner;
}

/**
 * Values close to the member's own that turn the test, or bring it nearer to turning. Undefined stands for leaving the
 * member out. A session's answers would change with the value, so a test that reads one gets every guess.
 */
export function flippingValues(gauge: Gauge, demand: Demand, request: Dict, member: Member): unknown[] {
  const [[test], { definitions }, { root, name, declaration }] = [demand, gauge, member];
  const distanceWith = (value: unknown): number => gauge.measure(demand, withValueAt(request, [root, name], value));
  const hints = getOrInsert(knownHints, test, () => hintsOf([test], definitions)).at(root);
  const targets = {
    hint: hints.at(hints.members.has(name) ? name : ANY_STRING),
    comparisons: comparisonsIn(test, { request, definitions }),
  };
  const current = valueAt(request, [root, name]);
  const guesses = new Set(alternativesTo(current, declaration, targets, (value) => distanceWith(value) > 0));
  if (!declaration?.required) guesses.add(undefined);
  guesses.delete(current);
  if (gauge.pathsOf(test).some((path) => path[1] === "answers" && path.length > 2 && valueAt(request, path) != null))
    return [...guesses];
  const distance = distanceWith(current);
  return [...guesses].filter((value) => distanceWith(value) < distance);
}
