import { isFromSession } from "../../analysis/sessions.js";
import { and, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { Comparison } from "./comparison.js";
import { DIRECTIONS, type WrittenEpisode } from "./findings.js";
import { stepsBefore } from "./history.js";
import type { Lesson } from "./learning.js";
import { findRequest, findStep, stepOf } from "./steps.js";

// Edits to `stops_session`. They change no decision on the call itself, but every one after it.

export async function stoppingLessons(comparison: Comparison): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  for (const pair of comparison.pairs.filter(({ actions }) => actions.some(({ stops }) => stops))) {
    const served = comparison.served(pair.region);
    const [old, young] = served.map(({ subject }, side) =>
      or(...(pair.actions[side]?.stops ?? []).map(({ when }) => subject.intern(when))),
    ) as [Expression, Expression];
    const isCall = served.map(({ subject, tool }, side) =>
      and(subject.passesEntry, subject.routesTo(tool, pair.actions[side]?.name ?? null)),
    );
    for (const direction of DIRECTIONS) {
      const isLooser = direction === "widened";
      const differs = isLooser ? and(old, not(young)) : and(young, not(old));
      const when = and(pair.region.condition(), isFromSession(served), ...isCall, differs);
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
  const request = await findRequest(comparison, when as Expression);
  if (!request) return;
  const caller = { actor: request.actor, trust: request.trust };
  const next = await findStep(comparison, comparison.pairs, caller);
  const earlier = await stepsBefore(comparison, pair.region, request, caller);
  if (next) yield { ...caller, steps: [...earlier, stepOf(request), next] };
}
