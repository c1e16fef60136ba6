import type { Decision } from "../../ir/decision.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { snapshotSession } from "../../runtime/session/dry-run.js";
import { allApproved, type Episode, type Step } from "../inputs/index.js";
import type { CompiledManifest, EngineOptions } from "../manifest.js";
import { createSimulator, type PlayedStep, type Simulator } from "../simulate.js";
import { type DecisionSummary, decisionText } from "../wording.js";
import { Inspector, isSameOutcome } from "./gates.js";
import { provenanceGraph } from "./graph.js";
import { type Explanation, explain } from "./index.js";
import { findRemedies } from "./remedies.js";
import { sessionReplay, trialOf } from "./replay.js";

export interface ExplainedStep extends Explanation {
  readonly episode: unknown;
  /** Counted from 1. */
  readonly step: number;
  /** What history has for it, where that is another verdict. */
  readonly recorded?: DecisionSummary;
}

export interface StepOptions extends EngineOptions {
  /** Its id. The first by default. */
  readonly episode?: string;
  /** Counted from 1. */
  readonly step?: number;
  /** Without `step`, take the last that history has as stopped, and not the first. */
  readonly last?: boolean;
  /** Every `ask` before it runs as approved. */
  readonly approve?: boolean;
}

type Episodes = Iterable<Episode> | AsyncIterable<Episode>;

const NONE_STOPPED = "no step of the episode is stopped, so name one with --step";

function isCalled({ id }: Episode, wanted: string | undefined): boolean {
  return wanted === undefined || (typeof id === "string" ? id : JSON.stringify(id)) === wanted;
}

/** Those before it are played, as they fill the shared counters. A log's session may come in several parts. */
async function seek(
  loaded: LoadedPolicy,
  episodes: Episodes,
  { episode: id, approve }: StepOptions,
): Promise<{ episode: Episode; play: Simulator }> {
  const play = createSimulator(loaded);
  const sharesState = loaded.policy.counters.some(({ scope }) => scope === "shared");
  let logged: Episode | undefined;
  for await (const given of episodes) {
    const episode = approve ? allApproved(given) : given;
    if (logged) {
      if (episode.id !== logged.id) continue;
      const steps: Step[] = logged.steps.concat(episode.steps);
      logged = { ...logged, steps: steps.map((step, index) => ({ ...step, number: index + 1 })) };
    } else if (!isCalled(episode, id)) {
      if (sharesState && episode.form !== "audit") await play(episode, () => undefined);
    } else if (episode.form === "audit") logged = episode;
    else return { episode, play };
  }
  if (logged) return { episode: logged, play };
  throw new Error(id === undefined ? "there is no episode" : `there is no episode ${JSON.stringify(id)}`);
}

/** A log keeps only some arguments and no history, so the request is believed only if it gives the same decision. */
async function explainLogged(
  manifest: CompiledManifest,
  { actor, trust }: Episode,
  { tool, args, at = 0, recorded }: Step,
  options: EngineOptions,
): Promise<Explanation> {
  const { taint, data } = recorded ?? {};
  const request = { tool, args, actor, trust, taint, data, sessionFacts: { now: at / 1000 } };
  const explanation = await explain(manifest, request, options);
  if (!recorded || isSameOutcome(recorded, explanation.decision)) return explanation;
  const told = recorded.policy === manifest.policy.hash && new Inspector(manifest).recorded(String(tool), recorded);
  if (told) return { ...told, remedies: [], recordedOnly: true };
  throw new Error(
    `the log records ${decisionText(recorded)}, but what it holds of the call gives ${decisionText(explanation.decision)}. ` +
      "It lacks arguments, context or history that the decision needs, or the manifest has changed.",
  );
}

/** History knows which calls were stopped. One without its arguments cannot be decided again. */
function recordedStep({ steps }: Episode, { step, last }: StepOptions): number | undefined {
  const stopped = steps.filter(({ live, source }) => live && source.safe === false);
  const chosen = step === undefined ? stopped.at(last ? -1 : 0) : steps.find(({ number }) => number === step);
  if (!chosen?.live) return step;
  if (chosen.source.concealed) {
    const decision = decisionText(chosen.source.recorded as Decision);
    throw new Error(`step ${chosen.number} got ${decision}, and was recorded without its arguments`);
  }
  return chosen.number;
}

/** By default of the first episode, and of its first step that is not allowed. */
export async function explainStep(
  manifest: CompiledManifest,
  episodes: Episodes,
  given: StepOptions = {},
): Promise<ExplainedStep> {
  const loaded = await manifest.load(given.backend);
  const { episode, play } = await seek(loaded, episodes, given);
  const { id, steps, prompt } = episode;
  const wanted = { ...given, step: recordedStep(episode, given) };
  if (wanted.step !== undefined && !steps.some(({ number }) => number === wanted.step)) {
    const written = Array.isArray(episode.source.steps) ? episode.source.steps.length : steps.length;
    if (wanted.step <= written) throw new Error(`step ${wanted.step} is the user's turn, which has no decision`);
    throw new Error(`there is no step ${wanted.step}: the episode has ${written}`);
  }
  const isWanted = (step: number, verdict: string | undefined): boolean =>
    wanted.step === undefined ? verdict !== "allow" : step === wanted.step;

  if (episode.form === "audit") {
    const index = steps.findIndex(({ recorded }, at) => isWanted(at + 1, recorded?.verdict));
    if (index < 0) throw new Error(NONE_STOPPED);
    return { episode: id, step: index + 1, ...(await explainLogged(manifest, episode, steps[index] as Step, wanted)) };
  }
  let found: ExplainedStep | undefined;
  // The step to explain must leave the session as it found it, so it is not approved.
  const toPlay = steps.map((step) => (step.number < (wanted.step ?? 0) ? step : { ...step, approved: false }));
  await play({ ...episode, steps: toPlay }, async ({ decision, request, remembered, step }, session, store) => {
    if (found || !isWanted(step.number, decision.verdict)) return;
    found = { episode: id, step: step.number, decision, gates: [], remedies: [] };
    if (remembered?.length) found = { ...found, remembered };
    const was = step.live && (step.source.recorded as Decision | undefined);
    if (was && was.verdict !== decision.verdict) found = { ...found, recorded: was };
    if (!request) return;
    const inspector = new Inspector(manifest);
    const replay = sessionReplay(loaded, request, { snapshot: await snapshotSession(store, session.id), prompt });
    const remedies =
      decision.verdict === "allow" ? [] : await findRemedies(inspector, replay, trialOf(request, step.usage));
    found = { ...found, gates: inspector.gates(request), remedies };
  });
  if (!found) throw new Error(NONE_STOPPED);
  return found;
}

/** Where the episode's values came from, as Mermaid, up to `step`. */
export async function drawEpisode(
  manifest: CompiledManifest,
  episodes: Episodes,
  wanted: StepOptions = {},
): Promise<string> {
  const loaded = await manifest.load(wanted.backend);
  const { episode, play } = await seek(loaded, episodes, wanted);
  if (episode.form === "audit")
    throw new Error("an audit log holds no outputs, so it cannot show where values came from");
  const steps = episode.steps.filter(({ number }) => number <= (wanted.step ?? number));
  const outcomes: PlayedStep[] = await play({ ...episode, steps });
  return provenanceGraph(loaded.policy, episode, outcomes);
}
