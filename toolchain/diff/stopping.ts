import { and, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { Comparison } from "./comparison.js";
import { DIRECTIONS, type WrittenEpisode } from "./findings.js";
import { sceneFor } from "./history.js";
import type { Lesson } from "./learning.js";
import { findStep } from "./steps.js";

// Edits to `stops_session`. They change no decision on the call itself, but every one after it.

export async function stoppingLessons(comparison: Comparison): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  for (const pair of comparison.pairs.filter(({ actions }) => actions.some(({ stops }) => stops))) {
    const [old, young] = comparison.subjects.map((subject, side) =>
      or(...(pair.actions[side]?.stops ?? []).map(({ when }) => subject.intern(when))),
    ) as [Expression, Expression];
    for (const direction of DIRECTIONS) {
      const isLooser = direction === "widened";
      const differs = isLooser ? and(old, not(young)) : and(young, not(old));
      const when = and(comparison.isCallOfAction(pair), differs);
      const { status } = await comparison.solver.find(when);
      const why = `a call of ${quote(pair.actions[1].name)} ${isLooser ? "no longer" : "now"} stops the session`;
      if (status !== "none")
        lessons.push({ pair, direction, why, when, otherwise: status === "found" ? "stands" : "undecided" });
    }
  }
  return lessons;
}

/** The call that stops one session only, and then any that both policies allow. */
export async function* stoppingEpisodes(
  comparison: Comparison,
  { pair, when }: Lesson,
): AsyncGenerator<WrittenEpisode> {
  const scene = await sceneFor(comparison, pair.region, when as Expression);
  const next = scene && (await findStep(comparison, comparison.pairs, scene.caller));
  if (next) yield scene.followedBy(scene.call, next);
}
