import { loadEngine } from "../backends/index.js";
import type { BackendName } from "../backends/names.js";
import type { Decision } from "../ir/decision.js";
import type { Engine } from "../ir/engine.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { type Disagreement, disagreement } from "./agreement.js";

/** Makes engines that put each request to several backends, and compare their decisions with the reference's. */
export class CrossCheck {
  decisions = 0;
  /** Kept, not thrown, since a session turns an engine's throw into a denial. */
  first: Disagreement | undefined;

  constructor(
    private readonly backends: readonly BackendName[],
    private readonly loadBackend: (policy: Policy, name: BackendName) => Promise<Engine> = loadEngine,
  ) {}

  readonly load = async (policy: Policy): Promise<Engine> => {
    const reference = referenceEngine(policy);
    const engines = await Promise.all(
      this.backends.map(async (name) => [name, await this.loadBackend(policy, name)] as const),
    );
    const decide = (request: unknown): Decision => {
      const expected = reference.decide(request);
      this.decisions++;
      for (const [name, engine] of engines)
        this.first ??= disagreement(name, request, engine.decide(request), expected);
      return expected;
    };
    return { decide };
  };
}
