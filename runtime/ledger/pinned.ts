import { literal } from "../../ir/construct.js";
import { type Decision, VERDICTS } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { referenceEngine } from "../../ir/reference.js";
import type { Request } from "../../ir/request.js";
import { guardedEngine } from "../guarded-engine.js";

/** A policy as it would be if `linking` always picked one profile, so that the rules on that profile hold too. */
export interface PinnedPolicy {
  readonly definitions: ReadonlyMap<string, Expression>;
  /** The stricter of the engine's decision and this policy's. */
  narrow(decision: Decision, request: Request): Decision;
}

/** A profile that the policy does not have includes nothing. */
export function withProfile(policy: Policy, profile: string): Policy {
  const picking = new Set(policy.actions.map((action) => action.profile));
  const definitions = policy.definitions.map(({ name, value }) => ({
    name,
    value: picking.has(name) ? literal(profile) : value,
  }));
  return { ...policy, definitions };
}

export function pinnedPolicy(policy: Policy, profile: string): PinnedPolicy {
  const pinned = withProfile(policy, profile);
  const engine = guardedEngine(pinned, referenceEngine(pinned));
  const outside = {
    verdict: "deny",
    reason: "NOT_IN_PROFILE",
    rule: null,
    message: `An operator has pinned this session to the profile ${JSON.stringify(profile)}, which does not include this call.`,
  } as const;
  return {
    definitions: definitionsOf(pinned),
    narrow(decision, request) {
      const own = engine.decide(request);
      if (own.reason === "NOT_IN_PROFILE" || !policy.profiles) return { ...outside, action: own.action };
      return VERDICTS.indexOf(own.verdict) < VERDICTS.indexOf(decision.verdict) ? own : decision;
    },
  };
}
