import type { Action } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Hint, ToolCall } from "../call.js";
import { addNote } from "../history/append.js";
import type { Ledger, PreparedCall } from "../ledger/ledger.js";
import { type LoggedOutcome, type ModelUse, OUTCOME, type TaskOutcome } from "../routing/outcome.js";
import { explore, type ModelCandidate, type Route, rank } from "../routing/rank.js";
import { NO_WEIGHTS, standingsAt, type Weights } from "../routing/weights.js";
import { readCall, stepsTaken } from "./calls.js";
import { digestOf, fingerprint } from "./fingerprint.js";
import { SessionPreview } from "./profile.js";
import type { SessionTransaction } from "./services.js";

export interface RouteOptions {
  /** Models to make the call with, or whole calls. By default, the models that have a price or a weight for the task. */
  readonly candidates?: readonly (string | ToolCall)[];
}

const MAX_CANDIDATES = 1000;

const textAt = (holder: unknown, name: string): string | undefined => {
  const value = member(holder, name);
  return typeof value === "string" ? value : undefined;
};

/** Undefined for a call that goes to no model. */
export function modelUse(given: ToolCall, { call, reservation }: PreparedCall, ledger: Ledger): ModelUse | undefined {
  const model = given.usage?.model ?? textAt(given.args, "model") ?? call?.action.cost.model;
  if (!call || typeof model !== "string") return undefined;
  const task = given.task ?? textAt(member(call.scope.request, "context"), "task_type") ?? call.action.name;
  return ledger.policy.economics && reservation.cost !== null
    ? { task, model, estimate: reservation.cost }
    : { task, model };
}

/** A quota reads the argument and a budget the usage, so the model goes wherever the call has a place for one. */
function withModel(call: ToolCall, model: string, action: Action | undefined): ToolCall {
  const isArgument = member(call.args, "model") != null || action?.params.some(({ name }) => name === "model");
  const isUsage = !isArgument || call.usage || action?.cost.model;
  return {
    ...call,
    ...(isArgument && { args: { ...call.args, model } }),
    ...(isUsage && { usage: { ...call.usage, model } }),
  };
}

function allowedAmong(within: SessionTransaction, call: ToolCall, given: RouteOptions["candidates"]): ModelCandidate[] {
  const { live, weights = NO_WEIGHTS } = within.ledgers;
  const outlook = new SessionPreview(within, call.context);
  const action = live.findAction(call);
  const usual = (): string[] => {
    const task = call.task ?? textAt(outlook.context, "task_type") ?? action?.name ?? "";
    const priced = live.policy.economics?.models.map(({ name }) => name) ?? [];
    return [...new Set([...priced, ...Object.keys(standingsAt(weights, task))])];
  };
  return (given ?? usual()).flatMap((each) => {
    const variant = typeof each === "string" ? withModel(call, each, action) : { task: call.task, ...each };
    const prepared = outlook.ifAllowed(variant);
    const use = prepared && modelUse(variant, prepared, live);
    if (prepared && !use) throw new RangeError("A candidate names its model, in usage.model or args.model.");
    return use ? { ...use, call: variant } : [];
  });
}

export function routesFor(within: SessionTransaction, call: ToolCall, { candidates }: RouteOptions): Route[] {
  const { transaction, ledgers, stored } = within;
  if (candidates != null && !(Array.isArray(candidates) && candidates.length <= MAX_CANDIDATES))
    throw new RangeError(`The candidates are a list of at most ${MAX_CANDIDATES} models or calls.`);
  for (const each of [call, ...(candidates ?? [])]) {
    const print = each !== call && typeof each === "string" ? each : fingerprint(each as ToolCall);
    if (typeof print !== "string") throw new RangeError(print.message);
  }
  const weights = ledgers.weights ?? NO_WEIGHTS;
  const ranked = rank(allowedAmong(within, call, candidates), weights);
  // A fleet makes many calls that are alike, and they must not all explore or all not.
  const identity = call.id ?? [stored.id, stepsTaken(transaction.space(stored.space))];
  return explore(ranked, weights.explore, digestOf([identity, call.task, fingerprint(call)]));
}

/** For a call that a budget or a rule, such as a quota, has stopped: the best model with which it would pass. */
export function bestThatFits(
  within: SessionTransaction,
  call: ToolCall,
  weights: Weights,
  prepared: PreparedCall,
  { verdict, reason }: Decision,
): Hint | undefined {
  const isSpent = reason === "BUDGET_EXCEEDED" || (reason === "RULE_MATCHED" && verdict === "deny");
  if (!isSpent || !modelUse(call, prepared, within.ledgers.live)) return undefined;
  const candidates = allowedAmong(within, call, undefined);
  const [best] = rank(candidates, weights);
  if (!best) return undefined;
  const { inputTokens = 0, maxOutputTokens = 0 } = prepared.reservation.usage;
  const cost = candidates.find(({ model }) => model === best.model)?.estimate ?? "0";
  const kind = verdict === "replan" ? "cheaper_model" : "other_model";
  return { kind, usage: { model: best.model, inputTokens, maxOutputTokens }, parts: 1, cost };
}

export function noteOutcome(within: SessionTransaction, call: string, outcome: Required<TaskOutcome>): void {
  const { transaction, stored, now } = within;
  const { use, decision } = readCall(stored.enter(transaction, now), stored.callPrefix + call)?.admitted ?? {};
  if (!use) throw new RangeError(`This session has let no call ${JSON.stringify(call)} through to a model.`);
  const data: LoggedOutcome = { call, ...use, ...outcome };
  addNote(transaction, stored, now, { name: OUTCOME, action: decision?.action, data: { ...data } });
}
