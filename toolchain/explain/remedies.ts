import { holds } from "../../ir/evaluate.js";
import { definitionsOf } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { Gauge } from "../../search/distance.js";
import { editsFor, type RemedyChange, type TrialEdit } from "./edits.js";
import { decidingTests } from "./evidence.js";
import type { Inspector } from "./gates.js";
import type { Trial, TrialDecider } from "./replay.js";

/** Changes that together let a call through. */
export interface Remedy {
  readonly changes: readonly RemedyChange[];
  /** The request that the engine allowed. */
  readonly request: Request;
}

interface EditedTrial {
  readonly trial: Trial;
  readonly edits: readonly TrialEdit[];
  readonly weight: number;
}

const MAX_REMEDIES = 3;
const MAX_EDITS = 12;
const MAX_REPLAYS = 3000;
/** Over all replays, so that a very large call gets fewer. */
const MAX_CHARACTERS = 2 ** 26;

function extended({ trial, edits }: EditedTrial, edit: TrialEdit): EditedTrial {
  const all = [...edits.filter(({ target }) => target !== edit.target), edit];
  return { trial: edit.apply(trial), edits: all, weight: all.reduce((sum, { weight }) => sum + weight, 0) };
}

/** Without the edits that a later one made needless. */
function pruned(edits: readonly TrialEdit[], request: Request, original: Trial, replay: TrialDecider): Remedy {
  for (const spare of edits.slice(0, -1)) {
    const rest = edits.filter((edit) => edit !== spare);
    const replayed = replay(rest.reduce((trial, { apply }) => apply(trial), original));
    if (replayed?.decision.verdict === "allow") return pruned(rest, replayed.request, original, replay);
  }
  return { changes: edits.map(({ weight: _weight, apply: _apply, ...change }) => change), request };
}

/**
 * The lightest ways to get a call allowed, lightest first, of which none holds another. It tries the edits that the
 * stopping guard suggests, then those of whichever guard stops the edited call, and so on.
 */
export async function findRemedies(inspector: Inspector, replay: TrialDecider, original: Trial): Promise<Remedy[]> {
  const { policy } = inspector.manifest;
  const gauge = new Gauge(definitionsOf(policy));
  const remedies: Remedy[] = [];
  const queue: EditedTrial[] = [{ trial: original, edits: [], weight: 0 }];
  const tried = new Set<string>();
  /** For each standing that was built on, the least distance that it had. */
  const expanded = new Map<string, number>();
  const holdsRemedy = (targets: readonly string[]): boolean =>
    remedies.some(({ changes }) => changes.every(({ target }) => targets.includes(target)));
  let characters = 0;
  while (remedies.length < MAX_REMEDIES && tried.size < MAX_REPLAYS && characters < MAX_CHARACTERS) {
    const attempt = queue.pop();
    if (!attempt) break;
    const { trial, edits } = attempt;
    if (holdsRemedy(edits.map(({ target }) => target))) continue;
    const text = JSON.stringify(trial);
    characters += text.length;
    if (tried.has(text)) continue;
    tried.add(text);

    const replayed = replay(trial);
    if (replayed?.decision.verdict === "allow") {
      const remedy = pruned(edits, replayed.request, original, replay);
      const own = remedy.changes.map(({ target }) => target);
      if (!holdsRemedy(own)) remedies.push(remedy);
      continue;
    }
    if (!replayed || edits.length >= MAX_EDITS) continue;
    const { scope, action, guards } = inspector.route(replayed.request);
    const index = guards.findIndex(({ when }) => holds(when, scope));
    const guard = guards[index];
    if (!guard) continue;
    // An edit is built on only if it got further: to another guard, or to other or fewer tests of the same one.
    const tests = decidingTests(guard, scope).map(({ clause }) => clause.text);
    const distance = gauge.measure([guard.when, false], replayed.request);
    const standing = JSON.stringify([action?.name, index, tests, replayed.unvouched]);
    const kinds = [...new Set(edits.map(({ kind }) => kind))].sort();
    if ([standing, standing + kinds].some((key) => (expanded.get(key) ?? Infinity) <= distance)) continue;
    expanded.set(standing + kinds, distance);
    for (const edit of editsFor({ ...replayed, policy, original, trial, action, guard, scope, gauge }).reverse())
      queue.push(extended(attempt, edit));
    // The last is taken next: the lightest, and of equals the earliest guess.
    queue.sort((a, b) => b.weight - a.weight);
  }
  return remedies;
}
