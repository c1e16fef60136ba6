import * as z from "zod";
import { vocabularyOf } from "../runtime/session/vocabulary.js";
import { historyEpisodes } from "../toolchain/history/episodes.js";
import { scenarioText } from "../toolchain/history/scenario.js";
import { readScenarios } from "../toolchain/scenarios/read.js";
import { runScenario } from "../toolchain/scenarios/run.js";
import { describeExpected } from "../toolchain/scenarios/scenario.js";
import { budgetsOf } from "./budgets.js";
import { Problem } from "./problem.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";
import type { Service } from "./service.js";

const READING = { method: "GET", access: "viewer" } as const;

const Scenario = z
  .object({
    text: z.string().describe("A file for `ahc test`."),
    failure: z.string().optional().describe("Why it does not pass on the policy in force."),
  })
  .meta({ id: "RecordedScenario" });

async function failureOf({ policies }: Service, text: string): Promise<string | undefined> {
  const { scenarios, errors } = readScenarios(text, "scenarios.yaml");
  if (!scenarios[0]) return `It needs editing: ${errors[0]?.message}.`;
  const { passed, steps, error } = await runScenario(policies, scenarios[0]);
  const last = steps.at(-1);
  if (passed || error || !last) return error;
  const got = `Line ${last.step.line} expects ${describeExpected(last.step)}, and now gets ${last.decision.verdict}.`;
  const hasOutputs = policies.policy.observability.record === "all";
  return hasOutputs ? got : `${got} It may need the tools' outputs, which history keeps only with "record: all".`;
}

export const SESSION_ROUTES = [
  route({
    ...READING,
    operation: "getControls",
    path: "/v1/controls",
    summary: "Show what is stopped or blocked for all, and the names that a block or a pin takes.",
    answer: schemas.Controls,
    async run({ runtime: { sessions, policy } }) {
      const { action, profile } = vocabularyOf(policy);
      return {
        allStopped: await sessions.allStopped(),
        blocked: await sessions.blocks(),
        actions: action.toSorted(),
        profiles: profile,
        record: policy.observability.record ?? "none",
      };
    },
  }),
  route({
    ...READING,
    operation: "getBudgets",
    path: "/v1/sessions/{id}/budgets",
    summary: "Show how much of each budget of the policy in force a session has used.",
    answer: schemas.Budgets,
    errors: ["session_gone"],
    async run(service, { id }) {
      const { history, policy } = service.runtime;
      // The hook keeps the sessions of all projects in one store.
      const { manifest = policy.name } = (await history.session(id)) ?? {};
      return { budgets: manifest === policy.name ? await budgetsOf(service, id) : [] };
    },
  }),
  route({
    ...READING,
    operation: "getRecordedScenario",
    path: "/v1/sessions/{id}/scenario",
    summary: "Write a recorded session as a scenario, and try it on the policy in force.",
    answer: Scenario,
    async run(service, { id }) {
      const { value: episode } = await historyEpisodes(service.runtime.history, { session: id }).next();
      if (!episode) throw new Problem("not_found", `No call is recorded for a session ${JSON.stringify(id)}.`);
      const text = scenarioText(episode);
      return { text, failure: await failureOf(service, text) };
    },
  }),
];
