import { type Clause, clauseOf, itemScopes } from "../../compiler/lower/clauses.js";
import { isDict } from "../../ir/data.js";
import { evaluate, holds, type Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { readsOf, valueAt } from "../../search/places.js";
import { clauseText, clip } from "../wording.js";

// Why a condition came out as it did, in the author's own clauses. No operator is known here.

/** A smallest clause of a condition, and the scope in which it was reached. */
interface ReachedTest {
  readonly clause: Clause;
  readonly scope: Scope;
}

export interface Evidence {
  readonly condition: string;
  readonly holds: boolean;
  readonly values: readonly { readonly name: string; readonly value: unknown }[];
}

/** Of a quantifier that every item settles, this many are looked into. */
const MAX_ITEMS = 3;

/** The tests that settle a clause: every part of a true `&&`, but only the first false part of a false one. */
function settling(test: ReachedTest): ReachedTest[] {
  const { kind, parts, binding, expression } = test.clause;
  const { scope } = test;
  if (expression.op === "literal") return [];
  if (kind === "not" || kind === "let") return parts.flatMap((clause) => settling({ clause, scope }));
  if (!binding && kind !== "and" && kind !== "or") return [test];
  const inner = binding
    ? itemScopes(binding, scope).map((item) => ({ clause: parts.at(-1) as Clause, scope: item }))
    : parts.map((clause) => ({ clause, scope }));
  const decisive = kind === "or" || kind === "exists";
  const first = inner.find((each) => holds(each.clause.expression, each.scope) === decisive);
  if (first) return settling(first);
  return binding && (inner.length === 0 || inner.length > MAX_ITEMS) ? [test] : inner.flatMap(settling);
}

/** None for a built-in gate, which nobody wrote. */
export function decidingTests({ written }: Guard, scope: Scope): ReachedTest[] {
  const clause = clauseOf(written);
  return clause ? settling({ clause, scope }) : [];
}

/** A parsed value as its normal form. */
function shown(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(shown);
  return isDict(value) && typeof value.text === "string" ? value.text : (value ?? null);
}

/** A quantifier's body is no operand of it. */
function operandsOf({ parts, binding }: Clause): readonly Clause[] {
  return binding ? parts.slice(0, 1) : parts;
}

/** The clause, unless its text is its value or it is a whole section, and what goes into it if that is several things. */
function worthShowing(clause: Clause): Clause[] {
  const { kind, text } = clause;
  if (kind === "literal" || text === "args" || text === "context") return [];
  const operands = operandsOf(clause);
  if (text.startsWith("[") && text.endsWith("]")) return operands.flatMap(worthShowing);
  return [clause, ...(operands.length > 1 ? operands.flatMap(worthShowing) : [])];
}

function valuesAt(paths: readonly (readonly string[])[], { request }: Scope): Evidence["values"] {
  return paths.map((path) => ({
    name: path.slice(path[1] === "answers" ? 2 : 0).join("."),
    value: valueAt(request, path) ?? null,
  }));
}

/** What the request itself holds of what the expression reads, and with `figures` what the session has counted. */
function valuesRead(expression: Expression, scope: Scope, figures = false): Evidence["values"] {
  const isShown = (path: readonly string[]): boolean => {
    const value = valueAt(scope.request, path);
    return path[0] === "sessionFacts" ? figures && typeof value === "number" : path.length > 0 && value != null;
  };
  return valuesAt(readsOf(expression, scope.definitions).filter(isShown), scope);
}

function testEvidence({ clause, scope }: ReachedTest): Evidence {
  const operands = operandsOf(clause)
    .flatMap(worthShowing)
    .map((part) => ({ name: clauseText(part), value: shown(evaluate(part.expression, scope)) }));
  const values = operands.length > 0 ? operands : valuesRead(clause.expression, scope);
  return { condition: clauseText(clause), holds: holds(clause.expression, scope), values };
}

export function evidenceOf(guard: Guard, scope: Scope): Evidence[] {
  const { when, written } = guard;
  if (!written || when.op === "literal") return [];
  if (clauseOf(written)) {
    const evidence = decidingTests(guard, scope).map(testEvidence);
    return [...new Map(evidence.map((each) => [JSON.stringify(each), each])).values()];
  }
  const { text, schema } = written;
  // A fault in a list's items is shown with the whole list.
  const path = schema && ([schema.of, ...schema.path.slice(0, [...schema.path, null].indexOf(null))] as string[]);
  const values = path ? valuesAt([path], scope).filter(({ value }) => value !== null) : valuesRead(when, scope, true);
  return [{ condition: clip(text), holds: holds(when, scope), values }];
}
