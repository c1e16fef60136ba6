import type { Money } from "../../ir/action.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import { type ActionFinder, actionFinder } from "../../ir/routing.js";
import { reservationFor, withSettlement } from "../../runtime/ledger/spending.js";
import { CLEAN } from "../../runtime/ledger/tally.js";
import { type Episode, isEpisode, Malformed, spentFrom, toEpisode } from "../inputs/episode.js";
import { isAuditRecord, type ReadOptions, readValues } from "../inputs/index.js";
import { orBadLine } from "../inputs/json-lines.js";

/** What one call really cost. */
export interface CostObservation {
  readonly action: string;
  readonly model: string | null;
  readonly cost: Money | number;
  readonly inputTokens?: number;
  /** What the calls of one session share, if the record says. */
  readonly session?: string;
}

function observation(action: unknown, model: unknown, spent: Dict, session: unknown): CostObservation {
  if (typeof action !== "string" || action === "") throw new Malformed("the action's name must be text");
  if (model != null && typeof model !== "string") throw new Malformed("the model's name must be text");
  const { cost, inputTokens } = spentFrom({
    cost: spent.cost,
    inputTokens: spent.inputTokens,
    outputTokens: spent.outputTokens,
  });
  if (cost === undefined) throw new Malformed("the cost must be a number, 0 or more");
  return {
    action,
    model: model || null,
    cost,
    inputTokens,
    session: session ? String(session) : undefined,
  };
}

function* spentIn(
  { steps }: Episode,
  session: string,
  policy?: Policy,
  find?: ActionFinder,
): Generator<CostObservation> {
  for (const { tool, args, usage, spent } of steps) {
    if (!spent) continue;
    const action = find?.({ tool, args }) ?? policy?.actions.find(({ name }) => name === tool);
    let { cost } = spent;
    if (cost == null && action && policy?.economics) {
      const reservation = reservationFor(policy.economics, action, usage);
      if (reservation.cost !== null) cost = withSettlement(policy.economics, CLEAN, reservation, spent).cost;
    }
    const counted = { cost, inputTokens: spent.inputTokens ?? usage?.inputTokens };
    if (cost != null) yield observation(action?.name ?? tool, usage?.model ?? action?.cost.model, counted, session);
  }
}

export const isCostRecord = (value: unknown): value is Dict =>
  isDict(value) && ("actual_cost" in value || "action_name" in value);

/**
 * Gives the function that finds the actual costs in one of upstream's cost records, an audit record or an episode. With
 * a policy, a step counts under its action and its default model, and one that states only tokens is priced as a session
 * would price it.
 */
export function costFinder(policy?: Policy): (value: unknown, line: number) => CostObservation[] {
  const find = policy && actionFinder(policy);
  let episodes = 0;
  return (value, line) => {
    if (isAuditRecord(value)) {
      return value.event === "cost" ? [observation(value.action, value.model, value, value.session)] : [];
    }
    if (isCostRecord(value)) {
      const spent = { cost: value.actual_cost, inputTokens: value.input_tokens };
      return [observation(value.action_name, value.model_name, spent, value.workflow_id)];
    }
    if (!isEpisode(value))
      throw new Malformed('expected an episode, a trace, an audit record, or "action_name" and "actual_cost"');
    return [...spentIn(toEpisode(value, line), `\0${episodes++}`, policy, find)];
  };
}

/** Streams the files through `take`. A value that it finds malformed is a bad line. */
export async function forEachValue(
  files: readonly string[],
  options: ReadOptions,
  take: (value: unknown, line: number, file: string) => void,
): Promise<void> {
  for (const file of files) {
    for await (const { value, line } of readValues(file, options))
      orBadLine(file, line, options, () => take(value, line, file));
  }
}
