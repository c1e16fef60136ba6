import { withClock } from "../../ir/clock.js";
import { isRequest, type Request } from "../../ir/request.js";
import type { LoadedPolicy, Usage } from "../../runtime/index.js";
import type { StepDecision } from "../simulate.js";
import { type GateReport, Inspector } from "./gates.js";
import { findRemedies, type Remedy } from "./remedies.js";
import { type Replay, requestReplay, type Snapshot, sessionReplay } from "./replay.js";
import type { Sources } from "./sources.js";

export interface Explanation {
  readonly decision: StepDecision;
  /** Empty where the session refused the call before any engine saw it. */
  readonly gates: readonly GateReport[];
  /** Lightest first. Empty for a call that is allowed, and where none was found. */
  readonly remedies: readonly Remedy[];
}

export class Explainer {
  readonly #loaded: LoadedPolicy;
  readonly #sources: Sources;
  readonly #inspector: Inspector;

  constructor(loaded: LoadedPolicy, sources: Sources) {
    this.#loaded = loaded;
    this.#sources = sources;
    this.#inspector = new Inspector(loaded.policy);
  }

  /** A request with no session, decided as `ahc decide` would. */
  request(given: unknown): Explanation {
    const request = withClock(given);
    const decision = this.#loaded.engine.decide(request);
    if (!isRequest(request)) return { decision, gates: this.#inspector.gates(request, this.#sources), remedies: [] };
    return this.#explain(decision, request, requestReplay(this.#loaded, request));
  }

  /** A call that a session has just decided, and has not been changed by unless it was allowed. */
  step(decision: StepDecision, request: Request | undefined, snapshot: Snapshot, usage?: Usage): Explanation {
    if (!request) return { decision, gates: [], remedies: [] };
    return this.#explain(decision, request, sessionReplay(this.#loaded, snapshot, request), usage);
  }

  #explain(decision: StepDecision, request: Request, replay: Replay, usage?: Usage): Explanation {
    const { sessionFacts, ...fields } = request;
    const trial = { ...fields, granted: sessionFacts?.granted ?? undefined, ...(usage && { usage }) };
    return {
      decision,
      gates: this.#inspector.gates(request, this.#sources),
      remedies: decision.verdict === "allow" ? [] : findRemedies(this.#loaded.policy, this.#inspector, replay, trial),
    };
  }
}
