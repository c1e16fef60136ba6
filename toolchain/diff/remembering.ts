import { ANSWERS } from "../../analysis/requests.js";
import type { Served } from "../../analysis/sessions.js";
import type { RememberedAsk } from "../../ir/action.js";
import { and, has, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { readsOf } from "../../search/places.js";
import type { Comparison, Pair } from "./comparison.js";
import { both, DIRECTIONS, inOrder, type WrittenEpisode } from "./findings.js";
import { sceneFor } from "./history.js";
import type { Lesson, Remark } from "./lessons.js";
import { leavesOf, MAX_TRIED, stepOf, withLeaf } from "./steps.js";

// Edits to `remember`. They change no decision on one request, but how often a person is asked.

interface AskingRule {
  readonly rule: string;
  readonly fires: Expression;
  readonly remembered: RememberedAsk | undefined;
  /** What it remembers by, in a form that can be compared. Null for the whole call. */
  readonly values: readonly string[] | null | undefined;
  /** So the same call gives the same values. */
  readonly readsOnlyCall: boolean;
}

function askingRules({ subject, tool }: Served, { remembered: all }: Pair["actions"][0]): AskingRule[] {
  return subject
    .guardsOf(tool)
    .filter(({ decision }) => decision.verdict === "ask" && decision.reason === "RULE_MATCHED")
    .map((guard) => {
      const rule = guard.decision.rule as string;
      const remembered = all?.find((each) => each.rule === rule);
      const values = remembered && (remembered.values?.map((value) => subject.fingerprint(value)) ?? null);
      const reads = (remembered?.values ?? []).flatMap((value) => readsOf(value, definitionsOf(subject.policy)));
      const readsOnlyCall = reads.every(([root]) => root === "args" || root === "tool");
      return { rule, fires: subject.fires(tool, guard), remembered, values, readsOnlyCall };
    });
}

/** Whether a Yes under the first is sure to spare no ask that it would not spare under the second. */
function sparesNoMore({ values }: AskingRule, other: AskingRule): boolean {
  if (values === undefined || other.values === undefined) return values === undefined;
  if (other.values === null) return values === null;
  if (values !== null) return other.values.every((value) => values.includes(value));
  return other.readsOnlyCall;
}

export function* rememberingRemarks(comparison: Comparison, { region, actions }: Pair): Generator<Remark> {
  if (actions.every(({ remembered }) => !remembered)) return;
  const sides = both(comparison.served(region), (served, side) => askingRules(served, actions[side]));
  for (const direction of DIRECTIONS) {
    const [strict, loose] = inOrder(direction, sides);
    const gone = strict.filter(({ rule }) => !loose.some((other) => other.rule === rule));
    for (const asking of loose) {
      const same = strict.filter(({ rule }) => rule === asking.rule);
      // A rule that is new may stand in for any that is gone.
      const rivals = (same.length > 0 ? same : gone).filter((rival) => !sparesNoMore(asking, rival));
      if (rivals.length === 0) continue;
      const tense = direction === "widened" ? "remembers" : "remembered";
      const why = `the rule ${quote(asking.rule)} ${tense} an approval for the same ${asking.remembered?.written.text}`;
      const otherwise = same[0] && !same[0].remembered ? "stands" : "undecided";
      yield { direction, why, otherwise, when: and(asking.fires, or(...rivals.map(({ fires }) => fires))) };
    }
  }
}

const unlike = (leaf: unknown): unknown[] =>
  typeof leaf === "number" ? [leaf + 1, leaf - 1] : typeof leaf === "boolean" ? [!leaf] : [`${leaf}a`, `a${leaf}`];

/** An ask that is approved, then the same call, or one that differs in a value. */
export async function* rememberingEpisodes(
  comparison: Comparison,
  { pair, when }: Lesson,
): AsyncGenerator<WrittenEpisode> {
  const { region } = pair;
  const goal = and(comparison.gets(region, "ask"), when as Expression);
  const scene =
    (await sceneFor(comparison, region, and(goal, not(has(ANSWERS))))) ?? (await sceneFor(comparison, region, goal));
  if (!scene) return;
  const { request, call, followedBy } = scene;
  const others = leavesOf(request.args)
    .slice(0, MAX_TRIED)
    .flatMap((leaf, index) => unlike(leaf).map((value) => withLeaf(request, index, () => value)));
  for (const again of [request, ...others]) yield followedBy({ ...call, approved: true }, stepOf(again));
}
