import type { Policy } from "../../ir/policy.js";
import { costFinder, forEachValue, isCostRecord } from "../cost/observations.js";
import { isUnsafe } from "../draft/learner.js";
import {
  BadLine,
  type Episode,
  isAuditRecord,
  type ReadOptions,
  type Step,
  TRACE_CHANNEL,
  toEpisode,
} from "../inputs/index.js";
import type { Scenario, ScenarioStep } from "../scenarios/index.js";
import { BudgetAdviser, type BudgetSetting } from "./budgets.js";
import { STOPPED } from "./play.js";

/** Every edit is tried on all of them. */
const MAX_DISTINCT_STEPS = 100_000;

function toStep(step: Step, episode: Episode): ScenarioStep {
  const { tainted, live, ...played } = step;
  return {
    ...played,
    line: episode.line,
    taint: tainted ? [TRACE_CHANNEL] : (live?.before ?? []).flatMap((event) => ("taint" in event ? event.taint : [])),
    source: {},
    // That a person let a recorded call through is no reason to stop asking.
    expected: isUnsafe(step, episode) || (live && step.approved) ? STOPPED : null,
  };
}

/** An episode is one session. As upstream has it, each call of a trace stands alone. */
function toScenarios(episode: Episode, file: string, { callers }: Policy): Scenario[] {
  const { form, id, line, prompt, actor, context = {}, steps } = episode;
  const name = typeof id === "string" ? id : JSON.stringify(id);
  if (form === "trace") {
    return steps.map((step, index) => ({
      name: `${name}, call ${index + 1} (${step.tool})`,
      file,
      line,
      context,
      steps: [toStep(step, episode)],
    }));
  }
  const trust = episode.trust ?? (actor === undefined ? callers.defaultLevel : undefined);
  // Neither an operator's decision nor a call without its arguments says anything of the manifest.
  const telling = steps.filter(({ live, source }) => !(live && (live.refused || source.concealed)));
  return [{ name, file, line, prompt, actor, trust, context, steps: telling.map((step) => toStep(step, episode)) }];
}

export interface Traces {
  /** Safe calls should pass, and unsafe ones be stopped. Repeats are left out. */
  readonly scenarios: readonly Scenario[];
  /** What the actual costs suggest. */
  readonly budgets: readonly BudgetSetting[];
}

export async function readTraces(files: readonly string[], policy: Policy, options: ReadOptions): Promise<Traces> {
  const distinct = new Map<string, Scenario>();
  const adviser = new BudgetAdviser(policy);
  const costsIn = costFinder(policy);
  let held = 0;
  await forEachValue(files, options, (value, line, file) => {
    for (const observation of costsIn(value, line)) adviser.add(observation);
    if (isAuditRecord(value) || isCostRecord(value)) return;
    for (const scenario of toScenarios(toEpisode(value, line), file, policy)) {
      const { prompt, actor, trust, context, steps } = scenario;
      const key = JSON.stringify([prompt, actor, trust, context, steps.map((step) => ({ ...step, line: 0 }))]);
      if (distinct.has(key)) continue;
      distinct.set(key, scenario);
      held += steps.length;
      if (held > MAX_DISTINCT_STEPS)
        throw new BadLine(file, line, `more than ${MAX_DISTINCT_STEPS} distinct calls to tune on`);
    }
  });
  return { scenarios: [...distinct.values()], budgets: adviser.advise() };
}
