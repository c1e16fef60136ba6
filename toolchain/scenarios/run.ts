import { homedir } from "node:os";
import type { Dict } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import { type Policy, takesProject } from "../../ir/policy.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { createSimulator, type PlayedStep, type Simulator } from "../simulate.js";
import { isAsExpected, type Scenario, type ScenarioStep } from "./scenario.js";

export interface ScenarioResult {
  readonly scenario: Scenario;
  readonly passed: boolean;
  /** Those that were played. A scenario stops at the step that fails, which is then the last. */
  readonly steps: readonly PlayedStep<ScenarioStep>[];
  /** Why the scenario could not be played on. It has then not passed, whatever its steps gave. */
  readonly error?: string;
}

/** The context, laid over what a local integration supplies. */
export function withLocalFolders(policy: Policy, context: Dict = {}): Dict {
  const { cwd = process.cwd() } = context;
  return { cwd, home: homedir(), ...(takesProject(policy) && { project: cwd }), ...context };
}

/** Those that no scenario is using. They are kept, since making one takes time for every tool of the policy. */
const idle = new WeakMap<LoadedPolicy["engine"], Simulator[]>();

/** Plays a scenario as a live session that has nothing in common with any other. */
export async function runScenario({ policy, engine }: LoadedPolicy, scenario: Scenario): Promise<ScenarioResult> {
  const { prompt, actor, trust = actor === undefined ? policy.callers.userLevel : undefined } = scenario;
  const simulators = getOrInsert(idle, engine, () => []);
  const play = simulators.pop() ?? createSimulator({ policy, engine }, { isolated: true });
  // The clock stands still between the times that steps give.
  const start = scenario.steps.find(({ at }) => at !== undefined)?.at ?? Date.now();
  const timed = scenario.steps.map((step, index) => (index === 0 ? { ...step, at: start } : step));
  const context = withLocalFolders(policy, scenario.context);

  const steps: PlayedStep<ScenarioStep>[] = [];
  let passed = true;
  const judge = (outcome: PlayedStep): void => {
    const played = outcome as PlayedStep<ScenarioStep>;
    steps.push(played);
    passed = isAsExpected(played.step, played.decision);
    if (passed && played.deniedAfterApproval !== undefined)
      throw new Error(`The approved call did not go through. ${played.deniedAfterApproval}`);
  };
  try {
    await play({ form: "episode", prompt, actor, trust, context, steps: timed }, judge, () => !passed);
    return { scenario, passed, steps };
  } catch (error) {
    return { scenario, passed: false, steps, error: (error as Error).message };
  } finally {
    simulators.push(play);
  }
}
