import { secondsNow } from "../facilities.js";
import { counterOfCell, forgetLapsed, lapsesAt } from "../ledger/cells.js";
import { SHARED } from "../registry.js";
import type { State } from "../state.js";
import { ORDERED, type Transaction } from "../stores/store.js";
import type { Ledgers, Services } from "./services.js";
import { prefixed, SHADOW_PREFIX } from "./shadow.js";
import { completeSchedule, scheduleKey, sweepDue } from "./sweep.js";

/** The cells of shared counters, by when each is next worth a look. */
const LAPSES = `${ORDERED}lapses`;
/** A counter that this policy lacks may be that of another on the same store. */
const UNKNOWN_SECONDS = 24 * 3600;

const nameOf = (key: string): string => (key.startsWith(SHADOW_PREFIX) ? key.slice(SHADOW_PREFIX.length) : key);

function schedule(transaction: Transaction, key: string, time = 0): void {
  if (counterOfCell(nameOf(key)) !== undefined) transaction.space(LAPSES).set(scheduleKey(key, time), key);
}

/** The state that sessions share, which puts each new cell on the schedule. */
export function sharedState(transaction: Transaction, { live, shadow }: Ledgers): State {
  const shared = transaction.space(SHARED);
  if (!live.sharesWindows && !shadow?.sharesWindows) return shared;
  return {
    get: (key) => shared.get(key),
    set(key, value) {
      if (shared.get(key) === undefined) schedule(transaction, key);
      shared.set(key, value);
    },
    delete: (key) => shared.delete(key),
  };
}

function forgetOrPostpone(transaction: Transaction, ledgers: Ledgers, key: string, now: number): void {
  const name = nameOf(key);
  const shared = transaction.space(SHARED);
  const cell = shared.get(key);
  if (cell === undefined) return;
  const ledger = name === key ? ledgers.live : ledgers.shadow;
  const counter = ledger?.policy.counters.find(({ id }) => id === counterOfCell(name));
  const time = counter ? lapsesAt(cell, counter) : now + UNKNOWN_SECONDS;
  if (counter && time <= now) forgetLapsed(name === key ? shared : prefixed(shared), counter, name, now);
  // Never so soon that rounding makes it due again in this sweep.
  else if (Number.isFinite(time)) schedule(transaction, key, Math.max(time, now + 0.01));
}

/** A shared counter's key that is never used again would otherwise outlast its window for good. */
export async function pruneCounters(services: Services): Promise<void> {
  const { store, ledgers } = services;
  const now = secondsNow(services);
  await completeSchedule(store, LAPSES, SHARED, schedule);
  await sweepDue(store, LAPSES, now, (transaction, key) => forgetOrPostpone(transaction, ledgers, key, now));
}
