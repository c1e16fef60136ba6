import { getOrInsert } from "../../ir/maps.js";
import type { Policy } from "../../ir/policy.js";
import { printExpression } from "../../ir/print.js";
import { visit } from "../../ir/traverse.js";
import type { DerivedFact } from "../backend.js";
import { expressionName } from "../naming.js";

/** What a program asks of its host: parsed values, and the lists that `filter` and `map` make. */
export function derivedFacts({ definitions, entry, tools }: Policy): DerivedFact[] {
  const facts = new Map<string, DerivedFact>();
  const guards = [...entry, ...tools.flatMap((tool) => tool.guards)];
  for (const root of [...definitions.map(({ value }) => value), ...guards.map(({ when }) => when)]) {
    visit(root, (expression) => {
      const isParsing = "shape" in expression;
      if (!isParsing && expression.op !== "filter" && expression.op !== "map") return true;
      const key = printExpression(expression) + (isParsing ? JSON.stringify(expression.shape) : "");
      getOrInsert(facts, key, () => ({ name: expressionName(expression), expression }));
      return isParsing;
    });
  }
  return [...facts.values()];
}
