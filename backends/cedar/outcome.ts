import { type Decision, freezeDecision, type Reason, refusal, VERDICTS } from "../../ir/decision.js";
import type { Findings } from "./sets.js";
import type { SlicedPolicy } from "./slices.js";

const FORBIDDEN = refusal("RULE_MATCHED", "A policy forbids this call.");
const PERMITTED: Decision = { ...refusal("ALL_CHECKS_PASSED", "A policy permits this call."), verdict: "allow" };

/** What a policy's annotations say, over the decision of the guard that it was written for. Its effect has the last word. */
export function decisionOf({ isPermit, annotations }: SlicedPolicy, guarded: Decision | undefined): Decision {
  const plain = isPermit ? PERMITTED : FORBIDDEN;
  const verdict = VERDICTS.find((name) => name === annotations.get("verdict"));
  if (!verdict || isPermit !== (verdict === "allow"))
    return freezeDecision({ ...plain, action: guarded?.action ?? null });
  const { approvers = [], ...base } = guarded ?? plain;
  const rule = annotations.get("rule") ?? null;
  return freezeDecision({
    ...base,
    verdict,
    reason: (annotations.get("reason") as Reason | undefined) ?? plain.reason,
    rule: rule === base.rule?.toWellFormed() ? base.rule : rule,
    message: annotations.get("message") ?? base.message,
    ...(verdict === "ask" && { approvers }),
  });
}

/**
 * The index of the first policy that Cedar reports, which it does in no order. Cedar skips a policy that errs, so then
 * only an earlier denial stands. With no such policy, an index that `decisions` lacks.
 */
export function decidingPolicy({ reasons, errors }: Findings, decisions: readonly Decision[]): number {
  const first = reasons.reduce((least, index) => Math.min(least, index), decisions.length);
  return errors.some((index) => decisions[first]?.verdict !== "deny" || index < first) ? -1 : first;
}
