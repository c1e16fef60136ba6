import { groupBy } from "../../ir/maps.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import type { History } from "../history/history.js";
import { type LoggedOutcome, OUTCOME, SOURCES } from "./outcome.js";
import { DEFAULT_EXPLORE, isShare, NO_WEIGHTS, type Standing, type Weights } from "./weights.js";

export interface LearnOptions {
  /** Milliseconds since 1970. By default, all that history has. */
  readonly since?: number;
  readonly manifest?: string;
  /** An outcome counts half after this long. A week by default. */
  readonly halfLifeSeconds?: number;
  /** And half again after this many later ones of its task, so that a busy fleet notices a change sooner. */
  readonly halfLifeOutcomes?: number;
  readonly explore?: number;
}

const HALF_LIFE_SECONDS = 7 * 24 * 3600;
export const HALF_LIFE_OUTCOMES = 150;

type Dated = LoggedOutcome & { readonly time: number };

const rounded = (value: number): number => Number(value.toPrecision(4));

/** Newest first. A call has one: the latest of those from its best source. */
async function outcomesIn(history: History, { since, manifest }: LearnOptions): Promise<Dated[]> {
  const byCall = new Map<string, Dated>();
  for await (const event of history.events({ kind: "note", name: OUTCOME, since, manifest })) {
    const outcome = (event.kind === "note" && event.data) as LoggedOutcome | undefined;
    if (typeof outcome?.model !== "string" || !Object.hasOwn(SOURCES, outcome.source)) continue;
    const key = JSON.stringify([event.session, outcome.call]);
    const known = byCall.get(key);
    if (known && SOURCES[known.source] > SOURCES[outcome.source]) continue;
    byCall.set(key, { ...outcome, time: known?.time ?? Date.parse(event.time) });
  }
  return [...byCall.values()].filter(({ infrastructure }) => !infrastructure).reverse();
}

function groupedBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): [string, Item[]][] {
  return [...groupBy(items, keyOf)].sort(([left], [right]) => (left < right ? -1 : 1));
}

/** Of the values that are known. Undefined where they weigh nothing. */
function meanOf(weighted: readonly (readonly [value: unknown, weight: number])[]): number | undefined {
  let [sum, total] = [0, 0];
  for (const [value, weight] of weighted.filter(([value]) => value !== undefined)) {
    sum += Number(value) * weight;
    total += weight;
  }
  return total > 0 ? rounded(sum / total) : undefined;
}

/** Who reports an outcome has no bearing on what the call cost. */
function standingOf(outcomes: readonly (Dated & { readonly decay: number })[]): Standing {
  const reports = outcomes.map(({ success, decay, source }) => [success, decay * SOURCES[source]] as const);
  const cost = meanOf(outcomes.map(({ cost, estimate, decay }) => [cost ?? estimate, decay]));
  const estimate = meanOf(outcomes.map(({ estimate, decay }) => [estimate, decay]));
  return {
    success: meanOf(reports) ?? 0,
    evidence: rounded(reports.reduce((sum, [, weight]) => sum + weight, 0)),
    outcomes: outcomes.length,
    ...(cost !== undefined && { cost }),
    ...(estimate !== undefined && { estimate }),
  };
}

/** Ages count from the newest outcome, so the same history always gives the same weights. */
export async function learnWeights(history: History, options: LearnOptions = {}): Promise<Weights> {
  const known = { since: true, manifest: true, halfLifeSeconds: true, halfLifeOutcomes: true, explore: true } as const;
  refuseUnknownOptions("learnWeights", options, known);
  const {
    halfLifeSeconds = HALF_LIFE_SECONDS,
    halfLifeOutcomes = HALF_LIFE_OUTCOMES,
    explore = DEFAULT_EXPLORE,
  } = options;
  if (!(halfLifeSeconds > 0 && halfLifeOutcomes > 0)) throw new RangeError("A half-life must be above zero.");
  if (!isShare(explore)) throw new RangeError("The share to explore must be from 0 to 1.");
  const all = await outcomesIn(history, options);
  const newest = all[0]?.time ?? 0;
  const tasks = groupedBy(all, ({ task }) => task).map(([task, outcomes]) => {
    const decayed = outcomes.map((outcome, later) => {
      const halvings = (newest - outcome.time) / 1000 / halfLifeSeconds + later / halfLifeOutcomes;
      return { ...outcome, decay: 0.5 ** halvings };
    });
    const models = groupedBy(decayed, ({ model }) => model).map(([model, own]) => [model, standingOf(own)]);
    return [task, Object.fromEntries(models)];
  });
  return { ...NO_WEIGHTS, explore, tasks: Object.fromEntries(tasks) };
}
