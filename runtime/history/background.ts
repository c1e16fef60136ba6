import pLimit, { type LimitFunction } from "p-limit";
import { getOrInsert } from "../../ir/maps.js";
import type { Store } from "../stores/store.js";

const turns = new WeakMap<Store, LimitFunction>();

/** Starts work after what is under way on the store. Nobody waits for it, so what it fails at is left for next time. */
export function inBackground(store: Store, work: () => Promise<void>): void {
  const inTurn = getOrInsert(turns, store, () => pLimit(1));
  inTurn(work).catch(() => {});
}

export async function backgroundOf(store: Store): Promise<void> {
  await turns.get(store)?.(() => {});
}
