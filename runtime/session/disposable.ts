import { attempt } from "../../ir/attempt.js";
import { type Identity, REGISTRATION_PREFIX, REGISTRY, readRegistration, StoredSession } from "../registry.js";
import { readNumber, readText } from "../state.js";
import { ORDERED, type Transaction } from "../stores/store.js";
import { scheduleKey } from "./sweep.js";

/**
 * Begins the ids that a server picks. It picks none twice, so such a session may be forgotten, once it is over,
 * without the risk of its coming back clean.
 */
export const DISPOSABLE_PREFIX = "http-";

/** The disposable sessions by when they are over, and how many they are. */
export const DISPOSALS = `${ORDERED}disposals`;
const COUNT = "~count";
/** In a session's space, how many disposable sub-agents it has had. They are over when it is. */
const SUB_AGENTS = "disposable";

export function disposableCount(transaction: Transaction): number {
  return readNumber(transaction.space(DISPOSALS), COUNT);
}

function count(transaction: Transaction, change: number): void {
  transaction.space(DISPOSALS).set(COUNT, disposableCount(transaction) + change);
}

function keyAtExpiry(id: string, { expires = Number.POSITIVE_INFINITY }: Identity): string {
  return scheduleKey(id, expires);
}

/** Puts a registered session on the schedule, unless it is there or is not disposable. */
export function scheduleDisposal(transaction: Transaction, id: string): void {
  const registration = id.startsWith(DISPOSABLE_PREFIX) && readRegistration(transaction, id);
  if (!registration) return;
  const schedule = transaction.space(DISPOSALS);
  const isOpen =
    registration !== "ended" && typeof readRegistration(transaction, new StoredSession(registration).root) === "object";
  const key = isOpen ? keyAtExpiry(id, registration) : scheduleKey(id, 0);
  if (schedule.get(key) !== undefined) return;
  schedule.set(key, id);
  count(transaction, 1);
  if (!isOpen || registration.ids.length === 1) return;
  const session = transaction.space(new StoredSession(registration).space);
  const before = readNumber(session, SUB_AGENTS);
  session.set(`${SUB_AGENTS}:${before}`, id);
  session.set(SUB_AGENTS, before + 1);
}

/** Makes a session that is ending due at once, with the sub-agents of a root. */
export function hastenDisposal(transaction: Transaction, stored: StoredSession): void {
  const schedule = transaction.space(DISPOSALS);
  for (const id of [stored.id, ...(attempt(() => subAgentsOf(transaction, stored)) ?? [])]) {
    const key = keyAtExpiry(id, stored.identity);
    if (!id.startsWith(DISPOSABLE_PREFIX) || schedule.get(key) === undefined) continue;
    schedule.delete(key);
    schedule.set(scheduleKey(id, 0), id);
  }
}

function subAgentsOf(transaction: Transaction, { identity, space }: StoredSession): string[] {
  const session = transaction.space(space);
  const length = identity.ids.length === 1 ? readNumber(session, SUB_AGENTS) : 0;
  return Array.from({ length }, (_, index) => readText(session, `${SUB_AGENTS}:${index}`));
}

/** Erases the last mark of a session that was taken off the schedule. */
export function dispose(transaction: Transaction, id: string): void {
  transaction.space(REGISTRY).delete(REGISTRATION_PREFIX + id);
  count(transaction, -1);
}
