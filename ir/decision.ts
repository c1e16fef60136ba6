/** Strictest first. */
export const VERDICTS = ["deny", "replan", "simulate", "ask", "allow"] as const;
export type Verdict = (typeof VERDICTS)[number];

export type Reason =
  | "INVALID_REQUEST"
  | "POLICY_EXPIRED"
  | "UNKNOWN_TOOL"
  | "NO_PREDICATE_MATCH"
  | "AMBIGUOUS_PREDICATE_MATCH"
  | "SCHEMA_MISSING_REQUIRED_PARAM"
  | "SCHEMA_TYPE_MISMATCH"
  | "SCHEMA_CONSTRAINT_VIOLATION"
  | "SCHEMA_UNKNOWN_PARAM"
  | "CONTEXT_INVALID"
  | "CAPABILITY_MISSING"
  | "NOT_IN_PROFILE"
  | "TAINT_CONTAINMENT_VIOLATION"
  | "UNVOUCHED_ARGUMENT"
  | "TRANSITION_FORBIDDEN"
  | "RULE_MATCHED"
  | "VALUE_MISSING"
  | "BUDGET_EXCEEDED"
  | "APPROVAL_REQUIRED"
  | "ALL_CHECKS_PASSED"
  | "SESSION_STOPPED"
  | "ACTION_BLOCKED"
  | "ENGINE_ERROR";

/** Engines hand out the same frozen object for every call that a guard decides. */
export interface Decision {
  readonly verdict: Verdict;
  readonly reason: Reason;
  /** Null until the tool is resolved. */
  readonly action: string | null;
  /** The rule, escalation or budget that decided, if it has a name. */
  readonly rule: string | null;
  /** For the agent and the person alike. It never holds an argument's value. */
  readonly message: string;
  /** On every `ask`, and only there: the roles that must all agree. Empty when any person will do. */
  readonly approvers?: readonly string[];
}

/** A denial that no action is known for. */
export function refusal(reason: Reason, message: string): Decision {
  return Object.freeze({ verdict: "deny", reason, action: null, rule: null, message });
}

export const ENGINE_ERROR: Decision = refusal(
  "ENGINE_ERROR",
  "The policy could not be evaluated, so the call is denied.",
);

export function freezeDecision(decision: Decision): Decision {
  Object.freeze(decision.approvers);
  return Object.freeze(decision);
}

/** What `sessionFacts.granted` must list for the guard that gave this `ask` to be skipped. */
export function grantKey(decision: Pick<Decision, "reason" | "rule">): string {
  return decision.reason === "RULE_MATCHED" ? `rule:${decision.rule}` : decision.reason;
}
