import { memoryStore, type Store, type Transaction } from "../runtime/index.js";
import type { Json } from "../runtime/state.js";
import { BufferedTransaction } from "../runtime/stores/buffered.js";

const BYTES_PER_KEY = 120;

/** Roughly what a value takes of the heap, and rather more than less. */
function bytesOf(value: Json | undefined): number {
  if (typeof value === "string") return 24 + 2 * value.length;
  if (typeof value !== "object" || value === null) return 16;
  let bytes = 48;
  for (const member of Object.values(value)) bytes += bytesOf(member);
  return bytes;
}

function entryBytes(key: string, value: Json | undefined): number {
  return value === undefined ? 0 : BYTES_PER_KEY + bytesOf(key) + bytesOf(value);
}

interface BoundedMemory {
  readonly store: Store;
  /** The store itself refuses nothing, so that an operator can still stop and end sessions. */
  isFull(): boolean;
}

/** A store in memory that knows how much all its sessions hold. */
export function boundedMemory(maxBytes: number): BoundedMemory {
  const inner = memoryStore();
  const bytesBySpace = new Map<string, number>();
  let total = 0;

  function resize(space: string, change: number): void {
    const bytes = (bytesBySpace.get(space) ?? 0) + change;
    if (bytes === 0) bytesBySpace.delete(space);
    else bytesBySpace.set(space, bytes);
    total += change;
  }

  function transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T | Promise<T> {
    return inner.transact((transaction) => {
      const buffered = new BufferedTransaction((space, key) => transaction.space(space).get(key));
      const result = work(buffered);
      confirm?.(result);
      for (const [space, changes] of buffered.changes) {
        const before = transaction.space(space);
        for (const [key, value] of changes) resize(space, entryBytes(key, value) - entryBytes(key, before.get(key)));
      }
      for (const space of buffered.dropped) resize(space, -(bytesBySpace.get(space) ?? 0));
      buffered.commitTo(transaction);
      return result;
    });
  }

  return {
    store: {
      transact,
      read: (work) => inner.read(work),
      entries: (space) => inner.entries(space),
      range: (space, range) => inner.range(space, range),
      close: () => inner.close(),
    },
    isFull: () => total >= maxBytes,
  };
}
