import { type Dict, isDict } from "../../ir/data.js";
import { CLEAN, readTally, writeTally } from "../ledger/tally.js";
import type { Provenance } from "../provenance/index.js";
import {
  type Identity,
  type Labels,
  prepareStore,
  readContext,
  readRegistration,
  register,
  SessionGone,
  SHARED,
  StoredSession,
  writeContext,
} from "../registry.js";
import type { State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { scheduleDisposal } from "./disposable.js";
import { fingerprint, MAX_ID_LENGTH } from "./fingerprint.js";
import type { SessionTransaction } from "./services.js";
import { inShadow } from "./shadow.js";

export interface SubAgentOptions {
  /** Random if absent. An id that the store knows opens that session again. */
  readonly id?: string;
  /** For a session, the user's own words. For a sub-agent, its task, which vouches only while the session is clean. */
  readonly prompt?: string;
  readonly actor?: string;
  readonly trust?: string;
  /** To find it by. The first that are given hold, and a sub-agent's are laid over its parent's. */
  readonly labels?: Labels;
}

export interface SessionOptions extends SubAgentOptions {
  /** Facts from the host, laid over those that the session has. */
  readonly context?: Dict;
  /** The person for whom the agent acts, by their name as an approver. They cannot approve its calls. */
  readonly user?: string;
  /** Counted from when the session was first opened. By default it never expires. */
  readonly expiresInSeconds?: number;
  /** Once it has not been used for this long, it may be ended. The first that is given holds. */
  readonly idleSeconds?: number;
}

/** A call is decided once for each ancestor. */
const MAX_DEPTH = 100;

const isText = (value: unknown): boolean => typeof value === "string";
const isDuration = (value: unknown): boolean => Number.isFinite(value) && (value as number) > 0;
export const LABEL_LIMITS = { count: 32, name: /^[\w./-]{1,64}$/, length: 256 };
const areLabels = (value: unknown): boolean =>
  isDict(value) &&
  Object.keys(value).length <= LABEL_LIMITS.count &&
  Object.entries(value).every(
    ([name, text]) => LABEL_LIMITS.name.test(name) && typeof text === "string" && text.length <= LABEL_LIMITS.length,
  );
const SUB_AGENT_OPTIONS = {
  id: (value: unknown) => typeof value === "string" && value !== "" && value.length <= MAX_ID_LENGTH,
  prompt: isText,
  actor: isText,
  trust: isText,
  labels: areLabels,
};
const SESSION_OPTIONS = {
  ...SUB_AGENT_OPTIONS,
  context: (value: unknown) => typeof fingerprint({ tool: "", context: value as Dict }) === "string",
  user: isText,
  expiresInSeconds: isDuration,
  idleSeconds: isDuration,
};

/** A misspelt `trust` must not open a session at the default level. */
export function requireOptions(options: SessionOptions, parent: StoredSession | undefined): void {
  const known = new Map(Object.entries(parent ? SUB_AGENT_OPTIONS : SESSION_OPTIONS));
  if (parent && parent.identity.ids.length > MAX_DEPTH) {
    throw new RangeError(`Sub-agents nest at most ${MAX_DEPTH} deep.`);
  }
  if (!isDict(options)) throw new TypeError("A session's options are an object.");
  for (const [name, value] of Object.entries(options)) {
    const fits = known.get(name);
    if (!fits) throw new TypeError(`There is no option "${name}". There are: ${[...known.keys()].join(", ")}.`);
    if (value != null && !fits(value)) throw new TypeError(`The session's ${name} is not valid.`);
  }
}

function newIdentity(id: string, options: SessionOptions, parent: Identity | undefined, now: number): Identity {
  const above = parent?.callers[0];
  const caller = {
    actor: options.actor ?? above?.actor,
    trust: options.trust ?? above?.trust,
    depth: parent?.ids.length ?? 0,
  };
  const labelled = options.labels && { labels: { ...parent?.labels, ...options.labels } };
  if (parent) return { ...parent, ...labelled, ids: [id, ...parent.ids], callers: [caller, ...parent.callers] };
  const expires = options.expiresInSeconds ? now + options.expiresInSeconds : undefined;
  return { ids: [id], callers: [caller], user: options.user ?? undefined, began: now, expires, ...labelled };
}

function requireSame({ id, identity }: StoredSession, options: SessionOptions, parent?: StoredSession): void {
  const opened = { ...identity.callers[0], user: identity.user, parent: identity.ids[1] };
  const given = { ...options, parent: parent?.id };
  for (const name of ["actor", "trust", "user", "parent"] as const) {
    if (given[name] != null && given[name] !== opened[name]) {
      throw new Error(`The session ${JSON.stringify(id)} was opened with another ${name}.`);
    }
  }
}

/** Lets the live policy's provenance, and the shadow's, hear a prompt and context. */
export function hear({ transaction, ledgers, stored }: SessionTransaction, { prompt, context }: SessionOptions): void {
  const { live, shadow } = ledgers;
  const session = transaction.space(stored.space);
  if (context) writeContext(session, readContext(session, JSON.parse(JSON.stringify(context))));
  const tell = (provenance: Provenance, state: State): void => {
    if (context) provenance.hearContext(state, context);
    if (!prompt) return;
    if (stored.identity.ids.length === 1) provenance.hearUser(state, prompt);
    else provenance.hearDelegation(state, prompt, readTally(state).taint.length > 0);
  };
  tell(live.provenance, session);
  if (shadow)
    inShadow({ session, shared: transaction.space(SHARED) }, (states) => tell(shadow.provenance, states.session));
}

/** Finds the session of this id, or makes it if the store has never known one. */
export function findOrCreate(
  transaction: Transaction,
  id: string,
  options: SessionOptions,
  parent: StoredSession | undefined,
  now: number,
): StoredSession {
  const known = readRegistration(transaction, id) !== undefined;
  prepareStore(transaction);
  parent?.enter(transaction, now);
  if (known) {
    const found = StoredSession.find(transaction, id);
    requireSame(found, options, parent);
    found.enter(transaction, now);
    return found;
  }
  const stored = new StoredSession(newIdentity(id, options, parent?.identity, now));
  register(transaction, id, stored.identity);
  scheduleDisposal(transaction, id);
  if (!parent) {
    const session = transaction.space(stored.space);
    if (session.get("head") !== undefined)
      throw new SessionGone(`The store's record of ${JSON.stringify(id)} is lost.`);
    writeContext(session, undefined);
    writeTally(session, CLEAN);
  }
  return stored;
}
