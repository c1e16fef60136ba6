import type { Action, CounterUpdate, RememberedAsk } from "../../ir/action.js";
import { and, isIn, isLiteral, literal, not } from "../../ir/construct.js";
import { type Decision, grantKey, type Reason, VERDICTS, type Verdict } from "../../ir/decision.js";
import type { Expression, ExpressionOf } from "../../ir/expression.js";
import { GATES, type Gate, type Guard, type Source } from "../../ir/policy.js";
import type { Written } from "../../ir/written.js";
import type { WorldAction } from "../check/actions.js";
import { Needs } from "./facts.js";
import { GRANTED } from "./request.js";

export interface GuardOutcome {
  readonly verdict?: Verdict;
  readonly reason: Reason;
  readonly message: string;
  readonly rule?: string | undefined;
  readonly approvers?: readonly string[] | undefined;
  readonly source?: Source;
  readonly written?: Written;
}

/** The conditions that are the same wherever their reason is given. */
const BUILT_IN_CONDITIONS: Partial<Record<Reason, Written>> = {
  AMBIGUOUS_PREDICATE_MATCH: { text: "more than one action fits the call" },
  NO_PREDICATE_MATCH: { text: "no action fits the arguments" },
  TAINT_CONTAINMENT_VIOLATION: { text: "tainted" },
  UNVOUCHED_ARGUMENT: { text: "tainted, and the arguments are not vouched for" },
  ALL_CHECKS_PASSED: { text: "nothing else applies" },
};

export function guard(gate: Gate, when: Expression, action: string | null, outcome: GuardOutcome): Guard {
  const { verdict = "deny", reason, rule = null, approvers = [], source } = outcome;
  const plain: Decision = { verdict, reason, action, rule, message: outcome.message.toWellFormed() };
  const decision = verdict === "ask" ? { ...plain, approvers } : plain;
  const condition = verdict === "ask" ? and(when, not(isIn(literal(grantKey(decision)), GRANTED))) : when;
  const written = outcome.written ?? BUILT_IN_CONDITIONS[reason];
  return { when: condition, decision, gate, ...(written && { written }), ...(source && { source }) };
}

function rank({ decision, gate }: Guard): number {
  const namesNobody = decision.approvers?.length === 0 ? 1 : 0;
  return (VERDICTS.indexOf(decision.verdict) * 2 + namesNobody) * GATES.length + GATES.indexOf(gate);
}

/** An action's guards and needs, as the gates add to them. */
export class ActionBuilder {
  readonly needs = new Needs();
  readonly updates: CounterUpdate[] = [];
  readonly remembered: RememberedAsk[] = [];
  readonly stops: NonNullable<Action["stops"]>[number][] = [];
  /** What `profile` stands for in its conditions. */
  profile: ExpressionOf<"definition"> | undefined;
  /** The conditions of its rules with `conceal`. */
  readonly concealed = { call: [] as Expression[], output: [] as Expression[] };
  private readonly guards: Guard[] = [];

  constructor(
    readonly action: WorldAction,
    readonly source: Source,
  ) {}

  add(gate: Gate, when: Expression, outcome: GuardOutcome): void {
    if (!isLiteral(when, false))
      this.guards.push(guard(gate, when, this.action.name, { source: this.source, ...outcome }));
  }

  /** So that the first that holds is the one that wins: by verdict, named approvers, gate, then as they were added. */
  ordered(): Guard[] {
    return this.guards.toSorted((a, b) => rank(a) - rank(b));
  }
}
