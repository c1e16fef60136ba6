import { queriesOf } from "../../analysis/sessions.js";
import type { Counter, CounterUpdate } from "../../ir/action.js";
import { and, equals, exists, FALSE, literal, not, or, TRUE } from "../../ir/construct.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { mayMove, movedFigure } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { both } from "./findings.js";
import { conditionChanges, eitherWay, moved, type Remark } from "./lessons.js";

// Edits to what a counter counts. One that has another id or key is another fact, which single requests show.

/** Whether the update counts the call: under `key`, if one is given. */
export function isCounted({ when, keys }: CounterUpdate, key?: Scalar): Expression {
  const isKey = keys && key !== undefined ? equals(keys.value, literal(key)) : TRUE;
  return and(
    when,
    (keys?.bindings ?? []).reduceRight((body, { list, variable }) => exists(list, variable, body), isKey),
  );
}

/** Whether one request can give both policies the same figure of the counter. */
function isReadByBoth(comparison: Comparison, id: string): boolean {
  return comparison.regions.some((region) => {
    const [old, young] = both(comparison.served(region), queriesOf);
    return old.some(
      (query) => "counter" in query && query.counter === id && young.some((other) => other.id === query.id),
    );
  });
}

/** The ways in which decisions may move where a figure of the counter rises, or falls. */
export async function* whereFigureMoves(
  comparison: Comparison,
  counter: Counter,
  rises: boolean,
  why: string,
): AsyncGenerator<Remark> {
  for (const remark of eitherWay(why))
    if (await mayMove(comparison, movedFigure(counter, rises), remark.direction)) yield remark;
}

async function compareRefunds(comparison: Comparison, { actions }: Pair, counter: Counter): Promise<Remark> {
  const refunds = counter.refundFailed === true;
  const why = `${counter.id} ${refunds ? "now" : "no longer"} gives back refused calls`;
  const { errorWhen = FALSE, trust } = actions[1].output;
  const [refusal] = await conditionChanges(comparison, [FALSE, trust === "untrusted" ? FALSE : errorWhen]);
  const shownBy = refusal ? { sample: { output: String(refusal.request?.meta ?? "") } } : { when: FALSE };
  return { ...moved(refunds, why, movedFigure(counter, true)), ...shownBy };
}

async function* compareUpdates(comparison: Comparison, pair: Pair, counter: Counter): AsyncGenerator<Remark> {
  const { id } = counter;
  const { subjects, solver } = comparison;
  const [old, young] = both(subjects, (subject, side) => {
    const updates = pair.actions[side].updates.filter(({ counter }) => counter === id);
    return {
      whole: subject.fingerprint(updates),
      manners: updates.map(({ when: _, ...manner }) => subject.fingerprint(manner)),
      onlyAdds: updates.every(({ effect }) => effect === "add"),
      counts: subject.intern(or(...updates.map((update) => isCounted(update)))),
    };
  });
  if (old.whole === young.whole || !isReadByBoth(comparison, id)) return;
  const calls = `calls of ${quote(pair.actions[1].name)}`;
  if (new Set([...old.manners, ...young.manners]).size > 1)
    return yield* eitherWay(`${id} counts ${calls} differently`);
  for (const countsMore of [true, false]) {
    const when = countsMore ? and(young.counts, not(old.counts)) : and(old.counts, not(young.counts));
    if ((await solver.find(and(when, comparison.passes(pair.region, "schema")))).status === "none") continue;
    const why = `${id} counts ${countsMore ? "more" : "fewer"} ${calls}`;
    const moves =
      old.onlyAdds && young.onlyAdds ? whereFigureMoves(comparison, counter, countsMore, why) : eitherWay(why);
    for await (const remark of moves) yield { ...remark, when };
  }
}

/** A lower figure is taken to be looser. */
export async function* countingRemarks(comparison: Comparison, pair: Pair): AsyncGenerator<Remark> {
  for (const id of new Set(pair.actions.flatMap(({ updates }) => updates.map(({ counter }) => counter)))) {
    const [before, after] = both(comparison.subjects, ({ policy }) => policy.counters.find((each) => each.id === id));
    if (!before || !after) continue;
    yield* compareUpdates(comparison, pair, after);
    const rescoped = `the scope of ${id} was ${before.scope} and is ${after.scope}`;
    if (before.scope !== after.scope) yield moved(after.scope === "session", rescoped, movedFigure(after, true));
    if (before.refundFailed !== after.refundFailed) yield compareRefunds(comparison, pair, after);
  }
}
