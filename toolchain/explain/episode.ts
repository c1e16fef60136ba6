import type { LoadedPolicy } from "../../runtime/index.js";
import type { Episode, Step } from "../inputs/index.js";
import { createSimulator, type Outcome, type Simulator } from "../simulate.js";
import { decisionText } from "../wording.js";
import { isSameOutcome } from "./gates.js";
import { provenanceGraph } from "./graph.js";
import type { Explainer, Explanation } from "./index.js";
import { takeSnapshot } from "./replay.js";

export interface ExplainedStep extends Explanation {
  readonly episode: unknown;
  /** Counted from 1. */
  readonly step: number;
}

function isCalled({ id }: Episode, wanted: string | undefined): boolean {
  return wanted === undefined || (typeof id === "string" ? id : JSON.stringify(id)) === wanted;
}

/** Those before it are played, as they fill the shared counters. A log's session may come in several parts. */
async function seek(
  loaded: LoadedPolicy,
  episodes: AsyncIterable<Episode>,
  id: string | undefined,
): Promise<{ episode: Episode; play: Simulator }> {
  const play = createSimulator(loaded);
  const sharesState = loaded.policy.counters.some(({ scope }) => scope === "shared");
  let logged: Episode | undefined;
  for await (const episode of episodes) {
    if (logged) {
      if (episode.id === logged.id) logged = { ...logged, steps: logged.steps.concat(episode.steps) };
    } else if (!isCalled(episode, id)) {
      if (sharesState && episode.form !== "audit") await play(episode, () => undefined);
    } else if (episode.form === "audit") logged = episode;
    else return { episode, play };
  }
  if (logged) return { episode: logged, play };
  throw new Error(id === undefined ? "there is no episode" : `there is no episode ${JSON.stringify(id)}`);
}

/** A log keeps only some arguments and no history, so the request is believed only if it gives the same decision. */
function explainLogged(
  explainer: Explainer,
  { actor, trust }: Episode,
  { tool, args, at, recorded }: Step,
): Explanation {
  const { taint, data } = recorded ?? {};
  const explanation = explainer.request({
    tool,
    args,
    actor,
    trust,
    taint,
    data,
    sessionFacts: { now: (at ?? 0) / 1000 },
  });
  if (!recorded || isSameOutcome(recorded, explanation.decision)) return explanation;
  const told = explainer.recorded(String(tool), recorded);
  if (told) return told;
  throw new Error(
    `the log records ${decisionText(recorded)}, but what it holds of the call gives ${decisionText(explanation.decision)}. ` +
      "It lacks arguments, context or history that the decision needs, or the manifest has changed.",
  );
}

/** By default of the first episode, and of its first step that is not allowed. */
export async function explainStep(
  loaded: LoadedPolicy,
  explainer: Explainer,
  episodes: AsyncIterable<Episode>,
  wanted: { readonly episode?: string; readonly step?: number },
): Promise<ExplainedStep> {
  const { episode, play } = await seek(loaded, episodes, wanted.episode);
  const { id, steps, prompt } = episode;
  if (wanted.step !== undefined && wanted.step > steps.length) {
    throw new Error(`there is no step ${wanted.step}: the episode has ${steps.length}`);
  }
  const isWanted = (step: number, verdict: string | undefined): boolean =>
    wanted.step === undefined ? verdict !== "allow" : step === wanted.step;

  let found: ExplainedStep | undefined;
  if (episode.form === "audit") {
    const index = steps.findIndex(({ recorded }, at) => isWanted(at + 1, recorded?.verdict));
    if (index >= 0)
      found = { episode: id, step: index + 1, ...explainLogged(explainer, episode, steps[index] as Step) };
  } else {
    let step = 0;
    await play(episode, async ({ decision, request, step: { usage } }, session, store) => {
      if (found || !isWanted(++step, decision.verdict)) return;
      const snapshot = await takeSnapshot(store, session.id, prompt);
      found = { episode: id, step, ...explainer.step(decision, request, snapshot, usage) };
    });
  }
  if (!found) throw new Error("no step of the episode is stopped, so name one with --step");
  return found;
}

export async function drawEpisode(
  loaded: LoadedPolicy,
  episodes: AsyncIterable<Episode>,
  wanted: { readonly episode?: string; readonly step?: number },
): Promise<string> {
  const { episode, play } = await seek(loaded, episodes, wanted.episode);
  if (episode.form === "audit")
    throw new Error("an audit log holds no outputs, so it cannot show where values came from");
  const outcomes: Outcome[] = await play({ ...episode, steps: episode.steps.slice(0, wanted.step) });
  return provenanceGraph(loaded.policy, episode, outcomes);
}
