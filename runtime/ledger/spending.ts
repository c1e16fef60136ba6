import { type Action, type Economics, type Money, UNKNOWN_COST } from "../../ir/action.js";
import type { Scope } from "../../ir/evaluate.js";
import type { Hint, Spent, Usage } from "../call.js";
import {
  cacheSurcharge,
  estimateCost,
  estimateTokens,
  exceededLimit,
  limitsFor,
  priceOf,
  usageOf,
} from "../cost/estimate.js";
import { cheaperCall } from "../cost/hint.js";
import { decimalToText, minus, plus } from "../decimal.js";
import type { Tally } from "./tally.js";

/** What a call holds of the session's budgets until its result settles it. Null is what cannot be known. */
export type Reservation = {
  readonly usage: Usage;
  readonly fixed: Money;
  readonly tokens: number | null;
  readonly cost: Money | null;
};

export const FREE: Reservation = { usage: {}, fixed: "0", tokens: 0, cost: "0" };

export function reservationFor(economics: Economics | null, { cost }: Action, stated: Usage | undefined): Reservation {
  if (!stated && cost.model === null && cost.maxOutputTokens === null && cost.fixed === "0") return FREE;
  const usage = usageOf(cost, stated);
  const estimate = economics ? estimateCost(economics, cost, usage) : "0";
  return { usage, fixed: cost.fixed, tokens: estimateTokens(usage), cost: estimate };
}

/** `scopes` has the request of each caller whose limits hold: the session's own and its ancestors'. */
export function judgeCost(
  economics: Economics | null,
  action: Action,
  { cost, usage }: Reservation,
  { spent }: Tally,
  scopes: readonly Scope[],
): { readonly exceeded: string; readonly hint?: Hint } {
  if (!economics || cost === "0") return { exceeded: "" };
  if (cost === null) return { exceeded: UNKNOWN_COST };
  const limits = scopes.flatMap((scope) => limitsFor(economics, scope));
  const limit = exceededLimit(limits, spent, cost);
  if (!limit) return { exceeded: "" };
  return { exceeded: limit.id, hint: cheaperCall({ economics, limits, spent }, action.cost, usage) };
}

export function withReservation(tally: Tally, { tokens, cost }: Reservation): Tally {
  return { ...tally, tokens: tally.tokens + (tokens ?? 0), spent: plus(tally.spent, cost ?? 0) };
}

/** The tally with the estimate replaced by what was spent, and that cost. */
export function withSettlement(
  economics: Economics | null,
  tally: Tally,
  { usage, fixed, tokens, cost }: Reservation,
  spent: Spent,
): { readonly tally: Tally; readonly cost: Money } {
  const used = {
    model: usage.model,
    inputTokens: spent.inputTokens ?? usage.inputTokens,
    maxOutputTokens: spent.outputTokens ?? usage.maxOutputTokens,
  };
  const counted = economics && (spent.inputTokens ?? spent.outputTokens) != null;
  const priced = counted ? priceOf(economics, fixed, used)?.plus(cacheSurcharge(economics, used.model, spent)) : null;
  const actual = spent.cost ?? priced?.toFixed() ?? cost ?? 0;
  return {
    tally: {
      ...tally,
      tokens: tally.tokens - (tokens ?? 0) + (estimateTokens(used) ?? 0),
      spent: plus(minus(tally.spent, cost ?? 0), actual),
    },
    cost: decimalToText(actual),
  };
}
