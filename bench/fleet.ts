import { compile } from "../compiler/index.js";
import type { Dice } from "../equivalence/generators/dice.js";
import { referenceEngine } from "../ir/reference.js";
import { createRuntime, learnWeights, type TaskOutcome } from "../runtime/index.js";

// A simulated fleet whose best model changes midway. A job is tried again until it is done.

export interface SimulatedModel {
  readonly name: string;
  /** Dollars for a thousand tokens. */
  readonly price: number;
  /** By task: its chance of success before the change, and after it. */
  readonly chances: readonly (readonly [number, number])[];
}

export interface Fleet {
  readonly models: readonly SimulatedModel[];
  readonly jobs: number;
  /** The percentage of calls that fail for a cause outside the model. */
  readonly outages: number;
  /** The percentage of outcomes that only the model reports. It then claims half of its failures as successes. */
  readonly selfReported: number;
}

const LEARN_EVERY = 50;
const SECONDS_A_JOB = 300;

const between = (dice: Dice, least: number, most: number): number => least + (dice.below(1001) / 1000) * (most - least);

/** Prices lie within a factor of `spread`. Chances are drawn anew midway, until every task has another best model. */
export function drawFleet(
  dice: Dice,
  shape: Omit<Fleet, "models"> & { models: number; tasks: number; spread: number },
): Fleet {
  const prices = Array.from(
    { length: shape.models },
    (_, index) => 0.001 * shape.spread ** (index / (shape.models - 1)),
  );
  const bestOf = (chances: readonly number[]): number => {
    const worths = chances.map((chance, index) => chance / (prices[index] as number));
    return worths.indexOf(Math.max(...worths));
  };
  const drawTask = (): [number[], number[]] => {
    const draw = (): number[] => prices.map(() => between(dice, 0.05, 0.95));
    const [before, after] = [draw(), draw()];
    return bestOf(before) === bestOf(after) ? drawTask() : [before, after];
  };
  const tasks = Array.from({ length: shape.tasks }, drawTask);
  const models = prices.map((price, index) => ({
    name: `model-${index}`,
    price: Number(price.toPrecision(3)),
    chances: tasks.map(([before, after]) => [before[index] as number, after[index] as number] as const),
  }));
  return { ...shape, models };
}

/** The expected dollars for a job of a thousand tokens, given the best of `choices` for each task and half. */
function expectedCost({ models, outages }: Fleet, choices: readonly SimulatedModel[]): number {
  const halves = (models[0] as SimulatedModel).chances.flatMap((_, task) =>
    [0, 1].map((half) => Math.min(...choices.map(({ price, chances }) => price / (chances[task]?.[half] as number)))),
  );
  return halves.reduce((sum, cost) => sum + cost / halves.length, 0) / (1 - outages / 100);
}

/** What the best single model would cost, chosen in hindsight, and what knowing the best one at all times would. */
export function yardsticks(fleet: Fleet): { readonly bestFixed: number; readonly oracle: number } {
  const bestFixed = Math.min(...fleet.models.map((model) => expectedCost(fleet, [model])));
  return { bestFixed, oracle: expectedCost(fleet, fleet.models) };
}

function reported(dice: Dice, fleet: Fleet, isOutage: boolean, success: boolean): TaskOutcome {
  if (isOutage) return { success, source: "observed", infrastructure: true };
  if (dice.chance(fleet.selfReported / 100)) return { success: success || dice.chance(0.5), source: "self-reported" };
  return { success, source: dice.chance(0.5) ? "corroborated" : "observed" };
}

/** The dollars for each success, through real sessions that start knowing nothing. */
export async function routedCost(fleet: Fleet, dice: Dice): Promise<number> {
  const pricing = fleet.models.map(({ name, price }) => [name, { input_per_1k: price, output_per_1k: price }]);
  const policy = compile(
    JSON.stringify({
      version: "2.0",
      actions: { complete: { action_class: "read_only" } },
      economic: { model_pricing: Object.fromEntries(pricing) },
      observability: { record: "calls" },
    }),
  );
  let now = Date.UTC(2030, 0, 1);
  const runtime = createRuntime({ policy, engine: referenceEngine(policy), clock: () => now });
  let spent = 0;
  for (let job = 0; job < fleet.jobs; job++) {
    now += 1000 * SECONDS_A_JOB;
    if (job % LEARN_EVERY === 0) runtime.useWeights(await learnWeights(runtime.history));
    const session = await runtime.open({ id: `job-${job}-${dice.below(1e9)}` });
    const task = job % (fleet.models[0] as SimulatedModel).chances.length;
    const wanted = { tool: "complete", task: `task-${task}`, usage: { inputTokens: 800, maxOutputTokens: 500 } };
    for (let success = false; !success; ) {
      const [route] = await session.route(wanted);
      const model = fleet.models.find(({ name }) => name === route?.model) as SimulatedModel;
      const { id } = await session.check(route?.call ?? wanted);
      const isOutage = dice.chance(fleet.outages / 100);
      success = !isOutage && dice.below(1e6) < 1e6 * (model.chances[task]?.[Number(job >= fleet.jobs / 2)] as number);
      await session.record(id, { spent: { inputTokens: 800, outputTokens: 200 } });
      await session.outcome(id, reported(dice, fleet, isOutage, success));
    }
    spent += Number((await session.status()).spent);
  }
  await runtime.close();
  return spent / fleet.jobs;
}
