import type { Action, Counter } from "../../ir/action.js";
import { FALSE } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { mayGainByAbsence } from "./answers.js";
import type { Comparison } from "./comparison.js";
import { whereFigureMoves } from "./counting.js";
import { conditionChanges, type Lesson, moved, type Remark } from "./learning.js";

// Edits to `error_when`. An error teaches a session nothing, and a refusal also undoes what its call began.

async function effectsOf(
  comparison: Comparison,
  { name, output, updates }: Action,
  isMore: boolean,
): Promise<Remark[]> {
  const { records = [], counters } = comparison.subjects[1].policy;
  const why = `${isMore ? "more" : "fewer"} results count as errors`;
  const canRefuse = output.trust !== "untrusted";
  const mayWiden: Remark = { direction: "widened", why, otherwise: "undecided" };
  const remarks: Remark[] = [];
  for (const { name: record, from, changedBy } of records) {
    const isOwn = ({ action }: { action: string }): boolean => action === name;
    if (canRefuse && changedBy.some(isOwn)) {
      remarks.push({ ...moved(isMore, why), record });
      if (!isMore && (await mayGainByAbsence(comparison, record))) remarks.push({ ...mayWiden, record });
    }
    // A read that fails leaves the record as an earlier one gave it, which a rule may like better.
    if (from.some(isOwn))
      remarks.push({ ...moved(!isMore, why), record }, ...(isMore ? [{ ...mayWiden, record }] : []));
  }
  for (const { counter: id, on, effect } of updates) {
    const counter = counters.find((each) => each.id === id) as Counter;
    if (on === "succeeded" || (canRefuse && counter.refundFailed))
      remarks.push(...(await whereFigureMoves(comparison, counter, (effect === "add") !== isMore, why)));
  }
  if (output.trust === "trusted" || output.vouches.length > 0) remarks.push(moved(!isMore, why));
  return remarks;
}

export async function errorLessons(comparison: Comparison): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  for (const pair of comparison.pairs) {
    const conditions = pair.actions.map(({ output }) => output.errorWhen ?? FALSE) as [Expression, Expression];
    for (const { isMore, request } of await conditionChanges(comparison, conditions)) {
      for (const remark of await effectsOf(comparison, pair.actions[1], isMore)) {
        const otherwise = request ? remark.otherwise : "undecided";
        lessons.push({ ...remark, pair, otherwise, sample: { output: String(request?.meta ?? "") } });
      }
    }
  }
  return lessons;
}
