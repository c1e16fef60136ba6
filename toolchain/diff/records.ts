import { ANSWERS } from "../../analysis/requests.js";
import { queriesOf } from "../../analysis/sessions.js";
import type { Subject } from "../../analysis/subject.js";
import type { FactQuery } from "../../ir/action.js";
import { and, field, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { RecordType } from "../../ir/records.js";
import { lostRecord, type Shift } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { both, type WrittenEpisode } from "./findings.js";
import { sceneFor } from "./history.js";
import { eitherWay, type Lesson, moved, type Remark } from "./lessons.js";
import { MAX_TRIED } from "./steps.js";

// Edits to which records a session holds. No single request shows them.

type Edit = Remark & { readonly action?: string };

function readsOf(comparison: Comparison, { region }: Pair, record: string): FactQuery[] {
  return queriesOf(comparison.served(region)[1]).filter((query) => "record" in query && query.record === record);
}

/** A record is looser if a session holds it in more cases. */
function* editsOf([old, young]: readonly [Subject, Subject], before: RecordType, after: RecordType): Generator<Edit> {
  const what = `the record ${quote(after.name)}`;
  const lost = lostRecord(after.name);
  for (const [key, isLooser, verb] of [
    ["from", true, "read from"],
    ["changedBy", false, "changed by"],
  ] as const) {
    // Without one of its sources a record may stay as another gave it, which a rule may like better.
    const shift: Shift = key === "from" ? { ...lost, way: "changes" } : lost;
    for (const action of new Set([...before[key], ...after[key]].map((each) => each.action))) {
      const [was, is] = both([before, after], (type) => type[key].filter((each) => each.action === action));
      const relation = `${verb} ${quote(action)}`;
      if (was.length === 0) yield { ...moved(isLooser, `${what} is now ${relation}`, lost), action };
      else if (is.length === 0) yield { ...moved(!isLooser, `${what} is no longer ${relation}`, shift), action };
      else if (old.fingerprint(was) !== young.fingerprint(is))
        yield* eitherWay(`${what} is ${relation} under another key`);
    }
  }
  const [wasKept, isKept] = [before.maxAgeSeconds ?? Infinity, after.maxAgeSeconds ?? Infinity];
  if (wasKept !== isKept)
    yield moved(isKept > wasKept, `${what} is kept for a ${isKept > wasKept ? "longer" : "shorter"} time`, lost);
  if (before.keep !== after.keep)
    yield moved(true, `${what} now keeps the ${after.keep} result, not the ${before.keep}`);
  if (before.each.join() !== after.each.join()) yield moved(true, `${what} is read from another part of a result`);
  if (old.fingerprint(before.fits) !== young.fingerprint(after.fits)) yield* eitherWay(`other results fit ${what}`);
}

export function* recordLessons(comparison: Comparison): Generator<Lesson> {
  const { subjects, pairs } = comparison;
  for (const after of subjects[1].policy.records ?? []) {
    const before = subjects[0].policy.records?.find(({ name }) => name === after.name);
    const reader = pairs.find((pair) => readsOf(comparison, pair, after.name).length > 0);
    if (!before || !reader) continue;
    for (const { action, ...remark } of editsOf(subjects, before, after))
      yield { ...remark, pair: pairs.find(({ actions }) => actions[1].name === action) ?? reader, record: after.name };
  }
}

/** The record is read, by the lesson's action if that can be. Then time passes or that action runs, and a call needs it. */
export async function* recordEpisodes(
  comparison: Comparison,
  { pair, record = "", sample }: Lesson,
): AsyncGenerator<WrittenEpisode> {
  const ages = comparison.subjects.flatMap(
    ({ policy }) => policy.records?.find(({ name }) => name === record)?.maxAgeSeconds ?? [],
  );
  const reads = (reader: Pair): FactQuery[] => readsOf(comparison, reader, record);
  for (const reader of comparison.pairs.filter((each) => reads(each).length > 0).slice(0, MAX_TRIED)) {
    const isHeld = reads(reader).map(({ id }): Expression => ({ op: "filled", operands: [field(ANSWERS, id)] }));
    const goal = and(comparison.gets(reader.region, "allow", "ask"), or(...isHeld));
    const scene = await sceneFor(comparison, reader.region, goal, pair.actions[1].name);
    if (!scene) continue;
    const { call, caller, earlier, followedBy } = scene;
    yield followedBy(call);
    yield followedBy({ ...call, tool: pair.region.label, approved: true, output: sample?.output }, call);
    const at = call.at ?? Math.floor(Date.now() / 1000);
    for (const age of ages)
      yield { ...caller, steps: [...earlier.map((step) => ({ ...step, at })), { ...call, at: at + age + 1 }] };
  }
}
