import { setImmediate as letOthersRun } from "node:timers/promises";
import { sha256 } from "../digest.js";
import type { Json } from "../state.js";
import { inBatches } from "../stores/batches.js";
import type { Store, Transaction } from "../stores/store.js";

// A schedule is an ordered space that lists names by when each is due, so that a sweep reads no others.

const PAGE_SIZE = 200;
/** It sorts after every time. */
const COMPLETE = "~complete";

function dueKey(milliseconds: number): string {
  return Math.min(Math.ceil(milliseconds), Number.MAX_SAFE_INTEGER).toString().padStart(16, "0");
}

export function scheduleKey(name: string, seconds: number): string {
  return `${dueKey(seconds * 1000)}:${sha256(JSON.stringify(name)).slice(0, 24)}`;
}

/** Once in a store's life, shows `add` all that `source` holds, which may be older than the schedule. */
export async function completeSchedule(
  store: Store,
  schedule: string,
  source: string,
  add: (transaction: Transaction, key: string) => void,
): Promise<void> {
  if (await store.read((transaction) => transaction.space(schedule).get(COMPLETE))) return;
  await inBatches(store, await store.entries(source), (transaction, [key]) => add(transaction, key));
  await store.transact((transaction) => transaction.space(schedule).set(COMPLETE, true));
}

/** Takes the `most` names that are due first off the schedule, each in one transaction with `visit`. `then` follows it. */
export async function sweepDue<T>(
  store: Store,
  schedule: string,
  now: number,
  visit: (transaction: Transaction, name: string) => T,
  then?: (result: T, name: string) => unknown,
  most = Number.POSITIVE_INFINITY,
): Promise<void> {
  const take = async ([key, name]: [string, Json]): Promise<void> => {
    const taken = await store.transact((transaction) => {
      // Another process may have taken it first.
      if (transaction.space(schedule).get(key) === undefined) return undefined;
      transaction.space(schedule).delete(key);
      return { result: visit(transaction, name as string) };
    });
    if (taken) await then?.(taken.result, name as string);
  };
  for (let left = most; left > 0; left -= PAGE_SIZE) {
    const due = await store.range(schedule, {
      before: dueKey(Math.floor(now * 1000) + 1),
      limit: Math.min(left, PAGE_SIZE),
    });
    if (due.length === 0) return;
    await Promise.all(due.map(take));
    await letOthersRun();
  }
}
