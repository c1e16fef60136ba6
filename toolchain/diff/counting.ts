import { decidedBy } from "../../analysis/guards.js";
import type { Counter, CounterUpdate } from "../../ir/action.js";
import { and, equals, exists, FALSE, literal, not, or, TRUE } from "../../ir/construct.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { mayMoveByRising, queriesOf } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { DIRECTIONS, type Direction } from "./findings.js";
import { conditionChanges, eitherWay, type Lesson, moved, type Remark } from "./learning.js";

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
    const [old, young] = comparison.served(region).map((served) => queriesOf(served, "counter", id));
    return old?.some((query) => young?.some((other) => other.id === query.id));
  });
}

/** The ways in which decisions may move where a figure of the counter rises, or falls. */
export async function whereFigureMoves(
  comparison: Comparison,
  { id, measure }: Counter,
  rises: boolean,
  why: string,
): Promise<Remark[]> {
  const notes: Remark[] = [];
  for (const note of eitherWay(why)) {
    const byRising = DIRECTIONS.find((each) => (each === note.direction) === rises) as Direction;
    if (measure === "last" || (await mayMoveByRising(comparison, id, byRising))) notes.push(note);
  }
  return notes;
}

/** A lower figure is taken to be looser. But a rule may also ask for a high one. */
async function lowered(comparison: Comparison, counter: Counter, falls: boolean, why: string): Promise<Remark[]> {
  const mayWiden = !falls && (await mayMoveByRising(comparison, counter.id, "widened"));
  return [moved(falls, why), ...(mayWiden ? [{ ...moved(true, why), otherwise: "undecided" as const }] : [])];
}

async function compareRefunds(comparison: Comparison, { actions }: Pair, counter: Counter): Promise<Remark[]> {
  const refunds = counter.refundFailed === true;
  const why = `${counter.id} ${refunds ? "now" : "no longer"} gives back refused calls`;
  const { errorWhen = FALSE, trust } = actions[1].output;
  const [refusal] = await conditionChanges(comparison, [FALSE, trust === "untrusted" ? FALSE : errorWhen]);
  const shownBy = refusal ? { sample: { output: String(refusal.request?.meta ?? "") } } : { when: FALSE };
  return (await lowered(comparison, counter, refunds, why)).map((note) => ({ ...note, ...shownBy }));
}

async function compareUpdates(comparison: Comparison, pair: Pair, counter: Counter): Promise<Remark[]> {
  const { id } = counter;
  const { subjects, solver } = comparison;
  const sides = subjects.map((subject, side) => {
    const updates = pair.actions[side]?.updates.filter(({ counter }) => counter === id) ?? [];
    return {
      whole: subject.fingerprint(updates),
      manners: updates.map(({ when: _, ...manner }) => subject.fingerprint(manner)),
      onlyAdds: updates.every(({ effect }) => effect === "add"),
      counts: subject.intern(or(...updates.map((update) => isCounted(update)))),
    };
  });
  const [old, young] = sides as [(typeof sides)[0], (typeof sides)[0]];
  if (old.whole === young.whole || !isReadByBoth(comparison, id)) return [];
  const calls = `calls of ${quote(pair.actions[1].name)}`;
  if (new Set(sides.flatMap(({ manners }) => manners)).size > 1) return eitherWay(`${id} counts ${calls} differently`);
  const notes: Remark[] = [];
  for (const countsMore of [true, false]) {
    const when = countsMore ? and(young.counts, not(old.counts)) : and(old.counts, not(young.counts));
    const isValid = comparison
      .served(pair.region)
      .map(({ subject, tool }) => not(decidedBy(subject.guardsOf(tool), ({ gate }) => gate === "schema")));
    if ((await solver.find(and(when, ...isValid))).status === "none") continue;
    const why = `${id} counts ${countsMore ? "more" : "fewer"} ${calls}`;
    const isOrdered = old.onlyAdds && young.onlyAdds;
    const moves = isOrdered ? await whereFigureMoves(comparison, counter, countsMore, why) : eitherWay(why);
    notes.push(...moves.map((note) => ({ ...note, when })));
  }
  return notes;
}

export async function countingLessons(comparison: Comparison): Promise<Lesson[]> {
  const [old, young] = comparison.subjects.map(({ policy }) => new Map(policy.counters.map((each) => [each.id, each])));
  const lessons: Lesson[] = [];
  for (const pair of comparison.pairs) {
    for (const id of new Set(pair.actions.flatMap(({ updates }) => updates.map(({ counter }) => counter)))) {
      const [before, after] = [old?.get(id), young?.get(id)];
      if (!before || !after) continue;
      const notes = await compareUpdates(comparison, pair, after);
      const rescoped = `the scope of ${id} was ${before.scope} and is ${after.scope}`;
      if (before.scope !== after.scope)
        notes.push(...(await lowered(comparison, after, after.scope === "session", rescoped)));
      if (before.refundFailed !== after.refundFailed) notes.push(...(await compareRefunds(comparison, pair, after)));
      lessons.push(...notes.map((note) => ({ ...note, pair })));
    }
  }
  return lessons;
}
