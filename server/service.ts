import pLimit from "p-limit";
import { loadEngine } from "../backends/index.js";
import type { EngineName } from "../backends/names.js";
import { withClock } from "../ir/clock.js";
import { member } from "../ir/data.js";
import { type Decision, ENGINE_ERROR, refusal } from "../ir/decision.js";
import type { Policy } from "../ir/policy.js";
import { refuseEnrolledUsers } from "../runtime/approvals/approvers.js";
import { logEvent, secondsNow } from "../runtime/facilities.js";
import { guardedEngine } from "../runtime/guarded-engine.js";
import { type Facilities, memoryStore, type Policies } from "../runtime/index.js";
import { readControl, SHARED } from "../runtime/registry.js";
import { Runtime } from "../runtime/runtime.js";
import { blocked, blocksIn, currentIn } from "../runtime/session/restrictions.js";
import { isTraced, traceDecision } from "../runtime/tracing.js";
import { CompiledManifest } from "../toolchain/manifest.js";
import { PolicyArchive, type Rollback, type SourceText } from "./archive.js";
import { SessionHandles } from "./handles.js";
import { Metrics } from "./metrics.js";
import { LargeOutputs } from "./outputs/large-outputs.js";
import { Problem } from "./problem.js";
import { SessionQuota } from "./quota.js";

export interface ServedPolicies extends Policies {
  /** The live policy's, to keep with it. */
  readonly sources?: readonly SourceText[];
}

export interface ServiceOptions extends Partial<Facilities> {
  /** By which requests name the manifest. The first policy's name by default. */
  readonly name?: string;
  /** The manifest's path. */
  readonly file?: string;
  readonly policies: ServedPolicies;
  /** Reads the manifests again. */
  readonly load: () => Promise<ServedPolicies>;
  /** The engine for a policy that is rolled back to. */
  readonly backend?: EngineName;
  /** Whether the store may take no more. */
  readonly isFull?: () => boolean;
  readonly maxSessions: number;
  /** For what an operator should know. It is never given a token or an argument. */
  readonly log: (line: string) => void;
}

const STOPPED = refusal("SESSION_STOPPED", "An operator has stopped all agents, so every call is denied.");
const FORGED = refusal("INVALID_REQUEST", "Only a session fills in sessionFacts. Open one, and check the call there.");

type Shadowed = Decision & { readonly shadow?: Decision };

function decideBy({ policy, engine, shadow }: Policies, request: unknown): Shadowed {
  const decision = engine.decide(policy.readsClock ? withClock(request) : request);
  return shadow ? { ...decision, shadow: decideBy(shadow, request) } : decision;
}

function guarded({ policy, engine, shadow, weights }: Policies): Policies {
  return { policy, engine: guardedEngine(policy, engine), shadow: shadow && guarded(shadow), weights };
}

function identity({ name, hash }: Policy): object {
  return { name, hash };
}

/** One manifest at work on a store of its own, which is what the routes work on. */
export class Service {
  readonly name: string;
  readonly file: string | undefined;
  readonly facilities: Facilities;
  readonly runtime: Runtime;
  readonly handles: SessionHandles;
  readonly quota: SessionQuota;
  readonly archive: PolicyArchive;
  readonly metrics = new Metrics();
  readonly log: ServiceOptions["log"];
  readonly isFull: () => boolean;
  readonly #options: ServiceOptions;
  /** So that a slow change never replaces a later one. */
  readonly #inTurn = pLimit(1);
  #policies: Policies;
  #rollback: Rollback | undefined;

  constructor(options: ServiceOptions) {
    const { store = memoryStore(), audit, clock, maxSessions } = options;
    const policies = guarded(options.policies);
    this.name = options.name ?? policies.policy.name;
    this.file = options.file;
    this.facilities = { store, audit, clock };
    this.archive = new PolicyArchive(this.facilities);
    this.log = options.log;
    this.isFull = options.isFull ?? (() => false);
    this.#options = options;
    this.#policies = policies;
    this.runtime = new Runtime(
      {
        ...policies,
        ...this.facilities,
        onDecision: ({ check }) => this.metrics.countDecision(check, check.shadow),
      },
      { recorder: new LargeOutputs() },
    );
    this.handles = new SessionHandles(this.runtime);
    this.quota = new SessionQuota(this.runtime.sessions, maxSessions, (held) => this.metrics.sessions.set(held));
  }

  /** Those in force. */
  get policies(): Policies {
    return this.#policies;
  }

  /** A restart does not undo a rollback, unless the manifest has been changed since. */
  async start(): Promise<void> {
    const { policy, sources } = this.#options.policies;
    await refuseEnrolledUsers(this.facilities.store);
    await this.sweep();
    const rollback = await this.archive.rollback();
    if (rollback?.from === policy.hash) await this.rollBack(rollback.to);
    else await this.archive.keep(policy, sources);
  }

  /** The policy in force, with the text that it came from. */
  async manifest(): Promise<CompiledManifest> {
    const { policy } = this.runtime;
    const [root] = await this.archive.sources(policy.hash);
    if (!root) throw new Problem("not_found", "The server was not given the source of its policy.");
    return new CompiledManifest(root.text, this.file ?? root.file, policy);
  }

  describePolicy(): object {
    const { policy, shadow } = this.#policies;
    return { ...identity(policy), shadow: shadow && identity(shadow.policy), rolledBackFrom: this.#rollback?.from };
  }

  /** A request outside any session. */
  async decide(request: unknown, traceparent?: string): Promise<Decision> {
    const tracedFrom = isTraced() && performance.now();
    let decision: Shadowed;
    try {
      const { stopped, blocks } = await this.facilities.store.read((transaction) => {
        const shared = transaction.space(SHARED);
        return {
          stopped: readControl(shared).stopped,
          blocks: blocksIn(currentIn(shared, secondsNow(this.facilities))),
        };
      });
      if (stopped) decision = STOPPED;
      else decision = member(request, "sessionFacts") == null ? decideBy(this.#policies, request) : FORGED;
      if (blocks.length > 0) {
        const action = this.runtime.policy.actions.find(({ name }) => name === decision.action);
        decision = blocked({ pins: [], blocks }, action) ?? decision;
      }
    } catch (error) {
      decision = { ...ENGINE_ERROR, message: `The call is denied after a fault. ${(error as Error).message}` };
    }
    this.metrics.countDecision(decision, decision.shadow);
    if (tracedFrom) await traceDecision(this.runtime.policy, decision, tracedFrom, traceparent);
    return decision;
  }

  /** Frees what nothing can use again. */
  async sweep(): Promise<void> {
    await this.quota.sweep();
    await this.runtime.pruneCounters();
  }

  /** Puts in force what the manifests' files now give. */
  reload(): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await this.#putInForce(await this.#options.load());
      } catch (error) {
        const message = `The old policy stays, as the new one cannot be loaded:\n${(error as Error).message}`;
        this.metrics.reloads.inc({ result: "failure" });
        this.log(message);
        throw error instanceof Problem ? error : new Problem("invalid_manifest", message);
      }
      this.metrics.reloads.inc({ result: "success" });
      this.log(`Reloaded. The policy is ${this.runtime.policy.hash}.`);
    });
  }

  /** Puts a kept policy in force. With `expected`, only in place of the policy of that hash. */
  rollBack(hash: string, expected?: string): Promise<void> {
    return this.#inTurn(async () => {
      const live = this.runtime.policy.hash;
      if (expected !== undefined && expected !== live) {
        throw new Problem("conflict", `The policy in force has changed. It is now ${live}.`);
      }
      const policy = await this.archive.policy((await this.archive.find(hash)).hash);
      const engine = await loadEngine(policy, this.#options.backend);
      const from = this.#rollback?.from ?? live;
      await logEvent(this.facilities, "rollback", { policy: policy.hash, from: live });
      await this.#putInForce({ policy, engine }, from === policy.hash ? undefined : { from, to: policy.hash });
      this.log(`Rolled back. The policy is ${policy.hash}, until a reload or a change of the manifest.`);
    });
  }

  /** Starts to decide in the shadow by this policy, or stops. */
  useShadow(policy: Policy | undefined): Promise<void> {
    return this.#inTurn(async () => {
      const shadow = policy && guarded({ policy, engine: await loadEngine(policy, this.#options.backend) });
      this.runtime.useShadow(shadow);
      this.metrics.disagreements.reset();
      this.#policies = { ...this.#policies, shadow };
    });
  }

  /** After a restart, unless another shadow was given. Nothing depends on it, so a fault is only logged. */
  async resumeShadow(): Promise<void> {
    try {
      const edit = await this.archive.shadow();
      if (edit && !this.#policies.shadow) await this.useShadow(await this.archive.policy(edit.hash));
    } catch (error) {
      this.log(`The edit that ran in the shadow cannot be loaded: ${JSON.stringify((error as Error).message)}`);
    }
  }

  /** The shadow policy stays, unless another is given. */
  async #putInForce(given: ServedPolicies, rollback?: Rollback): Promise<void> {
    const loaded = guarded(given);
    await this.archive.keep(given.policy, given.sources, rollback);
    await this.runtime.reload(() => loaded);
    this.#policies = { ...loaded, shadow: loaded.shadow ?? this.#policies.shadow };
    this.#rollback = rollback;
  }
}
