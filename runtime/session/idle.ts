import type { StoredSession } from "../registry.js";
import type { State } from "../state.js";
import { ORDERED, type Transaction } from "../stores/store.js";
import { scheduleKey } from "./sweep.js";

/** After this long without use, the sessions of hooks and proxies end. Claude Code keeps a conversation as long. */
export const IDLE_SECONDS = 30 * 24 * 3600;

/** Sessions by the earliest time at which they may be idle, so that a sweep reads no others. */
export const DUE = `${ORDERED}due`;

/** So that few calls write it, the time of the last use may be behind by this share of the idle time. */
const SLACK = 0.001;

type LastUse = { readonly idleSeconds: number; readonly last: number };

/** When the session will be idle unless it is used. Undefined if it has no such limit. */
export function idleFrom(session: State): number | undefined {
  const use = session.get("use") as LastUse | undefined;
  return use && use.last + use.idleSeconds * (1 + SLACK);
}

export function fileAsDue(transaction: Transaction, id: string, time: number): void {
  transaction.space(DUE).set(scheduleKey(id, time), id);
}

/** Gives a session an idle time, and says whether it had none before. */
export function limitIdleTime(
  transaction: Transaction,
  { id, space }: StoredSession,
  idleSeconds: number,
  now: number,
): boolean {
  const session = transaction.space(space);
  if (idleFrom(session) !== undefined) return false;
  session.set("use", { idleSeconds, last: now });
  fileAsDue(transaction, id, idleFrom(session) as number);
  return true;
}

export function noteUse(session: State, now: number): void {
  const use = session.get("use") as LastUse | undefined;
  if (use && now - use.last > use.idleSeconds * SLACK) session.set("use", { ...use, last: now });
}
