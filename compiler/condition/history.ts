import { quote } from "../../ir/print.js";
import { checkWindow } from "../check/time.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { comparedWith } from "./literals.js";
import { type CheckScope, expectConstantText, fail } from "./scope.js";
import { mayAskAbout, mayReadSession } from "./session.js";
import type { Operands, Syntax, SyntaxOf } from "./syntax.js";
import {
  type ActionSelection,
  boolean,
  type HistoryQuestion,
  INVALID,
  number,
  type TermNode,
  type TypedTerm,
} from "./term.js";
import { areComparable, declaredType, describeType, isScalar, itemOrSelf, type ValueType } from "./types.js";

function selection(node: Syntax, scope: CheckScope): ActionSelection | undefined {
  const name = expectConstantText(node, scope, "the action");
  if (name === undefined || !mayReadSession(node, scope)) return undefined;
  return { name, actions: scope.environment.world.select(name, scope.path, node) };
}

function windowOf(node: Syntax | undefined, scope: CheckScope): number | undefined {
  const text = node && expectConstantText(node, scope, "the window");
  return text === undefined ? undefined : checkWindow(text, scope.path, scope.environment.world.report, node);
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

function history(question: HistoryQuestion, ...operands: [] | [TypedTerm]): TermNode {
  return { kind: "history", operands, question };
}

export function checkCount([action, window]: Operands, scope: CheckScope): TypedTerm {
  const [calls, windowSeconds] = [selection(action, scope), windowOf(window, scope)];
  return calls ? number(history({ name: "count", calls, windowSeconds })) : INVALID;
}

const isAmount = ({ kind, declaration }: ValueType): boolean => kind === "number" && declaration?.type !== "time";

export function checkTotal([action, paramNode, window]: Operands, scope: CheckScope): TypedTerm {
  const [calls, windowSeconds] = [selection(action, scope), windowOf(window, scope)];
  const param = calls && paramOf(calls, paramNode, scope, "a number", isAmount);
  return calls && param !== undefined ? number(history({ name: "total", calls, param, windowSeconds })) : INVALID;
}

export function checkCalled([action, sinceNode]: Operands, scope: CheckScope): TypedTerm {
  const [calls, since] = [selection(action, scope), sinceNode && selection(sinceNode, scope)];
  return calls ? boolean(history({ name: since ? "calledSince" : "called", calls, since })) : INVALID;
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
  const found = describeType(item.type);
  const param = calls && paramOf(calls, paramNode, scope, isScalar(item.type) ? found : "a string or a number", fits);
  if (!calls || param === undefined || item.type.kind === "unknown") return INVALID;
  if (!isScalar(item.type))
    return fail(scope, itemNode, `expected a string or a number, found ${found}`, "test each item with .all(x, …)");
  if (!mayAskAbout(item, itemNode, scope)) return INVALID;
  const declaration = calls.actions[0]?.params.find(({ name }) => name === param);
  const keyType = declaration ? itemOrSelf(declaredType(declaration)) : item.type;
  return boolean(history({ name: "seen", calls, param }, comparedWith(keyType, item, itemNode, scope)));
}
