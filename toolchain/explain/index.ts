import { withClock } from "../../ir/clock.js";
import { isRequest } from "../../ir/request.js";
import type { CompiledManifest, EngineOptions } from "../manifest.js";
import type { StepDecision } from "../simulate.js";
import { type GateReport, Inspector } from "./gates.js";
import { findRemedies, type Remedy } from "./remedies.js";
import { requestReplay, trialOf } from "./replay.js";

export interface Explanation {
  readonly decision: StepDecision;
  /** Empty where the session refused the call before any engine saw it. */
  readonly gates: readonly GateReport[];
  /** Lightest first. Empty for a call that is allowed, and where none was found. */
  readonly remedies: readonly Remedy[];
  /** The rules that did not ask, as they remember an approval. */
  readonly remembered?: readonly string[];
  /** It rests on a log's word, and so has only the gate that decided, with no values and no remedy. */
  readonly recordedOnly?: true;
}

/** A request with no session, decided as `ahc decide` would. */
export async function explain(
  manifest: CompiledManifest,
  given: unknown,
  { backend }: EngineOptions = {},
): Promise<Explanation> {
  const [loaded, inspector] = [await manifest.load(backend), new Inspector(manifest)];
  const request = withClock(given);
  const decision = loaded.engine.decide(request);
  const remedies =
    isRequest(request) && decision.verdict !== "allow"
      ? await findRemedies(inspector, requestReplay(loaded, request), trialOf(request))
      : [];
  return { decision, gates: inspector.gates(request), remedies };
}
