import type { Action, Candidates } from "../../ir/action.js";
import { type Decision, refusal } from "../../ir/decision.js";
import { bind, evaluate, type Scope } from "../../ir/evaluate.js";

// A guard searches a fact's answer once for each item of a list that the agent chooses, which takes their product.

export const MAX_DISTINCT_CANDIDATES = 2000;
export const MAX_CANDIDATES = 10_000;

const TOO_MANY = refusal(
  "INVALID_REQUEST",
  `A rule would look up the history or origin of more than ${MAX_DISTINCT_CANDIDATES} distinct values of this call, ` +
    `or ${MAX_CANDIDATES} with repeats. Split it into smaller calls.`,
);

/** It stops at the first past a limit, since nested lists multiply. */
function areTooMany({ bindings, value }: Candidates, outermost: Scope): boolean {
  const distinct = new Set<unknown>();
  let count = 0;
  const search = (level: number, scope: Scope): boolean => {
    const binding = bindings[level];
    if (!binding)
      return ++count > MAX_CANDIDATES || distinct.add(evaluate(value, scope)).size > MAX_DISTINCT_CANDIDATES;
    const items = evaluate(binding.list, scope) as unknown[];
    return items.some((item) => search(level + 1, bind(scope, binding.variable, item)));
  };
  return search(0, outermost);
}

export function refuseLongLists({ name, facts }: Action, scopes: readonly Scope[]): Decision | undefined {
  for (const query of facts) {
    const candidates = query.kind === "counterEach" ? query.keys : "candidates" in query ? query.candidates : undefined;
    if (candidates?.bindings.length && scopes.some((scope) => areTooMany(candidates, scope))) {
      return { ...TOO_MANY, action: name };
    }
  }
  return undefined;
}
