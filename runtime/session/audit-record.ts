import type { Action } from "../../ir/action.js";
import { isDict } from "../../ir/data.js";
import type { Request } from "../../ir/request.js";
import type { Observation } from "../call.js";
import { isConcealed, redactedNames } from "../history/conceal.js";
import { scrubbed } from "../history/hidden.js";
import type { Ledger } from "../ledger/ledger.js";
import type { StoredSession } from "../registry.js";
import type { Ledgers } from "./services.js";

const MAX_TOOL_LENGTH = 256;

function loggedArguments(ledger: Ledger, request: Request, action: Action | undefined): unknown {
  const { log } = (action ?? ledger.policy).observability;
  const named = isDict(request.args) ? Object.entries(request.args).filter(([name]) => log.includes(name)) : [];
  if (named.length === 0 || isConcealed(ledger, request)) return undefined;
  return scrubbed(Object.fromEntries(named), undefined, redactedNames(ledger, action));
}

/** The fields of a decision's audit record. */
export function decisionFields(
  { live, shadow }: Ledgers,
  stored: StoredSession,
  tool: unknown,
  observation: Observation,
): object {
  const { check, request, used, remembered } = observation;
  const { ids, callers, user } = stored.identity;
  const action = live.action(check.action);
  return {
    session: stored.id,
    parent: ids[1],
    call: check.id,
    tool: typeof tool === "string" ? tool.slice(0, MAX_TOOL_LENGTH) : null,
    action: check.action,
    verdict: check.verdict,
    reason: check.reason,
    rule: check.rule,
    policy: live.policy.hash,
    user,
    actor: callers[0]?.actor,
    trust: callers[0]?.trust,
    profile: check.profile,
    program: request?.sessionFacts?.program,
    taint: request?.taint,
    data: request?.data,
    args: request && loggedArguments(live, request, action),
    cost: check.cost,
    approval: check.approval,
    approvals: used?.length ? used : undefined,
    remembered: remembered?.length ? remembered : undefined,
    repeated: check.repeated,
    shadow: check.shadow && {
      policy: shadow?.policy.hash,
      verdict: check.shadow.verdict,
      reason: check.shadow.reason,
      rule: check.shadow.rule,
    },
  };
}
