import pLimit from "p-limit";
import { refuseUnknownOptions } from "../ir/options.js";
import type { Policy } from "../ir/policy.js";
import { refuseEnrolledUsers } from "./approvals/approvers.js";
import { Approvals } from "./approvals/desk.js";
import type { Observation } from "./call.js";
import { closeFacilities, type Facilities, secondsNow } from "./facilities.js";
import { History } from "./history/history.js";
import { Upkeep } from "./history/upkeep.js";
import { type KeyOption, loadKey } from "./key.js";
import { Ledger, type LoadedPolicy } from "./ledger/ledger.js";
import { readControl, SHARED, StoredSession } from "./registry.js";
import { checkWeights, type Weights } from "./routing/weights.js";
import { openCheckpoint, restoreCheckpoint } from "./session/checkpoint.js";
import { SessionControl } from "./session/control.js";
import { pruneCounters } from "./session/lapsed.js";
import type { SessionOptions } from "./session/open.js";
import type { Services } from "./session/services.js";
import { openSession, Session } from "./session/session.js";
import { noteVocabulary } from "./session/vocabulary.js";
import { memoryStore } from "./stores/memory.js";

export interface Policies extends LoadedPolicy {
  /** A candidate that is decided and logged beside the live policy, and never enforced. */
  readonly shadow?: LoadedPolicy;
  /** What `ahc learn` wrote, for `session.route` and for hints. */
  readonly weights?: Weights;
}

export interface RuntimeOptions extends Policies, Partial<Facilities> {
  /** How long an approval may be given and used, from when the call first asked. An hour by default. */
  readonly approvalSeconds?: number;
  /** False records no history, whatever the manifest says: for a simulation. */
  readonly history?: boolean;
  /** Sees each check, with the request that was decided. */
  readonly onDecision?: (observation: Observation) => void;
}

/** One policy at work on one store. */
export class Runtime {
  readonly approvals: Approvals;
  readonly sessions: SessionControl;
  readonly history: History;
  readonly #services: Services;
  readonly #inTurn = pLimit(1);
  #isStoreChecked = false;
  /** The policy whose names the store is known to have. */
  #noted: Policy | undefined;

  constructor(options: RuntimeOptions, parts: Pick<Services, "recorder" | "execute" | "simulatedProgram"> = {}) {
    refuseUnknownOptions("createRuntime", options, {
      policy: true,
      engine: true,
      shadow: true,
      weights: true,
      store: true,
      audit: true,
      clock: true,
      approvalSeconds: true,
      onDecision: true,
      history: true,
    });
    const { store = memoryStore(), audit, clock, shadow, approvalSeconds = 3600, onDecision } = options;
    if (!(Number.isFinite(approvalSeconds) && approvalSeconds > 0)) {
      throw new RangeError("approvalSeconds must be a number above zero.");
    }
    const upkeep = options.history === false ? undefined : new Upkeep({ store, clock });
    const weights = options.weights && checkWeights(options.weights);
    const ledgers = { live: new Ledger(options), shadow: shadow && new Ledger(shadow), weights, upkeep };
    this.#services = { store, audit, clock, ledgers, approvalSeconds, onDecision, ...parts };
    this.history = new History(this.#services);
    this.approvals = new Approvals(this.#services);
    this.sessions = new SessionControl(this.#services, () => this.policy);
  }

  get policy(): Policy {
    return this.#services.ledgers.live.policy;
  }

  /** Opens the session of this id, or a clean one if the store has never known it. One that is gone throws. */
  async open(options: SessionOptions = {}): Promise<Session> {
    await this.#checkStore();
    const { policy } = this;
    if (this.#noted !== policy) await noteVocabulary(this.#services.store, policy);
    this.#noted = policy;
    return openSession(this.#services, options);
  }

  /** Opens a session that must exist. */
  async resume(id: string): Promise<Session> {
    await this.#checkStore();
    const now = secondsNow(this.#services);
    const stored = await this.#services.store.read((transaction) => {
      const found = StoredSession.find(transaction, id);
      readControl(transaction.space(SHARED));
      found.enter(transaction, now);
      return found;
    });
    return new Session(this.#services, stored);
  }

  /** Carries on a session from another store. */
  async restore(checkpoint: string, options: KeyOption = {}): Promise<Session> {
    refuseUnknownOptions("restore", options, { key: true });
    await this.#checkStore();
    const [opened, now] = [openCheckpoint(options.key || loadKey("verify"), checkpoint), secondsNow(this.#services)];
    const stored = await this.#services.store.transact((transaction) => restoreCheckpoint(transaction, opened, now));
    return new Session(this.#services, stored);
  }

  /**
   * Puts every session, with its state, under the policy that `load` gives. If `load` throws, so does this, and the
   * old policy stays. The shadow policy and the weights stay too, unless `load` gives others.
   */
  reload(load: () => Policies | Promise<Policies>): Promise<void> {
    // In turn, so that a slow load never replaces a later one.
    return this.#inTurn(async () => {
      const loaded = await load();
      const shadow = loaded.shadow ? new Ledger(loaded.shadow) : this.#services.ledgers.shadow;
      const weights = loaded.weights ? checkWeights(loaded.weights) : this.#services.ledgers.weights;
      this.#services.ledgers = { ...this.#services.ledgers, live: new Ledger(loaded), shadow, weights };
    });
  }

  /** Decides by this candidate too from now on, or by none. */
  useShadow(shadow: LoadedPolicy | undefined): void {
    this.#services.ledgers = { ...this.#services.ledgers, shadow: shadow && new Ledger(shadow) };
  }

  /** Routes by these from now on. */
  useWeights(weights: Weights): void {
    this.#services.ledgers = { ...this.#services.ledgers, weights: checkWeights(weights) };
  }

  /** Frees the keys of shared counters whose window has passed. It changes no decision. */
  pruneCounters(): Promise<void> {
    return pruneCounters(this.#services);
  }

  async close(): Promise<void> {
    await this.#services.recorder?.close();
    await closeFacilities(this.#services);
  }

  async #checkStore(): Promise<void> {
    if (!this.#isStoreChecked) await refuseEnrolledUsers(this.#services.store);
    this.#isStoreChecked = true;
  }
}

/** Its sessions run no programs. The package exports the one in `programs/`, whose sessions do. */
export function createRuntime(options: RuntimeOptions): Runtime {
  return new Runtime(options);
}
