import type { Candidates, FactQuery } from "../../ir/action.js";
import { type Decision, refusal } from "../../ir/decision.js";
import { bind, evaluate, type Scope } from "../../ir/evaluate.js";

// A guard searches a fact's answer once for each item of a list that the agent chooses, which takes their product.

export const MAX_DISTINCT_CANDIDATES = 2000;
export const MAX_CANDIDATES = 10_000;

export const TOO_MANY_CANDIDATES: Decision = refusal(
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
    if (!binding) {
      const candidate = evaluate(value, scope);
      distinct.add(Array.isArray(candidate) ? JSON.stringify(candidate) : candidate);
      return ++count > MAX_CANDIDATES || distinct.size > MAX_DISTINCT_CANDIDATES;
    }
    const items = evaluate(binding.list, scope) as unknown[];
    return items.some((item) => search(level + 1, bind(scope, binding.variable, item)));
  };
  return search(0, outermost);
}

export function hasTooManyCandidates(query: FactQuery, scope: Scope): boolean {
  const candidates = candidatesOf(query);
  return candidates !== undefined && candidates.bindings.length > 0 && areTooMany(candidates, scope);
}

function candidatesOf(query: FactQuery): Candidates | undefined {
  if (query.kind === "counterEach") return query.keys;
  if (query.kind !== "recordEach") return "candidates" in query ? query.candidates : undefined;
  return { bindings: query.bindings, value: { op: "list", operands: query.keys, type: { list: "data" } } };
}
