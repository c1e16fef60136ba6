import { type Solver, type SolverOptions, withSolver } from "../../analysis/index.js";
import type { Action } from "../../ir/action.js";
import { groupBy } from "../../ir/maps.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { visitThrough } from "../../ir/traverse.js";
import type { CompiledManifest } from "../manifest.js";
import { mayMove } from "./answers.js";
import { describeChanges } from "./changes.js";
import { Comparison } from "./comparison.js";
import { countingRemarks } from "./counting.js";
import { compareDecisions } from "./decisions.js";
import { errorRemarks } from "./errors.js";
import type { Diff, WrittenEpisode } from "./findings.js";
import { learningLessons } from "./learning.js";
import { type Lesson, ofEachPair } from "./lessons.js";
import { addPinned } from "./pins.js";
import { teachingEpisodes } from "./probes.js";
import { recordEpisodes, recordLessons } from "./records.js";
import { rememberingEpisodes, rememberingRemarks } from "./remembering.js";
import { newSigners } from "./signers.js";
import { spendingEpisodes, spendingRemarks } from "./spending.js";
import { findStep } from "./steps.js";
import { stoppingEpisodes, stoppingRemarks } from "./stopping.js";

export type { Diff, Difference, Direction, Undecided, WrittenEpisode } from "./findings.js";

/** The edits in words, and what they do to decisions. */
export async function diff(before: CompiledManifest, after: CompiledManifest, options?: SolverOptions): Promise<Diff> {
  const changes = describeChanges(before.document, after.document);
  return { changes, ...(await comparePolicies(before.policy, after.policy, options)) };
}

/** What `after` lets through that `before` does not, and the reverse. Every finding was replayed on both. */
export function comparePolicies(
  before: Policy,
  after: Policy,
  options: SolverOptions = {},
): Promise<Omit<Diff, "changes">> {
  return withSolver(options, async (solver) => {
    const comparison = await compare(before, after, solver);
    const { findings } = comparison;
    findings.undecided.push(...newSigners(before, after));
    await addPinned(comparison, async (...pinned) => (await compare(...pinned, solver)).findings);
    const same = Object.values(findings).every((list) => list.length === 0);
    const logsSame = comparison.pairs.every(
      ({ actions }) => loggingOf(actions[0], before) === loggingOf(actions[1], after),
    );
    return { same, logsSame, ...findings };
  });
}

async function compare(before: Policy, after: Policy, solver: Solver): Promise<Comparison> {
  const comparison = await Comparison.of(before, after, solver);
  await compareDecisions(comparison);
  await reportLessons(comparison, learningLessons(comparison), teachingEpisodes);
  await reportLessons(comparison, ofEachPair(comparison, countingRemarks), teachingEpisodes);
  await reportLessons(comparison, ofEachPair(comparison, errorRemarks), teachingEpisodes);
  await reportLessons(comparison, recordLessons(comparison), recordEpisodes);
  await reportLessons(comparison, ofEachPair(comparison, rememberingRemarks), rememberingEpisodes);
  await reportLessons(comparison, ofEachPair(comparison, spendingRemarks), spendingEpisodes);
  await reportLessons(comparison, ofEachPair(comparison, stoppingRemarks), stoppingEpisodes);
  return comparison;
}

function loggingOf({ observability }: Action, policy: Policy): string {
  const { log, redact, retention = policy.observability.retention, conceal = [], concealOutput = [] } = observability;
  const [conditions, definitions] = [[...conceal, ...concealOutput], definitionsOf(policy)];
  // These may have changed under the same names.
  const used = Array.from(visitThrough(conditions, definitions), (name) => definitions.get(name));
  const kept = [log.toSorted(), redact.toSorted(), policy.observability.record, retention];
  return JSON.stringify([kept, conceal.length, conditions, used]);
}

const weightOf = ({ otherwise }: Lesson): number => ["dropped", "undecided", "stands"].indexOf(otherwise);

async function reportLessons(
  comparison: Comparison,
  found: AsyncIterable<Lesson> | Iterable<Lesson>,
  episodesFor: (comparison: Comparison, lesson: Lesson) => AsyncIterable<WrittenEpisode>,
): Promise<void> {
  const { findings, solver } = comparison;
  const lessons: Lesson[] = [];
  for await (const lesson of found) {
    lessons.push(lesson);
    for (const shift of (lesson.direction === "narrowed" && lesson.shifts) || [])
      if (await mayMove(comparison, shift, "widened"))
        lessons.push({ ...lesson, direction: "widened", otherwise: "undecided" });
  }
  async function* episodesOfAll(alike: readonly Lesson[]): AsyncGenerator<WrittenEpisode> {
    for (const lesson of alike.toSorted((a, b) => Number(!a.record) - Number(!b.record)))
      yield* (lesson.record ? recordEpisodes : episodesFor)(comparison, lesson);
  }
  for (const alike of groupBy(lessons, ({ direction, why }) => `${direction} ${why}`).values()) {
    const { direction, why, otherwise, pair } = alike.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
    const tool = pair.region.label;
    const shown = solver.hasTime && (await comparison.firstMove(direction, episodesOfAll(alike)));
    if (shown) findings[direction].push({ why, ...shown });
    else if (otherwise === "undecided")
      findings.undecided.push({ tool, direction, why: `${why}, and no episode settles it` });
    else if (otherwise === "stands") {
      const upTo = await comparison.play({ steps: [(await findStep(comparison, [pair], {})) ?? { tool }] });
      findings[direction].push({ why, ...upTo(0), structural: true });
    }
  }
}
