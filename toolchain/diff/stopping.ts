import { and, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { Comparison, Pair } from "./comparison.js";
import { both, DIRECTIONS, inOrder, type WrittenEpisode } from "./findings.js";
import { sceneFor } from "./history.js";
import type { Lesson, Remark } from "./lessons.js";
import { findStep } from "./steps.js";

// Edits to `stops_session`. They change no decision on the call itself, but every one after it.

export async function* stoppingRemarks(comparison: Comparison, pair: Pair): AsyncGenerator<Remark> {
  const { subjects, solver } = comparison;
  if (pair.actions.every(({ stops }) => !stops)) return;
  const stopping = both(pair.actions, ({ stops = [] }, side) =>
    or(...stops.map(({ when }) => subjects[side].intern(when))),
  );
  for (const direction of DIRECTIONS) {
    const [strict, loose] = inOrder(direction, stopping);
    const when = and(comparison.isCallOfAction(pair), strict, not(loose));
    const { status } = await solver.find(when);
    const why = `a call of ${quote(pair.actions[1].name)} ${direction === "widened" ? "no longer" : "now"} stops the session`;
    if (status !== "none") yield { direction, why, when, otherwise: status === "found" ? "stands" : "undecided" };
  }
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
