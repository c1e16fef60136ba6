import type { Operator } from "../ir/expression.js";
import type { Policy } from "../ir/policy.js";
import { printExpression } from "../ir/print.js";
import { visit } from "../ir/traverse.js";
import type { DerivedFact } from "./backend.js";
import { expressionName } from "./naming.js";

/** The derived facts of an engine that says all but parsing and `others` itself. What the runtime answers is part of the request. */
export function parsedFacts({ definitions, entry, tools }: Policy, others: readonly Operator[] = []): DerivedFact[] {
  const facts = new Map<string, DerivedFact>();
  const guards = [...entry, ...tools.flatMap((tool) => tool.guards)];
  for (const root of [...definitions.map(({ value }) => value), ...guards.map(({ when }) => when)]) {
    visit(root, (expression) => {
      const isParsing = "shape" in expression;
      if (!isParsing && !others.includes(expression.op)) return true;
      const key = printExpression(expression) + (isParsing ? JSON.stringify(expression.shape) : "");
      if (!facts.has(key)) facts.set(key, { name: expressionName(expression), expression });
      return isParsing;
    });
  }
  return [...facts.values()];
}
