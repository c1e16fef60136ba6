import type { Settled } from "../files/write-queue.js";
import { applyChanges, type Json, type State } from "../state.js";
import type { Transaction } from "./store.js";

/** A transaction that reads through to a store and keeps its writes aside until they are committed. */
export class BufferedTransaction implements Transaction {
  /** New values by space and key. Undefined deletes. */
  readonly changes = new Map<string, Map<string, Json | undefined>>();
  readonly dropped = new Set<string>();
  readonly #read: (space: string, key: string) => Json | undefined;

  constructor(read: (space: string, key: string) => Json | undefined) {
    this.#read = read;
  }

  space(name: string): State {
    const set = (key: string, value: Json | undefined): void => {
      this.changes.set(name, (this.changes.get(name) ?? new Map()).set(key, value));
    };
    const get = (key: string): Json | undefined => {
      const changes = this.changes.get(name);
      if (changes?.has(key)) return changes.get(key);
      return this.dropped.has(name) ? undefined : this.#read(name, key);
    };
    return { get, set, delete: (key) => set(key, undefined) };
  }

  drop(name: string): void {
    this.changes.delete(name);
    this.dropped.add(name);
  }

  commitTo(target: Transaction): void {
    for (const name of this.dropped) target.drop(name);
    for (const [name, changes] of this.changes) applyChanges(target.space(name), changes);
  }
}

/** Runs one of several pieces of work that share a transaction. If it throws, the others go on without it. */
export function runNested<T>(outer: Transaction, work: (transaction: Transaction) => T): Settled<T> {
  const nested = new BufferedTransaction((space, key) => outer.space(space).get(key));
  let value: T;
  try {
    value = work(nested);
  } catch (error) {
    return { error };
  }
  nested.commitTo(outer);
  return { value };
}
