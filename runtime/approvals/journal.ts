import { type Json, readNumber } from "../state.js";
import { ORDERED, type Store, type Transaction } from "../stores/store.js";

// The latest state of each recent approval, in the order of their last changes. It outlives the approvals, so it holds
// none of their values. Changes are numbered, so that a reader in any process can follow them and miss none.

const JOURNAL = `${ORDERED}approvals`;
/** An entry is erased once this many changes have followed it. */
export const JOURNAL_LENGTH = 30_000;
/** These sort after every number. */
const LATEST = "~latest";
const indexKey = (id: string): string => `~id:${id}`;
const numberKey = (change: number): string => String(change).padStart(16, "0");

export interface Numbered<Entry> {
  readonly change: number;
  readonly entry: Entry;
}

export function latestChange(transaction: Transaction): number {
  return readNumber(transaction.space(JOURNAL), LATEST);
}

export function readEntry<Entry>(transaction: Transaction, id: string): Entry | undefined {
  const journal = transaction.space(JOURNAL);
  const key = /^\w+$/.test(id) ? (journal.get(indexKey(id)) as string | undefined) : undefined;
  return key === undefined ? undefined : (journal.get(key) as Entry);
}

export function writeEntry(transaction: Transaction, entry: { readonly id: string }): void {
  const journal = transaction.space(JOURNAL);
  const change = latestChange(transaction) + 1;
  const earlier = journal.get(indexKey(entry.id)) as string | undefined;
  if (earlier) journal.delete(earlier);
  const oldestKey = numberKey(change - JOURNAL_LENGTH);
  const oldest = change > JOURNAL_LENGTH && (journal.get(oldestKey) as { id: string } | undefined);
  if (oldest) for (const key of [oldestKey, indexKey(oldest.id)]) journal.delete(key);
  journal.set(LATEST, change);
  journal.set(numberKey(change), entry as Json);
  journal.set(indexKey(entry.id), numberKey(change));
}

/** The entries after a change, oldest first, or else those before one, newest first. */
export async function readEntries<Entry>(
  store: Store,
  { after, before, limit }: { readonly after?: number; readonly before?: number; readonly limit: number },
): Promise<Numbered<Entry>[]> {
  const entries = await store.range(JOURNAL, {
    from: numberKey((after ?? 0) + 1),
    before: before === undefined ? "~" : numberKey(before),
    limit,
    reverse: after === undefined,
  });
  return entries.map(([key, entry]) => ({ change: Number(key), entry: entry as Entry }));
}
