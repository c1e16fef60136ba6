import { type Action, type Declaration, flatten } from "../../ir/action.js";
import type { Reason } from "../../ir/decision.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { containsTaint } from "./conditions.js";
import type { Miss } from "./edit.js";
import { decidingRule } from "./rule-edits.js";

const REASONS: readonly Reason[] = ["TAINT_CONTAINMENT_VIOLATION", "UNVOUCHED_ARGUMENT", "TRANSITION_FORBIDDEN"];

/** Whether the call was stopped for what the session has read. */
export function isContained(miss: Miss): boolean {
  const rule = decidingRule(miss);
  return REASONS.includes(miss.decision.reason) || (rule !== undefined && containsTaint(miss.version, rule));
}

function vouchingOf({ name, source, kind, vouchedWhen, accepts }: Declaration): unknown[] {
  return (source ?? kind ?? vouchedWhen) ? [{ name, source, kind, vouchedWhen, accepts }] : [];
}

/** A `let` that a rule shares with a `vouched_when` could loosen containment unnoticed, so it is written out. */
function describer(policy: Policy): (action: Action) => string {
  const definitions = definitionsOf(policy);
  return ({ containment, output, params, class: actionClass }) =>
    JSON.stringify(
      [actionClass, containment, output, params.flatMap(flatten).flatMap(vouchingOf), policy.linkVouchedWhen],
      (_, value) => (value?.op === "definition" ? [definitions.get(value.name)] : value),
    );
}

/** Whether every action still taints, vouches and is contained as it was. */
export function keepsContainment(before: Policy, after: Policy): boolean {
  const [describeBefore, describeAfter] = [describer(before), describer(after)];
  const actions = new Map(after.actions.map((action) => [action.name, action]));
  return before.actions.every((action) => {
    const edited = actions.get(action.name);
    // A first `url` param brings containment with it.
    const gained =
      edited && ["none", "addresses"].includes(action.containment) && edited.containment === "arguments"
        ? { ...action, containment: edited.containment }
        : action;
    return edited !== undefined && describeBefore(gained) === describeAfter(edited);
  });
}
