import { homedir } from "node:os";
import type { Dict } from "../../ir/data.js";
import { type Policy, takesProject } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { LoadedPolicy, Session } from "../../runtime/index.js";
import { including } from "../../runtime/ledger/tally.js";
import { overrideTally } from "../../runtime/session/dry-run.js";
import { approveAsks } from "../approve.js";
import type { StepDecision } from "../simulate.js";
import { isAsExpected, type Scenario, type ScenarioStep } from "./scenario.js";
import { Stage } from "./stage.js";

export interface StepResult {
  readonly step: ScenarioStep;
  /** The first, before any approval. */
  readonly decision: StepDecision;
  /** What the engine decided on. Absent where the session refused the call itself. */
  readonly request?: Request;
}

export interface ScenarioResult {
  readonly scenario: Scenario;
  readonly passed: boolean;
  /** Those that were played. A scenario stops at the step that fails, which is then the last. */
  readonly steps: readonly StepResult[];
  /** Why the scenario could not be played on. It has then not passed, whatever its steps gave. */
  readonly error?: string;
}

/** The context, laid over what a local integration supplies. */
export function withLocalFolders(policy: Policy, context: Dict = {}): Dict {
  const { cwd = process.cwd() } = context;
  return { cwd, home: homedir(), ...(takesProject(policy) && { project: cwd }), ...context };
}

/** Plays a scenario as a live session on a store of its own. */
export async function runScenario({ policy, engine }: LoadedPolicy, scenario: Scenario): Promise<ScenarioResult> {
  const { prompt, actor, trust = actor === undefined ? policy.callers.userLevel : undefined } = scenario;
  const stage = Stage.take({ policy, engine });
  const { runtime, store } = stage;
  stage.time = scenario.steps.find(({ at }) => at !== undefined)?.at ?? Date.now();

  const steps: StepResult[] = [];
  try {
    const context = withLocalFolders(policy, scenario.context);
    const root = await runtime.open({ prompt, actor, trust, context });
    const agents = [root];
    for (const step of scenario.steps) {
      stage.time = step.at ?? stage.time;
      for (const words of step.heard ?? []) await root.hear(words);
      const unknown = step.data.find((name) => !policy.dataClasses.includes(name));
      if (unknown !== undefined) throw new Error(`The manifest declares no data class ${JSON.stringify(unknown)}.`);
      if (step.data.length > 0)
        await overrideTally(store, root.id, (tally) => ({ ...tally, data: including(tally.data, step.data) }));
      for (const channel of step.taint) await root.taint(channel);
      while (agents.length <= step.depth) agents.push(await (agents.at(-1) as Session).spawn());

      const agent = agents[step.depth] as Session;
      const session = step.trust === undefined ? agent : await agent.spawn({ trust: step.trust });
      const first = await session.check(step.call);
      const { id: _id, approval: _approval, ...decision } = first;
      steps.push({ step, decision, request: stage.request });
      if (!isAsExpected(step, decision)) return { scenario, passed: false, steps };
      const last = step.approved ? await approveAsks(runtime, session, step.call, first) : first;
      if (last.verdict === "allow") await session.record(last.id, step.result);
      else if (last !== first) throw new Error(`The approved call did not go through. ${last.message}`);
    }
  } catch (error) {
    return { scenario, passed: false, steps, error: (error as Error).message };
  } finally {
    stage.release();
  }
  return { scenario, passed: true, steps };
}
