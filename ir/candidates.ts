import type { Candidates } from "./action.js";
import { bind, evaluate, type Scope } from "./evaluate.js";
import type { Scalar } from "./expression.js";

/** A scope for each way to bind the variables. */
export function bindingScopes(bindings: Candidates["bindings"], scope: Scope): Scope[] {
  let scopes = [scope];
  for (const { variable, list } of bindings) {
    scopes = scopes.flatMap((outer) => (evaluate(list, outer) as unknown[]).map((item) => bind(outer, variable, item)));
  }
  return scopes;
}

export function candidateValues({ bindings, value }: Candidates, scope: Scope): Scalar[] {
  return bindingScopes(bindings, scope).map((inner) => evaluate(value, inner) as Scalar);
}
