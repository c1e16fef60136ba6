import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Store, Transaction } from "./store.js";

const BATCH_SIZE = 200;

/** Works on many items in short transactions, so that no call waits long for the store. */
export async function inBatches<Item>(
  store: Store,
  items: readonly Item[],
  work: (transaction: Transaction, item: Item) => void,
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    await store.transact((transaction) => {
      for (const item of items.slice(start, start + BATCH_SIZE)) work(transaction, item);
    });
    await letOthersRun();
  }
}
