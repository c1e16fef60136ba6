import { quote } from "../../ir/print.js";
import { parseWindow, WINDOW_HINT } from "../check/time.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { comparedWith } from "./literals.js";
import { type CheckScope, expectConstantText, fail } from "./scope.js";
import { mayAskAbout, mayReadSession } from "./session.js";
import type { Operands, Syntax, SyntaxOf } from "./syntax.js";
import { type ActionSelection, boolean, INVALID, number, type TypedTerm } from "./term.js";
import { areComparable, declaredType, describeType, isScalar, itemOrSelf, type ValueType } from "./types.js";

function selection(node: Syntax, scope: CheckScope): ActionSelection | undefined {
  const name = expectConstantText(node, scope, "the action");
  if (name === undefined || !mayReadSession(node, scope)) return undefined;
  return { name, actions: scope.environment.world.select(name, scope.path, node) };
}

/** Null for no window, undefined for a bad one. */
function windowOf(node: Syntax | undefined, scope: CheckScope): number | null | undefined {
  if (!node) return null;
  const text = expectConstantText(node, scope, "the window");
  const seconds = text === undefined ? undefined : parseWindow(text);
  if (text !== undefined && seconds === undefined)
    fail(scope, node, `${quote(text)} is not a length of time`, WINDOW_HINT);
  return seconds;
}

/** The name of a param that all the actions have, of a type that fits. */
function paramOf(
  { actions }: ActionSelection,
  node: Syntax,
  scope: CheckScope,
  wanted: string,
  fits: (type: ValueType) => boolean,
): string | undefined {
  const name = expectConstantText(node, scope, "the param");
  if (name === undefined) return undefined;
  for (const action of actions) {
    const param = action.params.find((candidate) => candidate.name === name);
    if (param && fits(declaredType(param))) continue;
    if (param) {
      const found = describeType(declaredType(param));
      fail(scope, node, `expected ${wanted}, but ${quote(name)} of ${quote(action.name)} is ${found}`);
    } else fail(scope, node, `${quote(action.name)} has no param ${quote(name)}`, didYouMean(name, action.params));
    return undefined;
  }
  return name;
}

export function checkCount([action, window]: Operands, scope: CheckScope): TypedTerm {
  const [calls, seconds] = [selection(action, scope), windowOf(window, scope)];
  if (!calls || seconds === undefined) return INVALID;
  return number({ kind: "count", operands: [], calls, windowSeconds: seconds });
}

const isAmount = ({ kind, declaration }: ValueType): boolean => kind === "number" && declaration?.type !== "time";

export function checkTotal([action, paramNode, window]: Operands, scope: CheckScope): TypedTerm {
  const [calls, seconds] = [selection(action, scope), windowOf(window, scope)];
  const param = calls && paramOf(calls, paramNode, scope, "a number", isAmount);
  if (!calls || param === undefined || seconds === undefined) return INVALID;
  return number({ kind: "total", operands: [], calls, param, windowSeconds: seconds });
}

export function checkCalled([action, sinceNode]: Operands, scope: CheckScope): TypedTerm {
  const [calls, since] = [selection(action, scope), sinceNode ? selection(sinceNode, scope) : null];
  if (!calls || since === undefined) return INVALID;
  return boolean({ kind: "called", operands: [], calls, since });
}

export function isSeenCall(node: Syntax): node is SyntaxOf<"call"> {
  return node.kind === "call" && !node.target && node.callee.name === "seen" && node.args.length === 2;
}

export function checkSeen(item: TypedTerm, itemNode: Syntax, call: SyntaxOf<"call">, scope: CheckScope): TypedTerm {
  const [action, paramNode] = call.args as [Syntax, Syntax];
  const calls = selection(action, scope);
  const fits = (type: ValueType): boolean => {
    const seen = itemOrSelf(type);
    return isScalar(item.type) ? areComparable(item.type, seen) : isScalar(seen);
  };
  const param =
    calls &&
    paramOf(calls, paramNode, scope, isScalar(item.type) ? describeType(item.type) : "a string or a number", fits);
  if (!calls || param === undefined || item.type.kind === "unknown") return INVALID;
  if (!isScalar(item.type))
    return fail(
      scope,
      itemNode,
      `expected a string or a number, found ${describeType(item.type)}`,
      "test each item with .all(x, …)",
    );
  if (!mayAskAbout(item, itemNode, scope)) return INVALID;
  const declaration = calls.actions[0]?.params.find(({ name }) => name === param);
  const keyType = declaration ? itemOrSelf(declaredType(declaration)) : item.type;
  return boolean({ kind: "seen", operands: [comparedWith(keyType, item, itemNode, scope)], calls, param });
}
