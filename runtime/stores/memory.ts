import { EmptyBTree } from "sorted-btree";
import type { Json, State } from "../state.js";
import { type KeyRange, ORDERED, type Store, type Transaction } from "./store.js";

/** A key's place, so that changing its value takes one lookup. */
interface ValueBox {
  value: Json;
}

type ValueBoxes = Map<string, ValueBox> | typeof EmptyBTree;

interface UndoStep {
  readonly slots: ValueBoxes;
  readonly key: string;
  readonly before: Json | undefined;
  readonly earlier: UndoStep | undefined;
}

/** What the running transaction has changed, latest first. */
interface UndoLog {
  last: UndoStep | undefined;
}

class MemorySpace implements State {
  readonly slots: ValueBoxes;
  readonly #undoLog: UndoLog;

  constructor(name: string, undoLog: UndoLog) {
    this.slots = name.startsWith(ORDERED) ? EmptyBTree.clone() : new Map();
    this.#undoLog = undoLog;
  }

  get(key: string): Json | undefined {
    return this.slots.get(key)?.value;
  }

  set(key: string, value: Json): void {
    const slot = this.#change(key);
    if (slot) slot.value = value;
    else this.slots.set(key, { value });
  }

  delete(key: string): void {
    this.#change(key);
    this.slots.delete(key);
  }

  #change(key: string): ValueBox | undefined {
    const slot = this.slots.get(key);
    this.#undoLog.last = { slots: this.slots, key, before: slot?.value, earlier: this.#undoLog.last };
    return slot;
  }
}

export class MemoryStore implements Store, Transaction {
  readonly #spaces = new Map<string, MemorySpace>();
  readonly #undoLog: UndoLog = { last: undefined };
  #dropped: string[] | undefined;
  #made: string[] | undefined;

  space(name: string): State {
    let space = this.#spaces.get(name);
    if (!space) {
      space = new MemorySpace(name, this.#undoLog);
      this.#spaces.set(name, space);
      this.#made = [...(this.#made ?? []), name];
    }
    return space;
  }

  drop(name: string): void {
    this.#dropped = [...(this.#dropped ?? []), name];
  }

  transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T {
    try {
      const result = work(this);
      confirm?.(result);
      if (this.#dropped) for (const name of this.#dropped) this.#spaces.delete(name);
      return result;
    } catch (error) {
      for (let change = this.#undoLog.last; change; change = change.earlier) {
        if (change.before === undefined) change.slots.delete(change.key);
        else change.slots.set(change.key, { value: change.before });
      }
      throw error;
    } finally {
      this.#undoLog.last = undefined;
      this.#dropped = undefined;
      if (this.#made) this.#discardUnused(this.#made);
    }
  }

  /** Looking for a session that is gone must leave nothing behind. */
  #discardUnused(names: readonly string[]): void {
    for (const name of names) if (this.#spaces.get(name)?.slots.size === 0) this.#spaces.delete(name);
    this.#made = undefined;
  }

  /** For a simulation, between one episode and the next. */
  dropAllBut(kept: readonly string[]): void {
    for (const name of this.#spaces.keys()) if (!kept.includes(name)) this.#spaces.delete(name);
  }

  async entries(space: string): Promise<[string, Json][]> {
    return Array.from(this.#spaces.get(space)?.slots.entries() ?? [], ([key, { value }]) => [key, value]);
  }

  async range(space: string, { from = "", before, limit, reverse }: KeyRange): Promise<[string, Json][]> {
    const slots = this.#spaces.get(space)?.slots;
    if (!slots || slots instanceof Map) return [];
    const page: [string, Json][] = [];
    for (const [key, { value }] of reverse ? slots.entriesReversed(before, undefined, true) : slots.entries(from)) {
      if (page.length === limit || key < from || (before !== undefined && key >= before)) break;
      page.push([key, value]);
    }
    return page;
  }

  read<T>(work: (transaction: Transaction) => T): T | Promise<T> {
    return this.transact(work);
  }

  async close(): Promise<void> {}
}

/** State that lasts as long as this process. */
export function memoryStore(): Store {
  return new MemoryStore();
}
