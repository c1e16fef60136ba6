import type { Json, State } from "../state.js";

/** Keys lie in named spaces: one for each session with its sub-agents, and a few that all sessions share. */
export interface Transaction {
  space(name: string): State;
  /** Removes every key of a space, which the same piece of work must not use afterwards. */
  drop(name: string): void;
}

/** A space whose name begins so is kept in the order of its keys, which are ASCII. Only such a one has ranges. */
export const ORDERED = "ordered:";

export interface KeyRange {
  /** The least key that may be given. */
  readonly from?: string;
  /** Every key that is given sorts before this. */
  readonly before?: string;
  readonly limit: number;
  /** Begin at the greatest key. */
  readonly reverse?: boolean;
}

export interface Store {
  /** It commits over a network and holds no lock, so it is never given a `confirm`. */
  readonly isRemote?: boolean;
  /**
   * Runs `work` as one atomic step, with no effect if it throws, and answers once that is as durable as the store can
   * make it. `work` may be run several times.
   *
   * `confirm` runs once, just before the commit. If it throws, so does `transact`, and nothing of the work is kept.
   */
  transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T | Promise<T>;
  /** As `transact`, for work that writes nothing. It waits for no writer. */
  read<T>(work: (transaction: Transaction) => T): T | Promise<T>;
  /** All that a space holds at one moment. */
  entries(space: string): Promise<[string, Json][]>;
  /** A page of an `ORDERED` space. */
  range(space: string, range: KeyRange): Promise<[string, Json][]>;
  /** Rids its files of values that were replaced or deleted, where they linger in a log. */
  purge?(): Promise<void>;
  close(): Promise<void>;
}
