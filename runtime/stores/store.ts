import type { Json, State } from "../state.js";

/** Keys lie in named spaces: one for each session with its sub-agents, and a few that all sessions share. */
export interface Transaction {
  space(name: string): State;
  /** Removes every key of a space, which this transaction must not use afterwards. */
  drop(name: string): void;
}

export interface Store {
  /**
   * Runs `work` as one atomic step, with no effect if it throws. It may be run several times.
   *
   * `confirm` runs once, on the result that counts. If it throws, so does `transact`, and a store that holds a lock
   * meanwhile keeps nothing of the work.
   */
  transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T | Promise<T>;
  /** All that a space holds at one moment. */
  entries(space: string): Promise<[string, Json][]>;
  close(): Promise<void>;
}
