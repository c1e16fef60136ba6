import type { Policy } from "../ir/policy.js";
import { printExpression } from "../ir/print.js";
import { visit } from "../ir/traverse.js";
import type { DerivedFact } from "./backend.js";
import { expressionName } from "./naming.js";

/** The derived facts of an engine that says all but parsing itself. What the runtime answers is part of the request. */
export function parsedFacts({ definitions, entry, tools }: Policy): DerivedFact[] {
  const facts = new Map<string, DerivedFact>();
  const guards = [...entry, ...tools.flatMap((tool) => tool.guards)];
  for (const root of [...definitions.map(({ value }) => value), ...guards.map(({ when }) => when)]) {
    visit(root, (expression) => {
      if (expression.op !== "parse" && expression.op !== "parses") return;
      const key = printExpression(expression) + JSON.stringify(expression.shape);
      if (!facts.has(key)) facts.set(key, { name: expressionName(expression), expression });
    });
  }
  return [...facts.values()];
}
