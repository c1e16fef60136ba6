import { SELF_PROTECTION } from "../compiler/read/includes.js";
import { scenarioWithHookFacts } from "../integrations/protection/simulated.js";
import type { History, HistoryEvent } from "../runtime/index.js";
import { vocabularyOf } from "../runtime/session/vocabulary.js";
import { historyEpisodes } from "../toolchain/history/episodes.js";
import { scenarioText } from "../toolchain/history/scenario.js";
import { readScenarios } from "../toolchain/scenarios/read.js";
import { runScenario } from "../toolchain/scenarios/run.js";
import { describeExpected } from "../toolchain/scenarios/scenario.js";
import { budgetsOf } from "./budgets.js";
import { Event } from "./history-schemas.js";
import { Problem } from "./problem.js";
import { StepQuery } from "./queries.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";
import type { Service } from "./service.js";

async function failureOf(service: Service, text: string): Promise<string | undefined> {
  const { policies } = service;
  const { scenarios, errors } = readScenarios(text, "scenarios.yaml");
  if (!scenarios[0]) return `It needs editing: ${errors[0]?.message}.`;
  const needsFacts = policies.policy.context.some(({ name }) => name === SELF_PROTECTION.context);
  const scenario = needsFacts ? scenarioWithHookFacts(await service.manifest(), scenarios[0]) : scenarios[0];
  const { passed, steps, error } = await runScenario(policies, scenario);
  const last = steps.at(-1);
  if (passed || error || !last) return error;
  const got = `Line ${last.step.line} expects ${describeExpected(last.step)}, and now gets ${last.decision.verdict}.`;
  const hasOutputs = policies.policy.observability.record === "all";
  return hasOutputs ? got : `${got} It may need the tools' outputs, which history keeps only with "record: all".`;
}

/** Steps rise with time, so halving the session's time finds one without reading those before it. */
async function callAt(history: History, session: string, step: number): Promise<HistoryEvent | undefined> {
  const calls = { session, kind: "call" } as const;
  const [last] = (await history.list({ ...calls, limit: 1 })).events;
  let [since, until] = [0, last ? Date.parse(last.time) : 0];
  while (until - since > 1) {
    const middle = Math.floor((since + until) / 2);
    const [next] = (await history.list({ ...calls, since: middle, oldestFirst: true, limit: 1 })).events;
    if (next?.kind === "call" && next.step && next.step < step) since = Date.parse(next.time);
    else until = middle;
  }
  for await (const event of history.events({ ...calls, since })) {
    if (event.kind === "call" && event.step === step) return event;
  }
  return undefined;
}

export const SESSION_ROUTES = {
  "GET /v1/sessions/{id}/call": route({
    operation: "getCall",
    summary: "Show the recorded call of one step.",
    access: "viewer",
    query: StepQuery,
    answer: Event,
    async run({ runtime }, { id, query: { step } }) {
      const call = await callAt(runtime.history, id, step);
      if (!call) throw new Problem("not_found", `History has no step ${step} of this session.`);
      return call;
    },
  }),
  "GET /v1/controls": route({
    operation: "getControls",
    summary: "Show what is stopped or blocked for all, and the names that a block or a pin takes.",
    access: "viewer",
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
  "GET /v1/sessions/{id}/budgets": route({
    operation: "getBudgets",
    summary: "Show how much of each budget of the policy in force a session has used.",
    access: "viewer",
    answer: schemas.Budgets,
    errors: ["session_gone"],
    async run(service, { id }) {
      const { history, policy } = service.runtime;
      // The hook keeps the sessions of all projects in one store.
      const { manifest = policy.name } = (await history.session(id)) ?? {};
      return { budgets: manifest === policy.name ? await budgetsOf(service, id) : [] };
    },
  }),
  "GET /v1/sessions/{id}/scenario": route({
    operation: "getRecordedScenario",
    summary: "Write a recorded session as a scenario, and try it on the policy in force.",
    access: "viewer",
    answer: schemas.RecordedScenario,
    async run(service, { id }) {
      const { value: episode } = await historyEpisodes(service.runtime.history, { session: id }).next();
      if (!episode) throw new Problem("not_found", `No call is recorded for a session ${JSON.stringify(id)}.`);
      const text = scenarioText(episode);
      return { text, failure: await failureOf(service, text) };
    },
  }),
};
