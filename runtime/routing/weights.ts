import { isDict, member } from "../../ir/data.js";
import { isAmount } from "../cost/estimate.js";

export const WEIGHTS_FORMAT = "ahc-weights";
export const DEFAULT_EXPLORE = 0.05;

/** How one model has done at one task. Recent outcomes count for more. */
export interface Standing {
  /** From 0 to 1. */
  readonly success: number;
  /** What its outcomes weigh together. A new, corroborated one weighs 1. */
  readonly evidence: number;
  readonly outcomes?: number;
  /** Dollars a call, and what was estimated for the same calls. Absent where nothing was priced. */
  readonly cost?: number;
  readonly estimate?: number;
}

/** What `ahc learn` writes. It orders calls that the policy allows, and takes no part in a decision. */
export interface Weights {
  readonly format: typeof WEIGHTS_FORMAT;
  readonly version: 1;
  /** The share of calls for which another model than the best is put first. */
  readonly explore: number;
  /** By task, then by model. */
  readonly tasks: Readonly<Record<string, Readonly<Record<string, Standing>>>>;
}

export const NO_WEIGHTS: Weights = { format: WEIGHTS_FORMAT, version: 1, explore: DEFAULT_EXPLORE, tasks: {} };

export const isShare = (value: unknown): boolean => isAmount(value) && value <= 1;

export function standingsAt({ tasks }: Weights, task: string): Readonly<Record<string, Standing>> {
  return (member(tasks, task) as Weights["tasks"][string] | undefined) ?? {};
}

function isStanding(value: unknown): boolean {
  if (!isDict(value)) return false;
  const { success, evidence, outcomes = 0, cost = 0, estimate = 0, ...unknown } = value;
  return isShare(success) && [evidence, outcomes, cost, estimate].every(isAmount) && Object.keys(unknown).length === 0;
}

/** A copy of weights that a person may have edited, or an error that names what is wrong. */
export function checkWeights(value: unknown): Weights {
  if (!isDict(value) || value.format !== WEIGHTS_FORMAT || value.version !== 1 || !isDict(value.tasks))
    throw new TypeError("These are not weights as `ahc learn` writes them.");
  if (!isShare(value.explore)) throw new RangeError("The weights' `explore` must be a number from 0 to 1.");
  for (const [task, models] of Object.entries(value.tasks)) {
    const unfit = isDict(models) ? Object.keys(models).find((model) => !isStanding(models[model])) : "any model";
    if (unfit === undefined) continue;
    throw new RangeError(
      `The weights of ${JSON.stringify(unfit)} at ${JSON.stringify(task)} need a success from 0 to 1 and an evidence, and may have outcomes, cost and estimate, none below 0.`,
    );
  }
  return structuredClone(value) as unknown as Weights;
}
