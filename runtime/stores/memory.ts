import type { Json, State } from "../state.js";
import type { Store, Transaction } from "./store.js";

type Values = Map<string, Json>;

interface Change {
  readonly values: Values;
  readonly key: string;
  readonly before: Json | undefined;
  readonly earlier: Change | undefined;
}

class MemorySpace implements State {
  readonly values: Values = new Map();
  readonly #store: MemoryStore;

  constructor(store: MemoryStore) {
    this.#store = store;
  }

  get(key: string): Json | undefined {
    return this.values.get(key);
  }

  set(key: string, value: Json): void {
    this.#store.remember(this.values, key);
    this.values.set(key, value);
  }

  delete(key: string): void {
    this.#store.remember(this.values, key);
    this.values.delete(key);
  }
}

class MemoryStore implements Store, Transaction {
  readonly #spaces = new Map<string, MemorySpace>();
  #lastChange: Change | undefined;
  #dropped: string[] | undefined;

  space(name: string): State {
    let space = this.#spaces.get(name);
    if (!space) {
      space = new MemorySpace(this);
      this.#spaces.set(name, space);
    }
    return space;
  }

  drop(name: string): void {
    this.#dropped = [...(this.#dropped ?? []), name];
  }

  remember(values: Values, key: string): void {
    this.#lastChange = { values, key, before: values.get(key), earlier: this.#lastChange };
  }

  transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T {
    try {
      const result = work(this);
      confirm?.(result);
      if (this.#dropped) for (const name of this.#dropped) this.#spaces.delete(name);
      return result;
    } catch (error) {
      for (let change = this.#lastChange; change; change = change.earlier) {
        if (change.before === undefined) change.values.delete(change.key);
        else change.values.set(change.key, change.before);
      }
      throw error;
    } finally {
      this.#lastChange = undefined;
      this.#dropped = undefined;
    }
  }

  async entries(space: string): Promise<[string, Json][]> {
    return [...(this.#spaces.get(space)?.values ?? [])];
  }

  async close(): Promise<void> {}
}

/** State that lasts as long as this process. */
export function memoryStore(): Store {
  return new MemoryStore();
}
