import type { Action } from "../../ir/action.js";
import { holds } from "../../ir/evaluate.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Request } from "../../ir/request.js";
import { respellingsOf, type ToolCall } from "../call.js";
import { hiddenIn, scrubbed } from "../history/hidden.js";
import type { Ledger } from "../ledger/ledger.js";
import type { State } from "../state.js";

const redacted = new WeakMap<object, readonly string[]>();

/** A name is redacted at any depth, so a path such as `card.number` or `keys.*` stands for its last name. */
function namesIn(path: string): string[] {
  return [path, path.split(/[.[\]*]/).findLast((step) => /\D/.test(step)) ?? path];
}

/** A call that reached no action may have been meant for any, so what any of them redacts is redacted. */
export function redactedNames({ policy }: Ledger, action?: Action): readonly string[] {
  return getOrInsert(redacted, action ?? policy, () => {
    const holders = action ? [action] : [policy, ...policy.actions];
    return [...new Set(holders.flatMap(({ observability }) => observability.redact.flatMap(namesIn)))];
  });
}

/** Whether the condition of a rule that conceals so holds for any spelling of the call, whichever rule is reported. */
export function isConcealed(
  ledger: Ledger,
  request: Request,
  alternatives?: ToolCall["alternatives"],
  kind: "conceal" | "concealOutput" = "conceal",
): boolean {
  const action = ledger.findAction(request);
  if (action?.observability.retention === "never") return true;
  const conditions = (action ? [action] : ledger.policy.actions).flatMap(
    ({ observability }) => observability[kind] ?? [],
  );
  if (conditions.length === 0) return false;
  try {
    return [request, ...respellingsOf(request, alternatives)].some((one) => {
      const scope = { request: one, definitions: ledger.definitions };
      return conditions.some((condition) => holds(condition, scope));
    });
  } catch {
    return true;
  }
}

/** Whether history would keep less than all of the call's values. */
export function holdsHidden(
  ledger: Ledger,
  state: State,
  request: Request,
  alternatives?: ToolCall["alternatives"],
): boolean {
  const values = [request.args, request.context];
  const kept = scrubbed(values, hiddenIn(state), redactedNames(ledger, ledger.findAction(request)));
  return JSON.stringify(kept) !== JSON.stringify(values) || isConcealed(ledger, request, alternatives);
}
