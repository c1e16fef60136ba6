import type { Dict } from "../ir/data.js";
import type { Caller } from "./ledger/ledger.js";
import type { Json, State } from "./state.js";
import type { Transaction } from "./stores/store.js";

// Which sessions there are or were is kept apart from their state, so that one whose state is lost is known to be
// lost, and is never taken for a new one.

export const STATE_VERSION = 1;
export const REGISTRY = "sessions";
export const SHARED = "shared";
/** Before the id of a root session, it names that session's space. */
export const SESSION_SPACE = "session:";

/** The host's own names for a session, such as a ticket's number. No rule reads them. */
export type Labels = { readonly [name: string]: string };

/** Who a session is. It never changes. */
export type Identity = {
  /** Its own id first and its root's last, and their callers in the same order. */
  readonly ids: readonly string[];
  readonly callers: readonly Caller[];
  readonly user?: string;
  readonly labels?: Labels;
  /** In seconds, of the root. */
  readonly began: number;
  readonly expires?: number;
};

/** What the registry has for an id. */
export type Registration = Identity | "ended";

type Control = { readonly version: number; readonly stopped: boolean };
type ContextHead = { readonly context: { readonly [name: string]: Json } | null };

export type SessionState = "running" | "stopped" | "expired" | "ended";

/** The session has ended, has expired, was never there, or has lost its state. */
export class SessionGone extends Error {
  override readonly name = "SessionGone";
}

export const REGISTRATION_PREFIX = "id:";

export function readRegistration(transaction: Transaction, id: string): Registration | undefined {
  return transaction.space(REGISTRY).get(REGISTRATION_PREFIX + id) as Registration | undefined;
}

export function register(transaction: Transaction, id: string, registration: Registration): void {
  transaction.space(REGISTRY).set(REGISTRATION_PREFIX + id, registration);
}

export function readControl(shared: State): Control {
  const control = shared.get("control") as Control | undefined;
  if (!control) throw new Error("The store has lost the state that its sessions share.");
  if (control.version !== STATE_VERSION) {
    throw new Error(`The store has format ${control.version}, and this version reads ${STATE_VERSION}.`);
  }
  return control;
}

export function writeControl(shared: State, stopped: boolean): void {
  shared.set("control", { version: STATE_VERSION, stopped });
}

/** Marks a new store with its format, and refuses one of another format or with a part missing. */
export function prepareStore(transaction: Transaction): Control {
  const [registry, shared] = [transaction.space(REGISTRY), transaction.space(SHARED)];
  const hasControl = shared.get("control") !== undefined;
  if (registry.get("version") === undefined) {
    registry.set("version", STATE_VERSION);
    if (!hasControl) writeControl(shared, false);
  }
  return readControl(shared);
}

/** A session as it lies in a store. A sub-agent keeps all its state in its root's space. */
export class StoredSession {
  readonly id: string;
  readonly identity: Identity;
  /** The id of the session at the top, which is its own unless it is a sub-agent. */
  readonly root: string;
  readonly space: string;
  /** Before a call's id, it makes the call's key. Sub-agents share their root's space, but not its call ids. */
  readonly callPrefix: string;
  readonly #switches: readonly string[];

  constructor(identity: Identity) {
    this.id = identity.ids[0] as string;
    this.identity = identity;
    this.root = identity.ids.at(-1) as string;
    this.space = SESSION_SPACE + this.root;
    this.callPrefix = identity.ids.length === 1 ? "call:" : `call${JSON.stringify(this.id)}:`;
    this.#switches = identity.ids.map((id) => `switch:${id}`);
  }

  static find(transaction: Transaction, id: string): StoredSession {
    const registration = readRegistration(transaction, id);
    if (registration === undefined) throw new SessionGone(`There is no session ${JSON.stringify(id)}.`);
    if (registration === "ended") throw new SessionGone(`The session ${JSON.stringify(id)} has ended.`);
    return new StoredSession(registration);
  }

  /** Throws if the session's state is lost. The kill switch for all sessions is not its concern. */
  stateAt(transaction: Transaction, now: number): SessionState {
    const session = transaction.space(this.space);
    if (session.get("head") === undefined) {
      if (readRegistration(transaction, this.root) === "ended") return "ended";
      throw new SessionGone(`The stored state of the session ${JSON.stringify(this.id)} is lost.`);
    }
    let state: SessionState = "running";
    for (const key of this.#switches) {
      if (state !== "ended") state = (session.get(key) as SessionState | undefined) ?? state;
    }
    return state !== "ended" && now >= (this.identity.expires ?? Number.POSITIVE_INFINITY) ? "expired" : state;
  }

  /** As `stateAt`, with the kill switch for all sessions. */
  stateForCalls(transaction: Transaction, now: number): SessionState {
    return readControl(transaction.space(SHARED)).stopped ? "stopped" : this.stateAt(transaction, now);
  }

  /** The session's state, unless it is gone. A stopped session still takes in what it reads. */
  enter(transaction: Transaction, now: number): State {
    const state = this.stateAt(transaction, now);
    if (state === "ended" || state === "expired") {
      throw new SessionGone(`The session ${JSON.stringify(this.id)} has ${state}.`);
    }
    return transaction.space(this.space);
  }

  /** It holds for the session's sub-agents too. */
  setSwitch(transaction: Transaction, state: "running" | "stopped" | "ended"): void {
    const [session, key] = [transaction.space(this.space), this.#switches[0] as string];
    if (state === "running") session.delete(key);
    else session.set(key, state);
  }
}

/** With `over` laid over it. */
export function readContext(session: State, over?: Dict): Dict | undefined {
  const { context } = session.get("head") as ContextHead;
  return over ? { ...context, ...over } : (context ?? undefined);
}

export function writeContext(session: State, context: Dict | undefined): void {
  session.set("head", { context: (context as ContextHead["context"] | undefined) ?? null });
}
