import { ANSWERS } from "../../analysis/requests.js";
import type { Subject } from "../../analysis/subject.js";
import type { FactQuery } from "../../ir/action.js";
import { and, field, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { RecordType } from "../../ir/records.js";
import { mayGainByAbsence, queriesOf } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import type { WrittenEpisode } from "./findings.js";
import { sceneFor } from "./history.js";
import { eitherWay, type Lesson, moved, type Remark } from "./learning.js";
import { MAX_TRIED } from "./steps.js";

// Edits to which records a session holds. No single request shows them.

type Edit = Remark & { readonly action?: string };

/** A record is looser if a session holds it in more cases. */
function editsOf([old, young]: readonly [Subject, Subject], before: RecordType, after: RecordType): Edit[] {
  const what = `the record ${quote(after.name)}`;
  const edits: Edit[] = [];
  for (const [key, isLooser, verb] of [
    ["from", true, "read from"],
    ["changedBy", false, "changed by"],
  ] as const) {
    for (const action of new Set([...before[key], ...after[key]].map((each) => each.action))) {
      const [was, is] = [before, after].map((type) => type[key].filter((each) => each.action === action));
      const relation = `${verb} ${quote(action)}`;
      if (!was?.length) edits.push({ ...moved(isLooser, `${what} is now ${relation}`), action });
      else if (!is?.length) edits.push({ ...moved(!isLooser, `${what} is no longer ${relation}`), action });
      else if (old.fingerprint(was) !== young.fingerprint(is))
        edits.push(...eitherWay(`${what} is ${relation} under another key`));
    }
  }
  const [wasKept, isKept] = [before.maxAgeSeconds ?? Infinity, after.maxAgeSeconds ?? Infinity];
  if (wasKept !== isKept)
    edits.push(moved(isKept > wasKept, `${what} is kept for a ${isKept > wasKept ? "longer" : "shorter"} time`));
  if (before.keep !== after.keep)
    edits.push(moved(true, `${what} now keeps the ${after.keep} result, not the ${before.keep}`));
  if (before.each.join() !== after.each.join())
    edits.push(moved(true, `${what} is read from another part of a result`));
  if (old.fingerprint(before.fits) !== young.fingerprint(after.fits))
    edits.push(...eitherWay(`other results fit ${what}`));
  return edits;
}

export async function recordLessons(comparison: Comparison): Promise<Lesson[]> {
  const { subjects, pairs } = comparison;
  const lessons: Lesson[] = [];
  for (const after of subjects[1].policy.records ?? []) {
    const before = subjects[0].policy.records?.find(({ name }) => name === after.name);
    const reader = pairs.find(({ region }) => queriesOf(comparison.served(region)[1], "record", after.name).length > 0);
    if (!before || !reader) continue;
    for (const { action, ...note } of editsOf(subjects, before, after)) {
      const pair = pairs.find(({ actions }) => actions[1].name === action) ?? reader;
      lessons.push({ ...note, pair, record: after.name });
      if (
        note.direction === "narrowed" &&
        note.otherwise === "stands" &&
        (await mayGainByAbsence(comparison, after.name))
      )
        lessons.push({
          pair,
          record: after.name,
          direction: "widened",
          why: `${note.why}, which a rule may let pass`,
          otherwise: "undecided",
        });
    }
  }
  return lessons;
}

/** The record is read, by the lesson's action if that can be. Then time passes or that action runs, and a call needs it. */
export async function* recordEpisodes(
  comparison: Comparison,
  { pair, record = "", sample }: Lesson,
): AsyncGenerator<WrittenEpisode> {
  const ages = comparison.subjects.flatMap(
    ({ policy }) => policy.records?.find(({ name }) => name === record)?.maxAgeSeconds ?? [],
  );
  const reads = ({ region }: Pair): FactQuery[] => queriesOf(comparison.served(region)[1], "record", record);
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
