import { type Decision, ENGINE_ERROR, freezeDecision, type Reason, refusal, VERDICTS } from "../../ir/decision.js";
import type { Guard } from "../../ir/policy.js";
import { attributesIn } from "./attributes.js";
import type { Stage } from "./engine.js";
import type { Findings } from "./sets.js";
import type { SlicedPolicy } from "./slices.js";

const FORBIDDEN = refusal("RULE_MATCHED", "A policy forbids this call.");
const PERMITTED: Decision = { ...refusal("ALL_CHECKS_PASSED", "A policy permits this call."), verdict: "allow" };

/** What a policy's annotations say, over the decision of the guard that it was written for. Its effect has the last word. */
function decisionOf({ isPermit, annotations }: SlicedPolicy, guarded: Decision | undefined): Decision {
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

/** An action's part of an edited program, which is run as it stands. */
export function slicedStage(sliced: readonly SlicedPolicy[], guards: readonly Guard[]): Stage {
  const policies = sliced.map(({ code }) => code);
  const decisions = sliced.map((each) => decisionOf(each, guards[each.order]?.decision));
  return { policies, decisions, attributes: attributesIn(policies.join("\n")) };
}

/**
 * The decision of the first policy that Cedar reports, which it does in no order. Cedar skips a policy that errs, so
 * then only an earlier denial stands. Undefined where it takes the policies one by one to tell.
 */
export function decisionFor({ reasons, errors }: Findings, decisions: Stage["decisions"]): Decision | undefined {
  let first = decisions.length;
  for (const index of reasons) first = Math.min(first, index);
  const decision = first < decisions.length ? decisions[first] : ENGINE_ERROR;
  if (!decision || errors.some((index) => decisions[index] === undefined)) return undefined;
  const isSpoilt = errors.some((index) => decision.verdict !== "deny" || index < first);
  return isSpoilt ? ENGINE_ERROR : decision;
}
