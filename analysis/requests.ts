import { and, exists, field, has, is, less, literal, not, or, REQUEST, variable } from "../ir/construct.js";
import type { Expression, Kind } from "../ir/expression.js";

// The parts of a request that goals speak of.

export const TOOL: Expression = field(REQUEST, "tool", "string");
export const SESSION_FACTS: Expression = field(REQUEST, "sessionFacts");
export const ANSWERS: Expression = field(SESSION_FACTS, "answers");

export function implies(premise: Expression, conclusion: Expression): Expression {
  return or(not(premise), conclusion);
}

export function atMost(left: Expression, right: Expression): Expression {
  return not(less(right, left));
}

function isOptional(parent: Expression, name: string, kind: Kind): Expression {
  const value = field(parent, name);
  const isOther = not(is(variable("item", "data"), "string"));
  const hasOtherItem = exists(field(parent, name, { list: "data" }), "item", isOther);
  const isWrong =
    kind === "list" ? [hasOtherItem] : kind === "number" ? [less(field(parent, name, kind), literal(0))] : [];
  return implies(has(value), and(is(value, kind), not(or(...isWrong))));
}

/** The request gate. Every policy refuses what fails it, so the solver looks no further. */
export const WELL_FORMED: Expression = and(
  is(field(REQUEST, "tool"), "string"),
  ...["args", "context", "sessionFacts"].map((name) => isOptional(REQUEST, name, "dict")),
  ...["actor", "trust"].map((name) => isOptional(REQUEST, name, "string")),
  ...["taint", "data"].map((name) => isOptional(REQUEST, name, "list")),
  ...["now", "depth"].map((name) => isOptional(SESSION_FACTS, name, "number")),
  isOptional(SESSION_FACTS, "program", "string"),
  isOptional(SESSION_FACTS, "granted", "list"),
  isOptional(SESSION_FACTS, "answers", "dict"),
);
