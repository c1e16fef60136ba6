import type { Json, State } from "../state.js";
import type { Transaction } from "./store.js";

/** New values by key. Undefined deletes. */
export type Changes = Map<string, Json | undefined>;

/** A transaction that reads through to a store and keeps its writes aside until they are committed. */
export class BufferedTransaction implements Transaction {
  readonly changes = new Map<string, Changes>();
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
      return changes?.has(key) ? changes.get(key) : this.#read(name, key);
    };
    return { get, set, delete: (key) => set(key, undefined) };
  }

  drop(name: string): void {
    this.changes.delete(name);
    this.dropped.add(name);
  }
}
