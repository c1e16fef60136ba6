import { givesVerdict, isStricter, withAnswersRenamed } from "../../analysis/guards.js";
import { ANSWERS } from "../../analysis/requests.js";
import { isFromSession, type Served } from "../../analysis/sessions.js";
import type { Subject } from "../../analysis/subject.js";
import type { FactQuery } from "../../ir/action.js";
import { and, field, has, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { RecordType } from "../../ir/records.js";
import type { Comparison, Pair } from "./comparison.js";
import type { WrittenEpisode } from "./findings.js";
import { stepsBefore } from "./history.js";
import { eitherWay, type Lesson, moved, type Remark } from "./learning.js";
import { findRequest, MAX_TRIED, stepOf } from "./steps.js";

// Edits to which records a session holds. No single request shows them.

type Edit = Remark & { readonly action?: string };

function readsOf({ subject, tool }: Served, record: string): FactQuery[] {
  return subject
    .actionsOf(tool)
    .flatMap(({ facts }) => facts.filter((query) => "record" in query && query.record === record));
}

/** False only if no call is proved to fare better for lack of the record. */
export async function mayGainByAbsence(
  { subjects: [, subject], solver }: Comparison,
  record: string,
): Promise<boolean> {
  for (const tool of subject.policy.tools) {
    const queries = readsOf({ subject, tool }, record);
    if (queries.length === 0) continue;
    if (queries.some(({ kind }) => kind !== "record")) return true;
    const gone = field(ANSWERS, "gone");
    const guards = subject.guardsOf(tool);
    const without = withAnswersRenamed(guards, queries, () => "gone");
    const goal = and(isFromSession([{ subject, tool }]), not(has(gone)), isStricter(guards, without));
    if ((await solver.find(goal)).status !== "none") return true;
  }
  return false;
}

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
    const reader = pairs.find(({ region }) => readsOf(comparison.served(region)[1], after.name).length > 0);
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
  const reads = ({ region }: Pair): FactQuery[] => readsOf(comparison.served(region)[1], record);
  for (const reader of comparison.pairs.filter((each) => reads(each).length > 0).slice(0, MAX_TRIED)) {
    const served = comparison.served(reader.region);
    const passes = served.map(({ subject, tool }) => givesVerdict(subject.guardsOf(tool), "allow", "ask"));
    const isHeld = or(
      ...reads(reader).map(({ id }) => ({ op: "filled", operands: [field(ANSWERS, id)] }) as Expression),
    );
    const request = await findRequest(
      comparison,
      and(reader.region.condition(), isFromSession(served), ...passes, isHeld),
    );
    if (!request) continue;
    const caller = { actor: request.actor, trust: request.trust };
    const earlier = await stepsBefore(comparison, reader.region, request, caller, pair.actions[1].name);
    const call = stepOf(request);
    yield { ...caller, steps: [...earlier, call] };
    yield {
      ...caller,
      steps: [...earlier, { ...call, tool: pair.region.label, approved: true, output: sample?.output }, call],
    };
    const at = call.at ?? Math.floor(Date.now() / 1000);
    for (const age of ages)
      yield { ...caller, steps: [...earlier.map((step) => ({ ...step, at })), { ...call, at: at + age + 1 }] };
  }
}
