import { withClock } from "../ir/clock.js";
import { member } from "../ir/data.js";
import { type Decision, ENGINE_ERROR, refusal } from "../ir/decision.js";
import type { Policy } from "../ir/policy.js";
import { exactEngine } from "../runtime/exact-engine.js";
import type { Facilities, Policies } from "../runtime/index.js";
import { Runtime } from "../runtime/runtime.js";
import { Metrics } from "./metrics.js";
import { LargeOutputs } from "./outputs/large-outputs.js";
import { Problem } from "./problem.js";
import { SessionQuota } from "./quota.js";

export interface ServiceOptions extends Partial<Facilities> {
  readonly policies: Policies;
  /** Reads the manifests again. */
  readonly load: () => Promise<Policies>;
  readonly maxSessions: number;
  /** For what an operator should know. It is never given a token or an argument. */
  readonly log: (line: string) => void;
}

const STOPPED = refusal("SESSION_STOPPED", "An operator has stopped all agents, so every call is denied.");
const FORGED = refusal("INVALID_REQUEST", "Only a session fills in sessionFacts. Open one, and check the call there.");

type Decide = (request: unknown) => Decision & { readonly shadow?: Decision };

function decider({ policy, engine, shadow }: Policies): Decide {
  const decide: Decide = policy.readsClock ? (request) => engine.decide(withClock(request)) : engine.decide;
  if (!shadow) return decide;
  const decideInShadow = decider(shadow);
  return (request) => ({ ...decide(request), shadow: decideInShadow(request) });
}

function exact({ policy, engine, shadow }: Policies): Policies {
  return { policy, engine: exactEngine(policy, engine), shadow: shadow && exact(shadow) };
}

function identity({ name, hash }: Policy): object {
  return { name, hash };
}

/** What the routes work on. */
export class Service {
  readonly runtime: Runtime;
  readonly quota: SessionQuota;
  readonly metrics = new Metrics();
  readonly #options: ServiceOptions;
  #policies: Policies;
  #decide: Decide;

  constructor(options: ServiceOptions) {
    const { store, audit, clock, maxSessions } = options;
    const policies = exact(options.policies);
    this.#options = options;
    this.#policies = policies;
    this.#decide = decider(policies);
    this.runtime = new Runtime(
      {
        ...policies,
        store,
        audit,
        clock,
        onDecision: ({ check }) => this.metrics.countDecision(check, check.shadow),
      },
      { recorder: new LargeOutputs() },
    );
    this.quota = new SessionQuota(this.runtime.sessions, maxSessions, (held) => this.metrics.sessions.set(held));
  }

  describePolicy(): object {
    const { policy, shadow } = this.#policies;
    return { ...identity(policy), shadow: shadow && identity(shadow.policy) };
  }

  /** A request outside any session. */
  async decide(request: unknown): Promise<Decision> {
    let decision: ReturnType<Decide>;
    try {
      if (await this.runtime.sessions.allStopped()) decision = STOPPED;
      else decision = member(request, "sessionFacts") == null ? this.#decide(request) : FORGED;
    } catch (error) {
      decision = { ...ENGINE_ERROR, message: `The call is denied after a fault. ${(error as Error).message}` };
    }
    this.metrics.countDecision(decision, decision.shadow);
    return decision;
  }

  /** Frees what nothing can use again. */
  async sweep(): Promise<void> {
    await this.quota.sweep();
    await this.runtime.pruneCounters();
  }

  async reload(): Promise<void> {
    const { load, log } = this.#options;
    let loaded = this.#policies;
    try {
      await this.runtime.reload(async () => {
        loaded = exact(await load());
        return loaded;
      });
    } catch (error) {
      const message = `The old policy stays, as the new one cannot be loaded:\n${(error as Error).message}`;
      this.metrics.reloads.inc({ result: "failure" });
      log(message);
      throw new Problem("invalid_manifest", message);
    }
    this.#policies = loaded;
    this.#decide = decider(loaded);
    this.metrics.reloads.inc({ result: "success" });
    log(`Reloaded. The policy is ${loaded.policy.hash}.`);
  }
}
