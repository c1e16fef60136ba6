import { type Solver, type SolverOptions, withSolver } from "../../analysis/index.js";
import type { Action } from "../../ir/action.js";
import { groupBy } from "../../ir/maps.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { visit } from "../../ir/traverse.js";
import type { CompiledManifest } from "../manifest.js";
import { describeChanges } from "./changes.js";
import { Comparison } from "./comparison.js";
import { countingLessons } from "./counting.js";
import { compareDecisions } from "./decisions.js";
import { errorLessons } from "./errors.js";
import type { Diff, WrittenEpisode } from "./findings.js";
import { type Lesson, lessonsOf } from "./learning.js";
import { addPinned } from "./pins.js";
import { teachingEpisodes } from "./probes.js";
import { recordEpisodes, recordLessons } from "./records.js";
import { rememberingEpisodes, rememberingLessons } from "./remembering.js";
import { newSigners } from "./signers.js";
import { spendingEpisodes, spendingLessons } from "./spending.js";
import { findStep } from "./steps.js";
import { stoppingEpisodes, stoppingLessons } from "./stopping.js";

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
  await reportLessons(comparison, await lessonsOf(comparison), teachingEpisodes);
  await reportLessons(comparison, await countingLessons(comparison), teachingEpisodes);
  await reportLessons(comparison, await errorLessons(comparison), (_, lesson) =>
    (lesson.record ? recordEpisodes : teachingEpisodes)(comparison, lesson),
  );
  await reportLessons(comparison, await recordLessons(comparison), recordEpisodes);
  await reportLessons(comparison, rememberingLessons(comparison), rememberingEpisodes);
  await reportLessons(comparison, spendingLessons(comparison), spendingEpisodes);
  await reportLessons(comparison, await stoppingLessons(comparison), stoppingEpisodes);
  return comparison;
}

function loggingOf({ observability }: Action, policy: Policy): string {
  const { log, redact, retention = policy.observability.retention, conceal = [], concealOutput = [] } = observability;
  // With the definitions that they use, which may have changed under the same names.
  const [conditions, definitions] = [new Set([...conceal, ...concealOutput]), definitionsOf(policy)];
  for (const condition of conditions) {
    visit(condition, (node) => {
      const value = "name" in node && definitions.get(node.name);
      if (value) conditions.add(value);
    });
  }
  const kept = [log.toSorted(), redact.toSorted(), policy.observability.record, retention];
  return JSON.stringify([kept, conceal.length, [...conditions]]);
}

const weightOf = ({ otherwise }: Lesson): number => ["dropped", "undecided", "stands"].indexOf(otherwise);

async function reportLessons(
  comparison: Comparison,
  lessons: readonly Lesson[],
  episodesFor: (comparison: Comparison, lesson: Lesson) => AsyncIterable<WrittenEpisode>,
): Promise<void> {
  const { findings, solver } = comparison;
  async function* episodesOfAll(alike: readonly Lesson[]): AsyncGenerator<WrittenEpisode> {
    for (const lesson of alike.toSorted((a, b) => Number(!a.record) - Number(!b.record)))
      yield* episodesFor(comparison, lesson);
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
