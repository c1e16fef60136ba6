import Big from "big.js";
import { type CostLimit, type Economics, type Money, UNKNOWN_COST } from "../../ir/action.js";
import type { Verdict } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import { exceededLimit } from "../../runtime/cost/estimate.js";
import { cheaperCall, describeHint } from "../../runtime/cost/hint.js";
import type { Hint } from "../../runtime/index.js";
import type { Plan } from "./plan.js";
import { type Costs, callsOf, type PlannedCall, type Price, type Pricer, pricer } from "./pricing.js";
import type { Profile } from "./profiles.js";

export interface StepHint extends Hint {
  /** Counted from 1. */
  readonly step: number;
}

/** The costs are absent where they cannot be known. */
export interface PlanEstimate extends Partial<Costs> {
  readonly verdict: Exclude<Verdict, "simulate">;
  /** The budget that the plan would pass. */
  readonly rule: string | null;
  readonly message: string;
  readonly hints: readonly StepHint[];
  readonly steps: readonly (Pick<PlannedCall, "kind" | "name" | "calls" | "usage"> & Partial<Price>)[];
}

type Priced = PlannedCall & Price;

function total(steps: readonly Priced[], which: keyof Costs): Big {
  return steps.reduce((sum, step) => new Big(step[which]).times(step.calls).plus(sum), new Big(0));
}

function exceeded(steps: readonly Priced[], which: keyof Costs): CostLimit | undefined {
  let spent: Money = "0";
  for (const step of steps) {
    const limit = step.calls > 0 ? exceededLimit(step.limits, spent, step[which], step.calls) : undefined;
    if (limit) return limit;
    spent = total([step], which).plus(spent).toFixed();
  }
  return undefined;
}

/** A step as it stands, or as its hint would make it. */
interface Revision {
  readonly step: Priced;
  readonly hint?: Hint;
}

/** The runtime's hint for a step, all of whose calls together may cost `allowance`. Null if there is none. */
function revise(step: Priced, allowance: Big | null, economics: Economics, price: Pricer): Revision | null {
  const limits = step.limits.filter(({ per }) => per === "request");
  if (allowance && step.calls > 0) {
    const amount = allowance.div(step.calls).round(18, Big.roundDown).toFixed();
    limits.push({ id: "share", per: "session", amount, when: null });
  }
  if (!exceededLimit(limits, 0, step.worst)) return { step };
  const revised = (hint: Hint): Priced => {
    const call = { ...step, usage: hint.usage, calls: step.calls * hint.parts };
    return { ...call, ...(price(call) as Price) };
  };
  // The runtime knows no profiles, so a model that fits only on paper is taken off its list.
  for (let { models } = economics; ; ) {
    const hint = cheaperCall({ economics: { ...economics, models }, limits, spent: 0 }, step.declared, step.usage);
    if (!hint) return null;
    if (!exceededLimit(limits, 0, revised(hint).worst, hint.parts)) return { step: revised(hint), hint };
    models = models.filter(({ name }) => name !== hint.usage.model);
  }
}

/** Tries, in turn: only the steps past a limit on requests, those and the dearest, and every step by its share. */
function hintsFor(steps: readonly Priced[], economics: Economics, price: Pricer): StepHint[] | undefined {
  const within = (allowanceOf: (step: Priced, index: number) => Big | null): (Revision | null)[] =>
    steps.map((step, index) => revise(step, allowanceOf(step, index), economics, price));
  const fitting = (revisions: readonly (Revision | null)[]): StepHint[] | undefined => {
    const revised = revisions.flatMap((revision) => revision?.step ?? []);
    if (revised.length < steps.length || exceeded(revised, "worst")) return undefined;
    return revisions.flatMap((revision, index) => (revision?.hint ? { step: index + 1, ...revision.hint } : []));
  };
  const first = within(() => null);
  const current = first.flatMap((revision) => revision?.step ?? []);
  const [budget] = steps
    .flatMap(({ limits }) => limits.filter(({ per }) => per === "session").map(({ amount }) => new Big(amount)))
    .sort((left, right) => left.cmp(right));
  const costs = current.map((step) => (step.usage.model === undefined ? new Big(0) : total([step], "worst")));
  const flexible = costs.reduce((sum, cost) => sum.plus(cost), new Big(0));
  if (fitting(first) || !budget || current.length < steps.length || flexible.eq(0)) return fitting(first);

  const excess = total(current, "worst").minus(budget);
  const dearest = costs.indexOf(costs.reduce((most, cost) => (cost.gt(most) ? cost : most)));
  const share = (cost: Big | undefined): Big | null =>
    cost?.gt(0) ? cost.times(flexible.minus(excess)).div(flexible) : null;
  return (
    fitting(within((_, index) => (index === dearest ? (costs[index] as Big).minus(excess) : null))) ??
    fitting(within((_, index) => share(costs[index])))
  );
}

function judge(steps: readonly Priced[], economics: Economics, price: Pricer): Omit<PlanEstimate, "steps"> {
  const named = ({ id, amount, per }: CostLimit): string => `the budget "${id}" of $${amount} a ${per}`;
  const worst = exceeded(steps, "worst");
  if (!worst) return { verdict: "allow", rule: null, message: "The worst cost fits the budgets.", hints: [] };
  const limit = exceeded(steps, "expected");
  if (!limit) {
    const message = `The expected cost fits, but the worst would pass ${named(worst)}.`;
    return { verdict: "ask", rule: worst.id, message, hints: [] };
  }
  const hints = hintsFor(steps, economics, price);
  const advice = hints?.map((hint) => `Step ${hint.step}: ${describeHint(hint)}`) ?? ["No cheaper plan was found."];
  const message = [`The expected cost would pass ${named(limit)}.`, ...advice].join(" ");
  return { verdict: hints ? "replan" : "deny", rule: limit.id, message, hints: hints ?? [] };
}

/** Holds a plan against a policy's dollar budgets. Whether its calls are allowed is for a session to say. */
export function estimatePlan(plan: Plan, policy: Policy, profiles: readonly Profile[]): PlanEstimate {
  const { economics } = policy;
  if (!economics) throw new Error("the manifest has no `economic` section to price a plan by");
  const price = pricer(economics, profiles);
  const calls = callsOf(plan, policy, economics).map((call) => ({ ...call, ...price(call) }));
  const steps = calls.map(({ limits: _limits, declared: _declared, ...step }) => step);
  const unknown = calls.findIndex(({ worst }) => worst === undefined);
  if (unknown >= 0) {
    const message = `The cost of step ${unknown + 1} cannot be known: it needs a priced model and an output cap.`;
    return { verdict: "deny", rule: UNKNOWN_COST, message, hints: [], steps };
  }
  const priced = calls as Priced[];
  const sum = (which: keyof Costs): Money => total(priced, which).toFixed();
  const costs = { optimistic: sum("optimistic"), expected: sum("expected"), worst: sum("worst") };
  return { ...judge(priced, economics, price), ...costs, steps };
}
