import type { Observability } from "../../ir/action.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import type { StoredSession } from "../registry.js";
import type { Ledgers, Observation } from "./services.js";

const MAX_TOOL_LENGTH = 256;

function redacted(value: unknown, names: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => redacted(item, names));
  if (!isDict(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, names.includes(name) ? "[redacted]" : redacted(inner, names)]),
  );
}

function loggedArguments(args: Dict | undefined, { log, redact }: Observability): unknown {
  const named = isDict(args) ? Object.entries(args).filter(([name]) => log.includes(name)) : [];
  return named.length > 0 ? redacted(Object.fromEntries(named), redact) : undefined;
}

/** A call that reached no action may have been meant for any, so what any of them redacts is redacted. */
function unresolvedObservability({ observability: { log, redact }, actions }: Policy): Observability {
  if (log.length === 0) return { log, redact };
  return { log, redact: [...new Set([...redact, ...actions.flatMap(({ observability }) => observability.redact)])] };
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
    args: loggedArguments(request?.args, action?.observability ?? unresolvedObservability(live.policy)),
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
