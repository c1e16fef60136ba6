import type { Candidates } from "../../ir/action.js";
import type { Expression } from "../../ir/expression.js";
import { freeVariables } from "../../ir/traverse.js";
import { ANSWERS } from "../lower/request.js";
import { fail, type Scope } from "./scope.js";
import type { Range } from "./syntax.js";

/** Whether history and provenance may be read here. Reports it if not. */
export function mayReadSession(range: Range, scope: Scope): boolean {
  if (scope.stateless) fail(scope, range, `history and provenance cannot be read in ${scope.stateless}`);
  return !scope.stateless;
}

/** The values that the runtime must answer for: `value`, over those enclosing quantifiers that it depends on. */
export function candidatesOf(value: Expression, range: Range, scope: Scope): Candidates | undefined {
  const needed = new Set(freeVariables(value));
  const bindings: Candidates["bindings"][number][] = [];
  for (const { variable, list } of scope.bindings.toReversed()) {
    if (!needed.delete(variable)) continue;
    bindings.unshift({ variable, list });
    for (const outer of freeVariables(list)) needed.add(outer);
  }
  const { definitions } = scope.compilation;
  if (needed.size === 0 && !definitions.mentions(value, ANSWERS)) return { bindings, value };
  fail(scope, range, "what the session is asked about cannot itself come from the session");
  return undefined;
}
