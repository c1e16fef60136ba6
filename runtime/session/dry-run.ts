import type { Dict } from "../../ir/data.js";
import type { Request } from "../../ir/request.js";
import type { CallResult, Observation, ToolCall } from "../call.js";
import type { Caller } from "../ledger/ledger.js";
import { readTally, type Tally, writeTally } from "../ledger/tally.js";
import type { Unvouched } from "../provenance/containment.js";
import { type Identity, prepareStore, SHARED, StoredSession, writeContext } from "../registry.js";
import type { Json, State } from "../state.js";
import { BufferedTransaction } from "../stores/buffered.js";
import type { Store } from "../stores/store.js";
import { checkCall } from "./check.js";
import { findOrCreate, hear } from "./open.js";
import { recordReading } from "./record.js";
import type { Ledgers, SessionTransaction } from "./services.js";

/** A session, and what it shares with others, as they stood at one moment. */
export interface SessionSnapshot {
  readonly identity: Identity;
  readonly spaces: ReadonlyMap<string, ReadonlyMap<string, Json>>;
}

export async function snapshotSession(store: Store, id: string): Promise<SessionSnapshot> {
  const { space, identity } = await store.transact((transaction) => StoredSession.find(transaction, id));
  const spaces = new Map<string, ReadonlyMap<string, Json>>();
  for (const name of [space, SHARED]) spaces.set(name, new Map(await store.entries(name)));
  return { identity, spaces };
}

/** Sets what a session is taken to have read or spent, for a simulation. No live session can do that. */
export async function overrideTally(store: Store, id: string, change: (tally: Tally) => Tally): Promise<void> {
  await store.transact((transaction) => {
    const state = transaction.space(StoredSession.find(transaction, id).space);
    writeTally(state, change(readTally(state)));
  });
}

export interface DryRunOptions {
  /** Without one, the store is empty. */
  readonly snapshot?: SessionSnapshot;
  /** Begin a new session beside the snapshot's, with only the shared counters in common. */
  readonly fresh?: boolean;
  /** What the user said to a session that is new. */
  readonly prompt?: string;
  /** These replace the session's own. */
  readonly caller: Caller;
  readonly context?: Dict;
  readonly taint?: readonly string[];
  readonly data?: readonly string[];
  /** Seconds since 1970. */
  readonly now: number;
  readonly program?: string;
}

/** A session's real steps on a throwaway copy of its state. Making one copies nothing, so make one for each trial. */
export class DryRun {
  readonly #state: State;
  readonly #within: SessionTransaction;
  readonly #program: string | undefined;

  constructor(ledgers: Ledgers, options: DryRunOptions) {
    const { snapshot, fresh, prompt, caller, context, taint, data, now, program } = options;
    const transaction = new BufferedTransaction((space, key) => snapshot?.spaces.get(space)?.get(key));
    prepareStore(transaction);
    const known = fresh ? undefined : snapshot?.identity;
    const identity = known ?? findOrCreate(transaction, "dry run", {}, undefined, now).identity;
    const stored = new StoredSession({ ...identity, callers: [caller] });
    this.#within = { transaction, ledgers, stored, now };
    this.#program = program;
    this.#state = transaction.space(stored.space);
    const tally = readTally(this.#state);
    writeTally(this.#state, { ...tally, taint: taint ?? tally.taint, data: data ?? tally.data });
    if (!known) hear(this.#within, { prompt, context });
    writeContext(this.#state, context);
  }

  hear(prompt: string): void {
    hear(this.#within, { prompt });
  }

  /** `granted` has the `grantKey`s of asks to take as approved. */
  check(call: Omit<ToolCall, "id">, granted?: readonly string[]): Observation {
    const input = { ...this.#within, call, id: "dry", fingerprint: "", asking: { approvalSeconds: 1 }, granted };
    return checkCall({ ...input, program: this.#program });
  }

  /** The values and links that keep the arguments of a checked request from being vouched for. */
  faults(request: Request): Unvouched[] {
    const { definitions, findAction, provenance } = this.#within.ledgers.live;
    const action = findAction(request);
    const call = action && { action, scope: { request, definitions }, tainted: true, step: 0 };
    return call ? provenance.unvouched(this.#state, call) : [];
  }

  /** The first of them, as text. */
  unvouched(request: Request): string | undefined {
    const [found] = this.faults(request);
    return found && (found.link ?? String(found.leaf.value));
  }

  record(id: string, result: CallResult = {}): void {
    recordReading(this.#within, { key: this.#within.stored.callPrefix + id, channel: "unknown", result });
  }
}
