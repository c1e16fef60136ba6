import type { Action } from "../../ir/action.js";
import { isDict, member } from "../../ir/data.js";
import { bind, evaluate, holds, type Scope } from "../../ir/evaluate.js";
import { type Expression, typeOf } from "../../ir/expression.js";
import { freeVariables, requestPath } from "../../ir/traverse.js";
import { clip } from "../wording.js";
import { idiomOf, queryAt, writtenOperands } from "./idioms.js";
import { isSessionSwitch, isUnnamedList, lookupOf, type Vocabulary, wordsFor } from "./wording.js";

/** A smallest part of a condition, as it came out. */
export interface Test {
  readonly node: Expression;
  readonly scope: Scope;
}

export interface Evidence {
  readonly condition: string;
  readonly holds: boolean;
  readonly values: readonly { readonly name: string; readonly value: unknown }[];
}

/** Of a quantifier that every item settles, this many are looked into. */
const MAX_ITEMS = 3;

/**
 * The tests that settle a condition: every part of a true `&&`, but only the first false part of a false one. With
 * `written` they are the tests that the manifest has, and without it those that the engine makes.
 */
export function decidingTests(node: Expression, scope: Scope, written?: Vocabulary): Test[] {
  if (written && idiomOf(node, written.action)) return [{ node, scope }];
  const lookup = written && lookupOf(node, written);
  if (lookup) {
    const key = evaluate(lookup.key, scope);
    const entry = (evaluate(lookup.entries, scope) as unknown[]).find((each) => member(each, "key") === key);
    return decidingTests(lookup.body, bind(scope, lookup.name, member(entry, "value")), written);
  }
  switch (node.op) {
    case "literal":
      return [];
    case "not":
      return decidingTests(node.operands[0], scope, written);
    case "definition":
      return decidingTests(scope.definitions.get(node.name) as Expression, scope, written);
    case "and":
    case "or": {
      const parts = written ? writtenOperands(node) : node.operands;
      const settling = parts.find((part) => holds(part, scope) === (node.op === "or"));
      return (settling ? [settling] : parts).flatMap((part) => decidingTests(part, scope, written));
    }
    case "if": {
      const [test, ifTrue, ifFalse] = node.operands;
      const taken = decidingTests(holds(test, scope) ? ifTrue : ifFalse, scope, written);
      return isSessionSwitch(node) ? taken : [...decidingTests(test, scope, written), ...taken];
    }
    case "all":
    case "exists": {
      const [list, body] = node.operands;
      const scopes = (evaluate(list, scope) as unknown[]).map((item) => bind(scope, node.variable, item));
      const settling = scopes.find((inner) => holds(body, inner) === (node.op === "exists"));
      if (settling) return decidingTests(body, settling, written);
      const isShort = scopes.length > 0 && scopes.length <= MAX_ITEMS;
      return isShort ? scopes.flatMap((inner) => decidingTests(body, inner, written)) : [{ node, scope }];
    }
    default:
      return [{ node, scope }];
  }
}

/** A parsed value as its normal form. */
function shown(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(shown);
  return isDict(value) && typeof value.text === "string" ? value.text : (value ?? null);
}

function isBound(node: Expression, { variables = {} }: Scope): boolean {
  return freeVariables(node).every((name) => name in variables);
}

/** The parts of a test whose values say why it came out so. */
export function operandsOf({ node, scope }: Test, action: Action | undefined): Expression[] {
  if (node.op === "reaches" || node.op === "wellFormed") return [];
  const parts = (part: Expression): Expression[] => {
    if (part.op === "literal" || part.op === "list") return part.operands.flatMap(parts);
    if (part.op === "size" && requestPath(part.operands[0])?.[0] === "taint") return [part.operands[0]];
    const isArithmetic = ["add", "subtract", "multiply"].includes(part.op);
    return isArithmetic ? [part, ...part.operands.flatMap(parts)] : [part];
  };
  const isTest = node.op !== "field" && node.op !== "variable";
  // Such an answer lists only those of this call's values that it holds for.
  const isFilter = (part: Expression): boolean => node.op === "in" && queryAt(part, action) !== undefined;
  return isTest ? node.operands.flatMap(parts).filter((part) => isBound(part, scope) && !isFilter(part)) : [];
}

export function evidenceOf(tests: readonly Test[], action: Action | undefined): Evidence[] {
  return tests.map((test) => {
    const { node, scope } = test;
    const vocabulary = { definitions: scope.definitions, action };
    const operands = idiomOf(node, action)?.parts.filter((part) => part.op !== "literal" && isBound(part, scope));
    const values = (operands ?? operandsOf(test, action).filter((part) => !isUnnamedList(part))).map((part) => {
      const value = evaluate(part, scope);
      const isRaw = requestPath(part) !== undefined && typeOf(part) === "data";
      return { name: clip(wordsFor(part, vocabulary)), value: isRaw ? (value ?? null) : shown(value) };
    });
    return { condition: clip(wordsFor(node, vocabulary)), holds: holds(node, scope), values };
  });
}

/** What each operand of the test came to. */
export function operandValues({ node, scope }: Test): unknown[] {
  return node.operands.filter((part) => isBound(part, scope)).map((part) => shown(evaluate(part, scope)));
}
