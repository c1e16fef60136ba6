import { attempt } from "../../ir/attempt.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import type { Policy } from "../../ir/policy.js";
import { openedBy, removeApproval } from "../approvals/record.js";
import { type Facilities, logEvent, secondsNow } from "../facilities.js";
import { fileEnd, finishChore } from "../history/upkeep.js";
import {
  prepareStore,
  REGISTRATION_PREFIX,
  REGISTRY,
  readControl,
  readRegistration,
  register,
  SHARED,
  StoredSession,
  writeControl,
} from "../registry.js";
import type { Transaction } from "../stores/store.js";
import { DISPOSALS, disposableCount, dispose, hastenDisposal, scheduleDisposal } from "./disposable.js";
import { DUE, fileAsDue, idleFrom } from "./idle.js";
import { type Block, blocksIn, currentIn, replaceRestriction } from "./restrictions.js";
import { type SessionStatus, statusOf } from "./status.js";
import { completeSchedule, sweepDue } from "./sweep.js";
import { requireKnown } from "./vocabulary.js";

const SWEPT_AT_ONCE = 20;

export interface BlockOptions {
  /** How long it lasts. By default, until it is lifted. */
  readonly seconds?: number;
}

/** The operator's side of sessions. A switch is thrown before it is logged, so a broken log cannot keep it open. */
export class SessionControl {
  readonly #facilities: Facilities;
  readonly #policy: (() => Policy) | undefined;

  constructor(facilities: Facilities, policy?: () => Policy) {
    this.#facilities = facilities;
    this.#policy = policy;
  }

  /** Those that have not ended, oldest first. One that has expired or is damaged has a `problem` for its status. */
  async list(): Promise<(SessionStatus | { readonly id: string; readonly problem: string })[]> {
    const { store } = this.#facilities;
    const now = secondsNow(this.#facilities);
    const sessions = (await store.entries(REGISTRY))
      .filter(([key, value]) => key.startsWith(REGISTRATION_PREFIX) && value !== "ended")
      .map(([, identity]) => new StoredSession(identity as StoredSession["identity"]))
      .sort((left, right) => left.identity.began - right.identity.began);
    const listed = [];
    for (const stored of sessions) {
      try {
        const status = await store.read((transaction) =>
          stored.stateAt(transaction, now) === "ended" ? undefined : statusOf(transaction, stored, now),
        );
        if (status) listed.push(status);
      } catch (error) {
        listed.push({ id: stored.id, problem: (error as Error).message });
      }
    }
    return listed;
  }

  /** Denies every call of the session and its sub-agents, and keeps their state. */
  stop(id: string): Promise<void> {
    return this.#change("stop", { session: id }, (store) => StoredSession.find(store, id).setSwitch(store, "stopped"));
  }

  resume(id: string): Promise<void> {
    return this.#change("resume", { session: id }, (store) =>
      StoredSession.find(store, id).setSwitch(store, "running"),
    );
  }

  /** Holds for sessions opened later too. */
  stopAll(): Promise<void> {
    return this.#change("stop", { all: true }, (store) => writeControl(store.space(SHARED), true));
  }

  /** Sessions that were stopped one by one stay stopped. */
  resumeAll(): Promise<void> {
    return this.#change("resume", { all: true }, (store) => writeControl(store.space(SHARED), false));
  }

  /** Whether `stopAll` is in force. */
  async allStopped(): Promise<boolean> {
    return this.#facilities.store.read((transaction) => readControl(transaction.space(SHARED)).stopped);
  }

  /** Holds the session and its sub-agents to this profile as well as their own. It replaces an earlier pin. */
  async pin(id: string, profile: string): Promise<void> {
    await requireKnown(this.#facilities.store, this.#policy?.(), "profile", profile);
    await this.#restrict("pin", { session: requireId(id) }, { pin: profile });
  }

  /** This and the two that lift a block say whether there was anything to lift. */
  async unpin(id: string): Promise<boolean> {
    return this.#restrict("unpin", { session: requireId(id) });
  }

  /** Takes an action, or those of an `@tag`, away from the session and its sub-agents. */
  async block(id: string, action: string, options?: BlockOptions): Promise<void> {
    await this.#block(requireId(id), action, options);
  }

  async unblock(id: string, action: string): Promise<boolean> {
    return this.#restrict("unblock", { session: requireId(id), action: String(action) });
  }

  /** Holds for sessions opened later too. */
  blockAll(action: string, options?: BlockOptions): Promise<void> {
    return this.#block(null, action, options);
  }

  /** A block on one session stays. */
  unblockAll(action: string): Promise<boolean> {
    return this.#restrict("unblock", { session: null, action: String(action) });
  }

  /** Those of `blockAll` that are in force. */
  async blocks(): Promise<Block[]> {
    const now = secondsNow(this.#facilities);
    return this.#facilities.store.read((transaction) => blocksIn(currentIn(transaction.space(SHARED), now)));
  }

  /** Ends the disposable sessions that have expired, erases every mark of those that are over, and counts the rest. */
  async prune(): Promise<number> {
    const { store } = this.#facilities;
    await store.transact(prepareStore);
    await completeSchedule(store, DISPOSALS, REGISTRY, (transaction, key) =>
      scheduleDisposal(transaction, key.slice(REGISTRATION_PREFIX.length)),
    );
    await this.#endDue(DISPOSALS, endAndDispose, {});
    return store.read(disposableCount);
  }

  /** Frees a session's state for good. Its id can never be opened again. */
  async end(id: string): Promise<void> {
    await this.#change("end", { session: id }, (transaction) => endSession(transaction, id));
    await finishChore(this.#facilities.store, id);
  }

  /** Ends some of the sessions that have passed their `idleSeconds`. Opening a new such session does so too. */
  sweepIdle(): Promise<void> {
    return this.#endDue(DUE, endIfIdle, { idle: true }, SWEPT_AT_ONCE);
  }

  async #endDue(schedule: string, end: typeof endIfIdle, fields: object, most?: number): Promise<void> {
    const now = secondsNow(this.#facilities);
    const logEnd = (hasEnded: boolean, id: string): unknown =>
      hasEnded && logEvent(this.#facilities, "end", { session: id, ...fields });
    await sweepDue(this.#facilities.store, schedule, now, (store, id) => end(store, id, now), logEnd, most);
  }

  async #block(session: string | null, action: string, options: BlockOptions = {}): Promise<void> {
    refuseUnknownOptions("block", options, { seconds: true });
    const { seconds } = options;
    if (seconds !== undefined && !(Number.isFinite(seconds) && seconds > 0))
      throw new RangeError("A block's seconds must be a number above zero.");
    await requireKnown(this.#facilities.store, this.#policy?.(), "action", action);
    const block = seconds === undefined ? { action } : { action, until: secondsNow(this.#facilities) + seconds };
    await this.#restrict("block", { session, action }, block);
  }

  async #restrict(
    event: string,
    subject: { readonly session: string | null; readonly action?: string },
    next?: Block | { readonly pin: string },
  ): Promise<boolean> {
    const { session, action } = subject;
    const now = secondsNow(this.#facilities);
    const details = next && ("pin" in next ? { profile: next.pin } : { until: next.until });
    return this.#change(event, { ...(session === null ? { all: true } : { session }), action, ...details }, (store) => {
      const state = session === null ? store.space(SHARED) : StoredSession.find(store, session).enter(store, now);
      return replaceRestriction(state, subject, next && { session, ...next }, now);
    });
  }

  async #change<T>(event: string, fields: object, change: (transaction: Transaction) => T): Promise<T> {
    const result = await this.#facilities.store.transact((transaction) => {
      prepareStore(transaction);
      return change(transaction);
    });
    await logEvent(this.#facilities, event, fields).catch((cause: Error) => {
      throw new Error(`The ${event} took effect, but was not logged. ${cause.message}`, { cause });
    });
    return result;
  }
}

/** A missing id must not be taken for every session. */
function requireId(id: string): string {
  if (typeof id !== "string") throw new TypeError("A session's id is a string.");
  return id;
}

function endSession(transaction: Transaction, id: string): void {
  const stored = StoredSession.find(transaction, id);
  register(transaction, id, "ended");
  hastenDisposal(transaction, stored);
  if (stored.identity.ids.length === 1) {
    // A session that is too damaged to read can still be ended. Its approvals, sub-agents and events then expire.
    const approvals = attempt(() => openedBy(transaction.space(stored.space)));
    for (const approval of approvals ?? []) removeApproval(transaction, approval);
    attempt(() => fileEnd(transaction, stored));
    transaction.drop(stored.space);
  } else if (stored.stateAt(transaction, 0) !== "ended") stored.setSwitch(transaction, "ended");
}

/** One that has been used meanwhile is filed again. */
function endIfIdle(transaction: Transaction, id: string, now: number): boolean {
  const identity = readRegistration(transaction, id);
  if (identity === undefined || identity === "ended") return false;
  const time = idleFrom(transaction.space(new StoredSession(identity).space)) ?? now;
  if (time > now) fileAsDue(transaction, id, time);
  else endSession(transaction, id);
  return time <= now;
}

/** Says whether a session had to be ended for it. */
function endAndDispose(transaction: Transaction, id: string): boolean {
  const registration = readRegistration(transaction, id);
  const mustEnd = typeof registration === "object" && registration.ids.length === 1;
  if (mustEnd) endSession(transaction, id);
  dispose(transaction, id);
  return mustEnd;
}
