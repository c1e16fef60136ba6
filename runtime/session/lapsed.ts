import { secondsNow } from "../facilities.js";
import { counterOfCell, forgetLapsed, hasLapsed } from "../ledger/cells.js";
import { SHARED } from "../registry.js";
import { inBatches } from "../stores/batches.js";
import type { Transaction } from "../stores/store.js";
import type { Services } from "./services.js";
import { prefixed, SHADOW_PREFIX } from "./shadow.js";

/** A shared counter's key that is never used again would otherwise outlast its window for good. */
export async function pruneCounters(services: Services): Promise<void> {
  const { store, ledgers } = services;
  const now = secondsNow(services);
  const [live, shadow] = [ledgers.live, ledgers.shadow].map(
    (ledger) => new Map(ledger?.policy.counters.map((counter) => [counter.id, counter])),
  );
  const deletions: ((transaction: Transaction) => void)[] = [];
  for (const [key, cell] of await store.entries(SHARED)) {
    const isShadow = key.startsWith(SHADOW_PREFIX);
    const name = isShadow ? key.slice(SHADOW_PREFIX.length) : key;
    const counter = (isShadow ? shadow : live)?.get(counterOfCell(name) as string);
    if (!counter || !hasLapsed(cell, counter, now)) continue;
    deletions.push((transaction) => {
      const shared = transaction.space(SHARED);
      forgetLapsed(isShadow ? prefixed(shared) : shared, counter, name, now);
    });
  }
  await inBatches(store, deletions, (transaction, remove) => remove(transaction));
}
