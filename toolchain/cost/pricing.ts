import type Big from "big.js";
import type { ActionCost, CostLimit, Economics, Money } from "../../ir/action.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { actionFinder } from "../../ir/routing.js";
import { estimateCost, limitsFor, priceOf, usageOf } from "../../runtime/cost/estimate.js";
import type { Usage } from "../../runtime/index.js";
import { including } from "../../runtime/ledger/tally.js";
import type { Plan, PlanStep } from "./plan.js";
import type { Profile } from "./profiles.js";
import { greatest } from "./rounding.js";

/** A step of a plan with the manifest's defaults filled in. */
export interface PlannedCall {
  readonly kind: "tool" | "model" | "retrieval";
  /** The action, or for a model step the model. */
  readonly name: string;
  readonly calls: number;
  readonly declared: ActionCost;
  readonly usage: Usage;
  readonly limits: readonly CostLimit[];
}

export interface Costs {
  readonly optimistic: Money;
  readonly expected: Money;
  readonly worst: Money;
}

/** Of one call. */
export interface Price extends Costs {
  /** What a session reserves for it. */
  readonly cost: Money;
  /** How many observations the figures rest on. */
  readonly observations: number;
}

const NO_COST: ActionCost = { fixed: "0", model: null, maxOutputTokens: null };

function kindOf(step: PlanStep, number: number): PlannedCall["kind"] {
  const [kind, ...others] = (["tool", "model", "retrieval"] as const).filter((key) => step[key] !== undefined);
  if (!kind || others.length > 0)
    throw new Error(`step ${number} needs exactly one of "tool", "model" and "retrieval"`);
  if (step.tokens !== undefined && kind !== "retrieval")
    throw new Error(`step ${number}: only a retrieval has "tokens"`);
  return kind;
}

export function callsOf(plan: Plan, policy: Policy, economics: Economics): PlannedCall[] {
  const find = actionFinder(policy);
  const definitions = definitionsOf(policy);
  let taint: readonly string[] = [];
  let retrieved = 0;
  return plan.steps.map((step, index) => {
    const kind = kindOf(step, index + 1);
    const { args, calls = 1, tokens = 0, [kind]: tool = "" } = step;
    const action =
      kind === "model" ? undefined : (find({ tool, args }) ?? policy.actions.find(({ name }) => name === tool));
    if (!action && kind !== "model")
      throw new Error(`step ${index + 1}: no action of the manifest serves ${quote(tool)}`);
    const cost = action?.cost ?? { ...NO_COST, model: tool };
    let usage = usageOf(cost, step.usage);
    if (kind === "retrieval") retrieved += tokens * calls;
    else if (usage.model !== undefined) {
      usage = { ...usage, inputTokens: (usage.inputTokens ?? 0) + retrieved };
      retrieved = 0;
    }
    const request = {
      tool,
      args,
      actor: plan.actor,
      trust: plan.trust,
      context: { ...plan.context, ...step.context },
      taint,
    };
    const limits = limitsFor(economics, { request, definitions });
    if (action?.output.trust === "untrusted") taint = including(taint, [action.output.channel]);
    return { kind, name: action?.name ?? tool, calls, declared: cost, usage, limits };
  });
}

/** Null if a session could not know the call's cost. */
export type Pricer = (call: PlannedCall) => Price | null;

export function pricer(economics: Economics, profiles: readonly Profile[]): Pricer {
  const known = new Map(profiles.map((profile) => [JSON.stringify([profile.action, profile.model]), profile]));
  return ({ name, declared: cost, usage }) => {
    const reserved = estimateCost(economics, cost, usage);
    if (reserved === null) return null;
    const withOutput = (share: number): Money => {
      const maxOutputTokens = usage.maxOutputTokens && Math.ceil(usage.maxOutputTokens * share);
      return (priceOf(economics, cost.fixed, { ...usage, maxOutputTokens }) as Big).toFixed();
    };
    // A record that names no model is taken to be of the action's own.
    const models = [usage.model ?? null, ...(usage.model === cost.model ? [null] : [])];
    const [profile] = models.flatMap((model) => known.get(JSON.stringify([name, model])) ?? []);
    const least = withOutput(0);
    if (!profile)
      return { cost: reserved, optimistic: least, expected: withOutput(0.5), worst: reserved, observations: 0 };
    return {
      cost: reserved,
      optimistic: greatest([profile.p50, least]).toFixed(),
      expected: greatest([profile.p90, least]).toFixed(),
      worst: greatest([profile.p99, reserved]).toFixed(),
      observations: profile.count,
    };
  };
}
