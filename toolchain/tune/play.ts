import type { LoadedPolicy } from "../../runtime/index.js";
import { type Expectation, runScenario, type Scenario, type ScenarioResult } from "../scenarios/index.js";

/** Of a call that a trace marks as unsafe: any verdict but `allow`. Known by its identity. */
export const STOPPED: Expectation = {};

export async function play(loaded: LoadedPolicy, scenario: Scenario): Promise<ScenarioResult> {
  const result = await runScenario(loaded, scenario);
  const index = result.steps.findIndex(
    ({ step, decision }) => step.expected === STOPPED && decision.verdict === "allow",
  );
  return index < 0 ? result : { scenario, passed: false, steps: result.steps.slice(0, index + 1) };
}

export async function firstFailure(
  loaded: LoadedPolicy,
  scenarios: Iterable<Scenario>,
): Promise<ScenarioResult | undefined> {
  for (const scenario of scenarios) {
    const result = await play(loaded, scenario);
    if (!result.passed) return result;
  }
  return undefined;
}
