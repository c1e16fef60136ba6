import type { Action, Counter } from "../../ir/action.js";
import { FALSE } from "../../ir/construct.js";
import { LESS_VOUCHED, lostRecord } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { whereFigureMoves } from "./counting.js";
import { both } from "./findings.js";
import { conditionChanges, moved, type Remark } from "./lessons.js";

// Edits to `error_when`. An error teaches a session nothing, and a refusal also undoes what its call began.

async function* effectsOf(comparison: Comparison, action: Action, isMore: boolean): AsyncGenerator<Remark> {
  const { name, output, updates } = action;
  const { records = [], counters } = comparison.subjects[1].policy;
  const why = `${isMore ? "more" : "fewer"} results count as errors`;
  const canRefuse = output.trust !== "untrusted";
  for (const { name: record, from, changedBy } of records) {
    const isOwn = (each: { action: string }): boolean => each.action === name;
    if (canRefuse && changedBy.some(isOwn)) yield { ...moved(isMore, why, lostRecord(record)), record };
    // A read that fails leaves the record as an earlier one gave it, which a rule may like better.
    if (from.some(isOwn)) yield { ...moved(!isMore, why, { ...lostRecord(record), way: "changes" }), record };
  }
  for (const { counter: id, on, effect } of updates) {
    const counter = counters.find((each) => each.id === id) as Counter;
    if (on === "succeeded" || (canRefuse && counter.refundFailed))
      yield* whereFigureMoves(comparison, counter, (effect === "add") !== isMore, why);
  }
  if (output.trust === "trusted" || output.vouches.length > 0) yield moved(!isMore, why, LESS_VOUCHED);
}

export async function* errorRemarks(comparison: Comparison, { actions }: Pair): AsyncGenerator<Remark> {
  const conditions = both(actions, ({ output }) => output.errorWhen ?? FALSE);
  for (const { isMore, request } of await conditionChanges(comparison, conditions)) {
    const sample = { output: String(request?.meta ?? "") };
    for await (const remark of effectsOf(comparison, actions[1], isMore))
      yield { ...remark, sample, otherwise: request ? remark.otherwise : "undecided" };
  }
}
