import { type CheckScope, fail } from "./scope.js";
import type { Range } from "./syntax.js";
import { isSessionRead, type TypedTerm } from "./term.js";

/** Whether history and provenance may be read here. Reports it if not. */
export function mayReadSession(range: Range, scope: CheckScope): boolean {
  if (scope.stateless) fail(scope, range, `history and provenance cannot be read in ${scope.stateless}`);
  return !scope.stateless;
}

/** Whether the session can be asked about the term, which it must know before it answers. Reports it if not. */
export function mayAskAbout(term: TypedTerm, range: Range, scope: CheckScope): boolean {
  if (!comesFromSession(term)) return true;
  fail(scope, range, "what the session is asked about cannot itself come from the session");
  return false;
}

function comesFromSession({ node }: TypedTerm): boolean {
  if (node.kind === "variable") return node.list !== undefined && comesFromSession(node.list);
  return isSessionRead(node) || node.kind === "profile" || node.operands.some(comesFromSession);
}
