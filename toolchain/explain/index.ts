import { withClock } from "../../ir/clock.js";
import { isRequest, type Request } from "../../ir/request.js";
import type { LoadedPolicy, Usage } from "../../runtime/index.js";
import type { Recorded } from "../inputs/index.js";
import type { CompiledManifest } from "../manifest.js";
import type { StepDecision } from "../simulate.js";
import { type Finding, type GateReport, Inspector } from "./gates.js";
import { findRemedies, type Remedy } from "./remedies.js";
import { type Replay, requestReplay, type Snapshot, sessionReplay } from "./replay.js";

export interface Explanation {
  readonly decision: StepDecision;
  /** Empty where the session refused the call before any engine saw it. */
  readonly gates: readonly GateReport[];
  /** Lightest first. Empty for a call that is allowed, and where none was found. */
  readonly remedies: readonly Remedy[];
  /** It rests on a log's word, and so has only the gate that decided, with no values and no remedy. */
  readonly recordedOnly?: true;
}

export class Explainer {
  readonly #loaded: LoadedPolicy;
  readonly #inspector: Inspector;

  constructor(loaded: LoadedPolicy, manifest: CompiledManifest) {
    this.#loaded = loaded;
    this.#inspector = new Inspector(manifest);
  }

  /** A request with no session, decided as `ahc decide` would. */
  request(given: unknown): Explanation {
    const request = withClock(given);
    const decision = this.#loaded.engine.decide(request);
    if (!isRequest(request)) return { decision, gates: this.#inspector.gates(request), remedies: [] };
    return this.#explain(decision, request, requestReplay(this.#loaded, request));
  }

  /** A call that a session has just decided, and has not been changed by unless it was allowed. */
  step(decision: StepDecision, request: Request | undefined, snapshot: Snapshot, usage?: Usage): Explanation {
    if (!request) return { decision, gates: [], remedies: [] };
    return this.#explain(decision, request, sessionReplay(this.#loaded, snapshot, request), usage);
  }

  /** A logged decision that cannot be made again. Undefined unless this policy made it. */
  recorded(tool: string, recorded: Recorded): Explanation | undefined {
    const isOwn = recorded.policy === this.#loaded.policy.hash;
    const gate = isOwn ? this.#inspector.recorded(tool, recorded) : undefined;
    if (!gate) return undefined;
    const { source: _source, evidence: _evidence, ...decision } = gate.findings[0] as Finding;
    return { decision, gates: gate.gate === "passed" ? [] : [gate], remedies: [], recordedOnly: true };
  }

  #explain(decision: StepDecision, request: Request, replay: Replay, usage?: Usage): Explanation {
    const { sessionFacts, ...fields } = request;
    const trial = { ...fields, granted: sessionFacts?.granted ?? undefined, ...(usage && { usage }) };
    return {
      decision,
      gates: this.#inspector.gates(request),
      remedies: decision.verdict === "allow" ? [] : findRemedies(this.#loaded.policy, this.#inspector, replay, trial),
    };
  }
}
