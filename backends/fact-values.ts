import { isDict, member } from "../ir/data.js";
import { asType, bind, evaluate, holds, interpret, type Scope } from "../ir/evaluate.js";
import type { Expression, ExpressionOf } from "../ir/expression.js";
import { groupBy } from "../ir/maps.js";
import { PARSERS } from "../ir/parsers.js";
import { isWhollyParsed, parseShape } from "../ir/shape.js";
import { freeVariables } from "../ir/traverse.js";
import type { DerivedFact } from "./backend.js";

/** Null where the fact is absent. Undefined where it cannot be computed, so that only a guard that needs it fails. */
export type FactValues = (fact: Pick<DerivedFact, "expression">, variables?: Scope["variables"]) => unknown;

/** A quicker way to a value. `known` holds what this decision has worked out so far. */
type Shortcut<Value = unknown> = (scope: Scope, known: Map<unknown, unknown>) => Value;

const isConstant = (node: Expression): boolean => freeVariables(node).length === 0;

/**
 * Gives the derived facts of a request, from the reference interpreter. However many of them read a definition or a
 * parsed value, it is made once, and a list that is searched for each item of another is indexed.
 */
export function factValues(definitions: ReadonlyMap<string, Expression>): (request: unknown) => FactValues {
  const shortcuts = new Map<Expression, Shortcut | null>();
  /** Of the lists that the manifest writes out, which outlast a decision. */
  const sets = new Map<unknown, Set<unknown>>();
  const works = new Map<string, Shortcut>();

  /** Work that is done once a decision, for all the nodes with this subject. */
  const once = <Value>(subject: readonly unknown[], work: (scope: Scope) => Value): Shortcut<Value> => {
    const remembered: Shortcut = (scope, known) => (known.has(work) ? known : known.set(work, work(scope))).get(work);
    const key = JSON.stringify(subject);
    if (!works.has(key)) works.set(key, remembered);
    return works.get(key) as Shortcut<Value>;
  };

  const parsing = (node: ExpressionOf<"parse" | "parses">): Shortcut => {
    const parse = once(["parse", node.operands, node.shape], (scope) => {
      const value = evaluate(node.operands[0], scope);
      const context = member(scope.request, "context");
      const parsed = parseShape(value, node.shape, isDict(context) ? context : undefined, PARSERS);
      return { parsed, isWhole: isWhollyParsed(value, parsed, node.shape) };
    });
    if (node.op === "parses") return (scope, known) => parse(scope, known).isWhole;
    return (scope, known) => asType(parse(scope, known).parsed, node.type);
  };

  const membership = ({ operands: [item, list] }: ExpressionOf<"in">): Shortcut => {
    const written = list.op === "definition" ? definitions.get(list.name) : list;
    const fixed = written?.op === "literal" && written.value;
    const items = once(["set", list], (scope) => new Set(evaluate(list, scope) as unknown[]));
    if (fixed && !sets.has(fixed)) sets.set(fixed, new Set(fixed as unknown[]));
    return (scope, known) => (sets.get(fixed) ?? items(scope, known)).has(evaluate(item, scope));
  };

  /** For `list.exists(x, x.key == sought && …)`, which need try only the items with that key. */
  const join = ({ variable, operands: [list, body] }: ExpressionOf<"exists">): Shortcut | undefined => {
    const test = body.op === "and" ? body.operands[0] : body;
    if (test?.op !== "equals") return undefined;
    const [key, sought] = test.operands;
    const isKey = freeVariables(key).every((name) => name === variable);
    if (!isKey || isConstant(sought) || freeVariables(sought).includes(variable)) return undefined;
    const groups = once(["groups", list, key], (scope) =>
      groupBy(evaluate(list, scope) as unknown[], (item) => evaluate(key, bind(scope, variable, item))),
    );
    return (scope, known) => {
      const candidates = groups(scope, known).get(evaluate(sought, scope)) ?? [];
      return candidates.some((item) => holds(body, bind(scope, variable, item)));
    };
  };

  const shortcutFor = (node: Expression): Shortcut | undefined => {
    if (node.op === "definition") return once([node], (scope) => interpret(node, scope));
    if ((node.op === "parse" || node.op === "parses") && isConstant(node)) return parsing(node);
    if (node.op === "in" && isConstant(node.operands[1])) return membership(node);
    return node.op === "exists" && isConstant(node.operands[0]) ? join(node) : undefined;
  };

  return (request) => {
    const known = new Map<unknown, unknown>();
    const evaluator = (node: Expression, scope: Scope): unknown => {
      let shortcut = shortcuts.get(node);
      if (shortcut === undefined) {
        shortcut = shortcutFor(node) ?? null;
        shortcuts.set(node, shortcut);
      }
      return shortcut ? shortcut(scope, known) : interpret(node, scope);
    };
    return ({ expression }, variables) => {
      try {
        return evaluate(expression, { request, definitions, evaluator, variables }) ?? null;
      } catch {
        return undefined;
      }
    };
  };
}
