import type { Money } from "../../ir/action.js";
import { APPROVALS, openedBy, removeApproval } from "../approvals/record.js";
import { decimalToText } from "../decimal.js";
import { type Facilities, logEvent, secondsNow } from "../facilities.js";
import { readTally } from "../ledger/tally.js";
import { type Bound, boundsReached } from "../provenance/index.js";
import {
  prepareStore,
  REGISTRATION_PREFIX,
  REGISTRY,
  readControl,
  readRegistration,
  register,
  type SessionState,
  SHARED,
  StoredSession,
  writeControl,
} from "../registry.js";
import type { Json } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { stepsTaken } from "./calls.js";
import { DISPOSALS, disposableCount, dispose, hastenDisposal, scheduleDisposal } from "./disposable.js";
import { DUE, dueKey, fileAsDue, idleFrom } from "./idle.js";
import { completeSchedule, sweepDue } from "./sweep.js";

const SWEPT_AT_ONCE = 20;

export interface SessionStatus {
  readonly id: string;
  readonly state: SessionState;
  readonly parent?: string;
  /** Seconds since 1970. This and what follows are the same for a session and its sub-agents. */
  readonly began: number;
  readonly steps: number;
  readonly taint: readonly string[];
  readonly data: readonly string[];
  /** Used or reserved. */
  readonly tokens: number;
  readonly spent: Money;
  /** The records of provenance that have outgrown their bounds. Absent while none has. */
  readonly boundsReached?: readonly Bound[];
}

export function statusOf(transaction: Transaction, stored: StoredSession, now: number): SessionStatus {
  const session = stored.enter(transaction, now);
  const { ids, began } = stored.identity;
  const state = readControl(transaction.space(SHARED)).stopped ? "stopped" : stored.stateAt(transaction, now);
  const { taint, data, tokens, spent } = readTally(session);
  const steps = stepsTaken(session);
  const bounds = boundsReached(session);
  return {
    id: stored.id,
    state,
    parent: ids[1],
    began,
    steps,
    taint: [...taint],
    data: [...data],
    tokens,
    spent: decimalToText(spent),
    ...(bounds.length > 0 && { boundsReached: [...bounds] }),
  };
}

/** The operator's side of sessions. A switch is thrown before it is logged, so a broken log cannot keep it open. */
export class SessionControl {
  readonly #facilities: Facilities;

  constructor(facilities: Facilities) {
    this.#facilities = facilities;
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

  /** Ends the disposable sessions that have expired, erases every mark of those that are over, and counts the rest. */
  async prune(): Promise<number> {
    const { store } = this.#facilities;
    await store.transact(prepareStore);
    await completeSchedule(store, DISPOSALS, REGISTRY, (transaction, key) =>
      scheduleDisposal(transaction, key.slice(REGISTRATION_PREFIX.length)),
    );
    const logEnd = (hasEnded: boolean, id: string): unknown =>
      hasEnded && logEvent(this.#facilities, "end", { session: id });
    await sweepDue(store, DISPOSALS, secondsNow(this.#facilities), endAndDispose, logEnd);
    return store.read(disposableCount);
  }

  /** Frees a session's state for good. Its id can never be opened again. */
  end(id: string): Promise<void> {
    return this.#change("end", { session: id }, (transaction) => endSession(transaction, id));
  }

  /** Ends some of the sessions that have passed their `idleSeconds`. Opening a new such session does so too. */
  async sweepIdle(): Promise<void> {
    const { store } = this.#facilities;
    const now = secondsNow(this.#facilities);
    const due = await store.range(DUE, { before: dueKey(Math.floor(now)), limit: SWEPT_AT_ONCE });
    const sweep = async ([key, id]: [string, Json]): Promise<void> => {
      const hasEnded = await store.transact((transaction) => endIfIdle(transaction, key, id as string, now));
      if (hasEnded) await logEvent(this.#facilities, "end", { session: id, idle: true });
    };
    await Promise.all(due.map(sweep));
  }

  async #change(event: string, fields: object, change: (transaction: Transaction) => void): Promise<void> {
    await this.#facilities.store.transact((transaction) => {
      prepareStore(transaction);
      change(transaction);
    });
    try {
      await logEvent(this.#facilities, event, fields);
    } catch (cause) {
      throw new Error(`The ${event} took effect, but was not logged. ${(cause as Error).message}`, { cause });
    }
  }
}

function endSession(transaction: Transaction, id: string): void {
  const stored = StoredSession.find(transaction, id);
  register(transaction, id, "ended");
  hastenDisposal(transaction, stored);
  if (stored.identity.ids.length === 1) {
    for (const approval of approvalsOf(transaction, stored)) removeApproval(transaction.space(APPROVALS), approval);
    transaction.drop(stored.space);
  } else if (stored.stateAt(transaction, 0) !== "ended") stored.setSwitch(transaction, "ended");
}

/** One that has been used meanwhile is filed again. */
function endIfIdle(transaction: Transaction, key: string, id: string, now: number): boolean {
  transaction.space(DUE).delete(key);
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

/** A session that is too damaged to say can still be ended, and its approvals expire. */
function approvalsOf(transaction: Transaction, stored: StoredSession): readonly string[] {
  try {
    return openedBy(transaction.space(stored.space));
  } catch {
    return [];
  }
}
