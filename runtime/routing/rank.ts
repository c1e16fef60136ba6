import { member } from "../../ir/data.js";
import type { ToolCall } from "../call.js";
import type { ModelUse } from "./outcome.js";
import { type Standing, standingsAt, type Weights } from "./weights.js";

/** A call that the policy would allow now. */
export type ModelCandidate = ModelUse & { readonly call: ToolCall };

export interface Route {
  /** To check, and then to make. */
  readonly call: ToolCall;
  readonly model: string;
  /** The chance of success, and the dollars that the call is expected to cost. */
  readonly success: number;
  readonly cost: number;
  /** What the outcomes behind that chance weigh. */
  readonly evidence: number;
  /** It is put first to learn more of it, and is not the best. */
  readonly explored?: true;
}

/** A model starts with one outcome's worth of this, so that a few outcomes settle nothing. */
const PRIOR_SUCCESS = 0.5;
/** How strongly trials go to the most hopeful. A dear model that cannot win is dear to try. */
const SELECTIVITY = 8;
/** Far below any price, so that free models are ranked by their success. */
const LEAST_COST = 1e-12;

/** An estimate goes by this call's size and today's prices, and history says how much of one is really spent. */
function expectedCost({ estimate }: ModelCandidate, standing: Standing | undefined): number | undefined {
  if (!Number(estimate)) return standing?.cost ?? (estimate === undefined ? undefined : 0);
  return Number(estimate) * (standing?.estimate && standing.cost !== undefined ? standing.cost / standing.estimate : 1);
}

const worth = ({ success, cost }: Route): number => success / (cost + LEAST_COST);

/** By success for the cost, best first. Equals keep their order. */
export function rank(candidates: readonly ModelCandidate[], weights: Weights): Route[] {
  const known = candidates.map((candidate) => {
    const standing = member(standingsAt(weights, candidate.task), candidate.model) as Standing | undefined;
    const { success = 0, evidence = 0 } = standing ?? {};
    const chance = (success * evidence + PRIOR_SUCCESS) / (evidence + 1);
    const { call, model } = candidate;
    return { call, model, success: chance, cost: expectedCost(candidate, standing), evidence };
  });
  const costs = known.flatMap(({ cost }) => cost ?? []);
  const usual = costs.reduce((sum, cost) => sum + cost / costs.length, 0);
  const routes = known.map((route) => ({ ...route, cost: route.cost ?? usual }));
  return routes.sort((left, right) => worth(right) - worth(left));
}

/** The worth that it may have if it has been unlucky, or has got better since it was last tried. */
function hope(route: Route): number {
  return worth({ ...route, success: Math.min(1, route.success + 1 / Math.sqrt(route.evidence + 1)) });
}

/** For `share` of all digests, puts another route first: most likely one that may yet turn out the best. */
export function explore(routes: readonly Route[], share: number, digest: string): Route[] {
  const fraction = (start: number): number => Number.parseInt(digest.slice(start, start + 8), 16) / 2 ** 32;
  const others = routes.slice(1);
  if (others.length === 0 || fraction(0) >= share) return [...routes];
  const highest = Math.max(...others.map(hope));
  const odds = others.map((route) => (hope(route) / highest) ** SELECTIVITY);
  let left = fraction(8) * odds.reduce((sum, each) => sum + each);
  const picked =
    others.find((_, index) => {
      left -= odds[index] as number;
      return left < 0;
    }) ?? (others[0] as Route);
  return [{ ...picked, explored: true }, ...routes.filter((route) => route !== picked)];
}
