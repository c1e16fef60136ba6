import Big from "big.js";
import type { ActionCost, CostLimit, Economics, Money } from "../../ir/action.js";
import type { Hint, Usage } from "../call.js";
import { estimateCost, exceededLimit, usageOf } from "./estimate.js";

export interface Budget {
  readonly economics: Economics;
  readonly limits: readonly CostLimit[];
  /** What the session has spent or reserved. */
  readonly spent: Money | number;
}

const MAX_PARTS = 16;

/** The hint for the greatest whole number up to `most` that has one. Smaller numbers never cost more. */
function greatest(most: number, hintFor: (value: number) => Hint | undefined): Hint | undefined {
  let best: Hint | undefined;
  for (let low = 1, high = Math.min(Math.floor(most), 2 ** 52); low <= high; ) {
    const middle = low + Math.floor((high - low) / 2);
    const hint = hintFor(middle);
    if (hint) [best, low] = [hint, middle + 1];
    else high = middle - 1;
  }
  return best;
}

/**
 * The first of these that fits: the dearest cheaper model, a lower output cap, a shorter context, a split. A cut that
 * leaves less than a quarter comes only after those, and a cut of both last.
 */
export function cheaperCall(budget: Budget, actionCost: ActionCost, stated?: Usage): Hint | undefined {
  const { economics, limits, spent } = budget;
  const { model, inputTokens = 0, maxOutputTokens = 0 } = usageOf(actionCost, stated);
  if (model === undefined) return undefined;

  const fitting = (kind: Hint["kind"], change: Usage, parts = 1): Hint | undefined => {
    const usage = { model, inputTokens, maxOutputTokens, ...change };
    const cost = estimateCost(economics, actionCost, usage);
    return cost === null || exceededLimit(limits, spent, cost, parts) ? undefined : { kind, usage, parts, cost };
  };
  const share = (tokens: number, parts: number): number => Math.ceil(tokens / parts);

  const [otherModel] = economics.models
    .flatMap(({ name }) => fitting("cheaper_model", { model: name }) ?? [])
    .sort((left, right) => new Big(right.cost).cmp(left.cost));
  if (otherModel) return otherModel;

  const cap = greatest(maxOutputTokens, (tokens) => fitting("lower_output_cap", { maxOutputTokens: tokens }));
  if (cap && 4 * cap.usage.maxOutputTokens >= maxOutputTokens) return cap;
  const context = greatest(inputTokens, (tokens) => fitting("shorter_context", { inputTokens: tokens }));
  if (context && 4 * context.usage.inputTokens >= inputTokens) return context;

  for (let parts = 2; parts <= MAX_PARTS; parts++) {
    const part = { inputTokens: share(inputTokens, parts), maxOutputTokens: share(maxOutputTokens, parts) };
    const split = fitting("split", part, parts);
    if (split) return split;
  }
  const both = (tokens: number): Hint | undefined =>
    fitting("shorter_context", { inputTokens: tokens, maxOutputTokens: share(maxOutputTokens, inputTokens / tokens) });
  return cap ?? context ?? greatest(inputTokens, both);
}

export function describeHint({ kind, usage, parts, cost }: Hint): string {
  if (kind === "other_model") return `Use the model ${usage.model}.`;
  const size = `${usage.inputTokens} input tokens and an output cap of ${usage.maxOutputTokens}`;
  const advice = {
    cheaper_model: `Use the model ${usage.model}`,
    lower_output_cap: `Lower the output cap to ${usage.maxOutputTokens} tokens`,
    shorter_context: `Shorten the call to ${size}`,
    split: `Split it into ${parts} calls, each of ${size}`,
  };
  return `${advice[kind]}, for an estimated $${cost}.`;
}
