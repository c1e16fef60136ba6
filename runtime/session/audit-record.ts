import { isDict } from "../../ir/data.js";
import type { Request } from "../../ir/request.js";
import type { Observation } from "../call.js";
import type { CheckSummary } from "../history/events.js";
import { scrubbed } from "../history/hidden.js";
import type { Ledger } from "../ledger/ledger.js";
import type { StoredSession } from "../registry.js";
import { isConcealed, redactedNames } from "./conceal.js";
import type { Ledgers } from "./services.js";

export const MAX_NAME_LENGTH = 256;

function loggedArguments(ledger: Ledger, request: Request, name: string | null): unknown {
  const action = ledger.action(name);
  const { log } = (action ?? ledger.policy).observability;
  const named = isDict(request.args) ? Object.entries(request.args).filter(([name]) => log.includes(name)) : [];
  if (named.length === 0 || isConcealed(ledger, request)) return undefined;
  return scrubbed(Object.fromEntries(named), undefined, redactedNames(ledger, action));
}

export function summaryOfCheck({ policy }: Ledger, { check, request, used, remembered }: Observation): CheckSummary {
  const { shadow } = check;
  return {
    call: check.id,
    action: check.action,
    verdict: check.verdict,
    reason: check.reason,
    rule: check.rule,
    policy: policy.hash,
    profile: check.profile,
    program: request?.sessionFacts?.program,
    taint: request?.taint,
    cost: check.cost,
    approval: check.approval,
    approvals: used?.length ? used : undefined,
    remembered: remembered?.length ? remembered : undefined,
    repeated: check.repeated,
    shadow: shadow && { verdict: shadow.verdict, reason: shadow.reason, rule: shadow.rule },
  };
}

/** The fields of a decision's audit record. */
export function decisionFields(ledgers: Ledgers, stored: StoredSession, tool: unknown, observed: Observation): object {
  const { check, request } = observed;
  const { ids, callers, user } = stored.identity;
  const summary = summaryOfCheck(ledgers.live, observed);
  return {
    session: stored.id,
    parent: ids[1],
    tool: typeof tool === "string" ? tool.slice(0, MAX_NAME_LENGTH) : null,
    ...summary,
    user,
    actor: callers[0]?.actor,
    trust: callers[0]?.trust,
    data: request?.data,
    args: request && loggedArguments(ledgers.live, request, check.action),
    shadow: summary.shadow && { policy: ledgers.shadow?.policy.hash, ...summary.shadow },
  };
}
