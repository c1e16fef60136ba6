import Big from "big.js";
import type { Money } from "../../ir/action.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Policy } from "../../ir/policy.js";
import type { ReadOptions } from "../inputs/index.js";
import { type CostObservation, costFinder, forEachValue } from "./observations.js";

export interface Percentiles {
  readonly count: number;
  readonly p50: Money;
  readonly p90: Money;
  readonly p99: Money;
}

export interface Profile extends Percentiles {
  readonly action: string;
  readonly model: string | null;
  readonly maxInputTokens: number;
}

/** Interpolates between the two nearest ranks, in decimals, so that a tiny cost keeps all its digits. */
export function percentilesOf(costs: readonly number[]): Percentiles {
  const sorted = Float64Array.from(costs).sort();
  const at = (percent: number): Money => {
    const hundredths = percent * (sorted.length - 1);
    const low = sorted[Math.floor(hundredths / 100)] as number;
    const high = sorted[Math.ceil(hundredths / 100)] as number;
    return new Big(high)
      .minus(low)
      .times(hundredths % 100)
      .times("0.01")
      .plus(low)
      .toFixed();
  };
  return { count: sorted.length, p50: at(50), p90: at(90), p99: at(99) };
}

interface Samples {
  readonly costs: number[];
  maxInputTokens: number;
}

/** Holds one number for each observation. */
export class Profiles {
  readonly #actions = new Map<string, Map<string | null, Samples>>();

  add({ action, model, cost, inputTokens = 0 }: CostObservation): void {
    const models = getOrInsert(this.#actions, action, () => new Map());
    const samples = getOrInsert(models, model, () => ({ costs: [], maxInputTokens: 0 }));
    samples.costs.push(Number(cost));
    samples.maxInputTokens = Math.max(samples.maxInputTokens, inputTokens);
  }

  /** By action, then by model. */
  list(): Profile[] {
    const byName = ([left]: [string | null, unknown], [right]: [string | null, unknown]): number =>
      (left ?? "") < (right ?? "") ? -1 : 1;
    return [...this.#actions].sort(byName).flatMap(([action, models]) =>
      [...models].sort(byName).map(([model, { costs, maxInputTokens }]) => {
        return { action, model, ...percentilesOf(costs), maxInputTokens };
      }),
    );
  }

  /** Of an action on any model. */
  overall(action: string): Percentiles | undefined {
    const models = this.#actions.get(action);
    return models && percentilesOf([...models.values()].flatMap(({ costs }) => costs));
  }
}

export async function readProfiles(files: readonly string[], options: ReadOptions, policy?: Policy): Promise<Profiles> {
  const profiles = new Profiles();
  const costsIn = costFinder(policy);
  await forEachValue(files, options, (value, line) => {
    for (const observation of costsIn(value, line)) profiles.add(observation);
  });
  return profiles;
}
