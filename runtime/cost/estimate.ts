import Big from "big.js";
import type { ActionCost, CostLimit, Economics, Money } from "../../ir/action.js";
import { holds, type Scope } from "../../ir/evaluate.js";
import type { Spent, Usage } from "../call.js";

export function isAmount(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= 2 ** 53;
}

/** The call's usage with its action's defaults filled in. */
export function usageOf(cost: ActionCost, usage: Usage | undefined): Usage {
  return {
    model: usage?.model ?? cost.model ?? undefined,
    inputTokens: usage?.inputTokens ?? 0,
    maxOutputTokens: usage?.maxOutputTokens ?? cost.maxOutputTokens ?? undefined,
  };
}

/** Null if a count is negative or no number. */
export function estimateTokens({ inputTokens = 0, maxOutputTokens = 0 }: Usage): number | null {
  return isAmount(inputTokens) && isAmount(maxOutputTokens) ? inputTokens + maxOutputTokens : null;
}

/** The price of just these tokens and the fixed cost. Null for an unknown model, or output that has no cap. */
export function priceOf(economics: Economics, fixed: Money, usage: Usage): Big | null {
  const tokens = estimateTokens(usage);
  if (usage.model === undefined) return tokens === 0 ? new Big(fixed) : null;
  const model = economics.models.find(({ name }) => name === usage.model);
  if (!model || tokens === null) return null;
  if (usage.maxOutputTokens === undefined && Number(model.outputPer1k) > 0) return null;
  const input = new Big(model.inputPer1k).times(usage.inputTokens ?? 0);
  return input
    .plus(new Big(model.outputPer1k).times(usage.maxOutputTokens ?? 0))
    .times("0.001")
    .plus(fixed);
}

/** What a call reserves: its price times the uncertainty multiplier. Null if that cannot be known. */
export function estimateCost(economics: Economics, cost: ActionCost, usage?: Usage): Money | null {
  return priceOf(economics, cost.fixed, usageOf(cost, usage))?.times(economics.multiplier).toFixed() ?? null;
}

/** What the tokens that a model read from its cache, or wrote to it, cost more than other input. Mostly negative. */
export function cacheSurcharge(economics: Economics, name: string | undefined, spent: Spent): Big {
  const model = economics.models.find((each) => each.name === name);
  const extra = (price: Money | undefined, tokens = 0): Big =>
    model && price !== undefined ? new Big(price).minus(model.inputPer1k).times(tokens).times("0.001") : new Big(0);
  return extra(model?.cachedInputPer1k, spent.cachedInputTokens).plus(
    extra(model?.cacheWritePer1k, spent.cacheWriteTokens),
  );
}

/** The limits that hold for a request: for each of `request` and `session` the tightest policy, else the base. */
export function limitsFor(economics: Economics, scope: Scope): CostLimit[] {
  const limits: CostLimit[] = [];
  for (const per of ["request", "session"]) {
    let chosen: CostLimit | undefined;
    for (const limit of economics.limits) {
      if (limit.per !== per) continue;
      if (limit.when === null) chosen ??= limit;
      else if (holds(limit.when, scope) && (!chosen?.when || new Big(limit.amount).lt(chosen.amount))) chosen = limit;
    }
    if (chosen) limits.push(chosen);
  }
  return limits;
}

/** The first limit that `parts` calls at this cost would pass, after `spent`. What is free always fits. */
export function exceededLimit(
  limits: readonly CostLimit[],
  spent: Money | number,
  cost: Money,
  parts = 1,
): CostLimit | undefined {
  if (cost === "0") return undefined;
  const each = new Big(cost);
  return limits.find(({ per, amount }) => (per === "request" ? each : each.times(parts).plus(spent)).gt(amount));
}
