import type { Dict } from "../../ir/data.js";
import { inline } from "../inline-yaml.js";
import { type Step, toEpisode } from "../inputs/episode.js";
import type { DecisionSummary } from "../wording.js";

const NAME_LENGTH = 80;

const recordedOf = ({ source }: Step): DecisionSummary => source.recorded as DecisionSummary;
const callOf = ({ tool, args }: Step): string => JSON.stringify([tool, args]);

function expectation({ verdict, reason, rule }: DecisionSummary): Dict {
  return verdict === "allow" ? { expect: verdict } : { expect: verdict, reason, rule: rule ?? undefined };
}

/** What the policy decided. What people decided, by a stop, a block or a No, is left out. */
function stepsOf(steps: readonly Step[]): Dict[] {
  const written: Dict[] = [];
  const depths = new Map<string | null | undefined, number>();
  /** By the call: the decision that first asked about it. */
  const asks = new Map<string, DecisionSummary>();
  const rejected = new Set<string>();
  let taint: string[] = [];
  for (const step of steps) {
    const { tool, args, context, usage, output, error, spent, at, live = {}, source } = step;
    written.push(...(step.heard ?? []).map((user) => ({ user })));
    for (const happening of live.before ?? []) {
      if ("taint" in happening) taint.push(happening.taint);
      if ("open" in happening && happening.open) depths.set(happening.open, (depths.get(happening.parent) ?? 0) + 1);
      const refused = "reject" in happening && steps.find(({ number }) => number === happening.reject);
      if (refused) rejected.add(callOf(refused));
    }
    const [call, recorded] = [callOf(step), recordedOf(step)];
    if (live.refused || live.repeats || source.concealed || (rejected.has(call) && recorded.verdict === "deny"))
      continue;
    if (recorded.verdict === "ask" && !asks.has(call)) asks.set(call, recorded);
    written.push({
      tool,
      args,
      ...expectation((step.approved && asks.get(call)) || recorded),
      approved: step.approved,
      output,
      error: error || undefined,
      spent,
      usage,
      context,
      taint: taint.length > 0 ? taint : undefined,
      depth: depths.get(live.agent),
      at: at && new Date(at).toISOString(),
    });
    if (step.approved) asks.delete(call);
    taint = [];
  }
  return written;
}

function listItem(members: Dict, indent: string): string[] {
  return Object.entries(members)
    .filter(([, value]) => value !== undefined)
    .map(([key, value], index) => `${indent}${index === 0 ? "-" : " "} ${key}: ${inline(value)}`);
}

/** A file for `ahc test` that expects each call of an episode from history to be decided as it was. */
export function scenarioText(recorded: Dict): string {
  const { id, prompt, actor, trust, context, steps } = toEpisode(recorded);
  const name = (prompt?.trim().split("\n")[0] || String(id)).slice(0, NAME_LENGTH).toWellFormed();
  return [
    "scenarios:",
    ...listItem({ name, prompt, actor, trust, context }, "  "),
    "    steps:",
    ...stepsOf(steps).flatMap((step) => listItem(step, "      ")),
    "",
  ].join("\n");
}
