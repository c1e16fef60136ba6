import type { Counter } from "../../ir/action.js";
import type { Scalar } from "../../ir/expression.js";
import { type Decimal, minus, plus } from "../decimal.js";
import { sha256 } from "../digest.js";
import type { State } from "../state.js";

// One counter under one key. A windowed cell also queues its events, each under a key of its own, so that the window
// is exact and a call costs the same however many lie in it.

type Cell = {
  /** The count, the sum or the last value. */
  readonly value: Scalar | null;
  /** How often it was reset. */
  readonly epoch: number;
  /** The queue runs from `first` up to `end`. */
  readonly first: number;
  readonly end: number;
  readonly oldest: number;
  readonly newest: number;
};
type Event = readonly [time: number, amount: Decimal];

const EMPTY: Cell = { value: null, epoch: 0, first: 0, end: 0, oldest: 0, newest: 0 };
const SIZE = "cells";

/** Gives the names of a counter's cells. */
export function cellNamer(counter: Counter): (key: Scalar | null) => string {
  const prefix = `c:${JSON.stringify(counter.id)}`;
  // A call nearly always updates the cell that it asked about, and a name costs more to build than to look up.
  let lastKey: Scalar | null = null;
  let lastName = `${prefix}null`;
  return (key) => {
    if (key !== lastKey) {
      lastKey = key;
      lastName = prefix + (typeof key !== "string" ? key : key.length > 80 ? `#${sha256(key)}` : `"${key}`);
    }
    return lastName;
  };
}

function eventName(cell: string, index: number): string {
  return `e${index}${cell}`;
}

/** How many cells and events the state holds. */
export function cellCount(state: State): number {
  return (state.get(SIZE) as number | undefined) ?? 0;
}

function resize(state: State, counter: Counter, change: number): void {
  if (change !== 0 && counter.scope === "session") state.set(SIZE, cellCount(state) + change);
}

function save(state: State, counter: Counter, name: string, before: Cell, after: Cell): Cell {
  for (let index = before.first; index < after.first; index++) state.delete(eventName(name, index));
  resize(state, counter, (before === EMPTY ? 1 : 0) + (after.end - after.first) - (before.end - before.first));
  state.set(name, after);
  return after;
}

function withoutOld(state: State, name: string, cell: Cell, cutoff: number): Cell {
  let { value, first } = cell;
  // Ever longer runs, so that a remote store needs few rounds.
  for (let run = 2; ; run *= 2) {
    const length = Math.min(run, cell.end - first);
    const events = Array.from({ length }, (_, index) => state.get(eventName(name, first + index)) as Event | undefined);
    if (length === 0 || events.includes(undefined)) throw new Error("A counter's stored state is damaged.");
    for (const [time, amount] of events as Event[]) {
      if (time > cutoff) return { ...cell, value, first, oldest: time };
      value = minus(value as Decimal, amount);
      first++;
    }
  }
}

/** The cell as of `now`. */
export function readCell(state: State, counter: Counter, name: string, now: number): Cell {
  const cell = (state.get(name) as Cell | undefined) ?? EMPTY;
  if (counter.windowSeconds === null || cell.value === null) return cell;
  const cutoff = now - counter.windowSeconds;
  if (cell.oldest > cutoff) return cell;
  const current =
    cell.newest <= cutoff ? { ...cell, value: null, first: cell.end } : withoutOld(state, name, cell, cutoff);
  return save(state, counter, name, cell, current);
}

export function addToCell(state: State, counter: Counter, name: string, amount: Scalar, now: number): void {
  const cell = readCell(state, counter, name, now);
  // A clock that is set back must not put the queue out of order.
  const newest = Math.max(now, cell.newest);
  const adds = counter.measure !== "last";
  const queued = adds && counter.windowSeconds !== null;
  if (queued) state.set(eventName(name, cell.end), [newest, amount]);
  save(state, counter, name, cell, {
    value: adds ? plus((cell.value ?? 0) as Decimal, amount as Decimal) : amount,
    epoch: cell.epoch,
    first: cell.first,
    end: cell.end + (queued ? 1 : 0),
    oldest: adds && cell.value !== null ? cell.oldest : newest,
    newest,
  });
}

export function resetCell(state: State, counter: Counter, name: string, now: number): void {
  const cell = readCell(state, counter, name, now);
  save(state, counter, name, cell, { ...cell, value: null, epoch: cell.epoch + 1, first: cell.end });
}
