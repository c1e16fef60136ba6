import type { Candidates } from "./action.js";
import { bind, evaluate, type Scope } from "./evaluate.js";
import type { Scalar } from "./expression.js";

export function candidateValues({ bindings, value }: Candidates, scope: Scope): Scalar[] {
  let scopes = [scope];
  for (const { variable, list } of bindings) {
    scopes = scopes.flatMap((outer) => (evaluate(list, outer) as unknown[]).map((item) => bind(outer, variable, item)));
  }
  return scopes.map((inner) => evaluate(value, inner) as Scalar);
}
