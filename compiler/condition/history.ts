import { isIn, less, literal } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import { parseWindow, WINDOW_HINT } from "../check/time.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Selection } from "../lower/counters.js";
import { ask, askCounter, factId } from "../lower/facts.js";
import { areComparable, comparedWith } from "./comparison.js";
import { candidatesOf, mayReadSession } from "./facts.js";
import { expectConstantText, fail, type Scope } from "./scope.js";
import type { Syntax, SyntaxOf } from "./syntax.js";
import {
  boolean,
  declaredType,
  describeType,
  isScalar,
  number,
  scalarTypeOf,
  UNKNOWN,
  type Value,
  type ValueType,
} from "./values.js";

function selection(node: Syntax, scope: Scope): Selection | undefined {
  const name = expectConstantText(node, scope, "the action");
  if (name === undefined || !mayReadSession(node, scope)) return undefined;
  return { name, actions: scope.compilation.world.select(name, scope.path, node) };
}

/** Null for no window, undefined for a bad one. */
function windowOf(node: Syntax | undefined, scope: Scope): number | null | undefined {
  if (!node) return null;
  const text = expectConstantText(node, scope, "the window");
  const seconds = text === undefined ? undefined : parseWindow(text);
  if (text !== undefined && seconds === undefined)
    fail(scope, node, `${quote(text)} is not a length of time`, WINDOW_HINT);
  return seconds;
}

/** The name of a param that all the actions have, of a type that fits. */
function paramOf(
  { actions }: Selection,
  node: Syntax,
  scope: Scope,
  wanted: string,
  fits: (type: ValueType) => boolean,
): string | undefined {
  const name = expectConstantText(node, scope, "the param");
  if (name === undefined) return undefined;
  for (const action of actions) {
    const param = action.params.find((candidate) => candidate.name === name);
    if (param && fits(declaredType(param))) continue;
    if (param)
      fail(
        scope,
        node,
        `expected ${wanted}, but ${quote(name)} of ${quote(action.name)} is ${describeType(declaredType(param))}`,
      );
    else
      fail(
        scope,
        node,
        `${quote(action.name)} has no param ${quote(name)}`,
        didYouMean(
          name,
          action.params.map((each) => each.name),
        ),
      );
    return undefined;
  }
  return name;
}

export function checkCount(action: Syntax, window: Syntax | undefined, scope: Scope): Value {
  const [calls, seconds] = [selection(action, scope), windowOf(window, scope)];
  if (!calls || seconds === undefined) return UNKNOWN;
  return number(askCounter(scope.compilation.counters.count(calls, seconds), null, scope));
}

export function checkTotal(action: Syntax, paramNode: Syntax, window: Syntax | undefined, scope: Scope): Value {
  const [calls, seconds] = [selection(action, scope), windowOf(window, scope)];
  const param = calls && paramOf(calls, paramNode, scope, "a number", ({ kind }) => kind === "number");
  if (!calls || param === undefined || seconds === undefined) return UNKNOWN;
  return number(askCounter(scope.compilation.counters.total(calls, param, seconds), null, scope));
}

export function checkCalled(action: Syntax, sinceNode: Syntax | undefined, scope: Scope): Value {
  const [calls, since] = [selection(action, scope), sinceNode ? selection(sinceNode, scope) : null];
  if (!calls || since === undefined) return UNKNOWN;
  return boolean(less(literal(0), askCounter(scope.compilation.counters.called(calls, since), null, scope)));
}

export function isSeenCall(node: Syntax): node is SyntaxOf<"call"> {
  return node.kind === "call" && !node.target && node.callee.name === "seen" && node.args.length === 2;
}

export function checkSeen(item: Value, itemNode: Syntax, call: SyntaxOf<"call">, scope: Scope): Value {
  const [action, paramNode] = call.args as [Syntax, Syntax];
  const calls = selection(action, scope);
  const fits = (type: ValueType): boolean => {
    const seen = type.kind === "list" ? type.item : type;
    return isScalar(item.type) ? areComparable(item.type, seen) : isScalar(seen);
  };
  const param =
    calls &&
    paramOf(calls, paramNode, scope, isScalar(item.type) ? describeType(item.type) : "a string or a number", fits);
  if (!calls || param === undefined || item.type.kind === "unknown") return UNKNOWN;
  if (!isScalar(item.type))
    return fail(
      scope,
      itemNode,
      `expected a string or a number, found ${describeType(item.type)}`,
      "test each item with .all(x, …)",
    );
  const { counter, keyType } = scope.compilation.counters.seen(calls, param);
  const candidates = candidatesOf(comparedWith(keyType ?? item.type, item, itemNode, scope), itemNode, scope);
  if (!candidates) return UNKNOWN;
  const query = { id: factId(counter.id, candidates), kind: "seen", counter: counter.id, candidates } as const;
  return boolean(isIn(candidates.value, ask(scope.needs, query, { list: scalarTypeOf(item.type) })));
}
