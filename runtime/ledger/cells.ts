import type { Counter } from "../../ir/action.js";
import type { Scalar } from "../../ir/expression.js";
import { endOfPeriod } from "../../parsed/time.js";
import { type Decimal, minus, plus } from "../decimal.js";
import { sha256 } from "../digest.js";
import { type Json, readNumber, type State } from "../state.js";

// One counter under one key. A windowed cell also queues its events, in pages under keys of their own, so that the
// window is exact and a call costs the same however many lie in it.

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
  /** The page that is not full yet. */
  readonly lastPage: readonly WindowEvent[];
  /** Of a `last` that can be given back: its latest values, this one included. */
  readonly history?: readonly (readonly [time: number, value: Scalar])[];
};
type WindowEvent = readonly [time: number, amount: Decimal];

/** When an amount was added, and its place in the queue. */
export type Receipt = readonly [time: number, event: number];

const EMPTY: Cell = { value: null, epoch: 0, first: 0, end: 0, oldest: 0, newest: 0, lastPage: [] };
const PAGE_EVENTS = 8;
/** So many calls in parallel can all be refused, and the value before them still come back. */
const LONGEST_HISTORY = 32;
const LONGEST_RUN = 4096;
const SIZE = "cells";

/**
 * A key as it was sent first, and as it counts last. Most tools take `ü` and `u` with a combining diaeresis for the
 * same, so neither gets a fresh budget. But `seen` mostly grants something, which a look-alike must not share.
 */
function spellingsOf({ id }: Counter, key: Scalar): Scalar[] {
  if (typeof key !== "string" || id.startsWith("seen(")) return [key];
  return /[^\0-\x7f]/.test(key) ? [key, key.normalize("NFD"), key.normalize("NFC")] : [key];
}

/** As 0.1.0 wrote it in a cell's name. */
function oldKeyText(key: Scalar): string {
  return typeof key !== "string" ? String(key) : key.length > 80 ? `#${sha256(key)}` : `"${key}`;
}

/** Gives the names of a counter's cells. A key may be a secret, so it is a digest, unless 0.1.0 began its cell. */
export function cellNamer(counter: Counter): (state: State, key: Scalar | null) => string {
  const prefix = `c:${JSON.stringify(counter.id)}`;
  const keyless = `${prefix}null`;
  // A call nearly always updates the cell that it asked about, and a name costs more to build than to look up.
  let last: { readonly key: Scalar; readonly name: string; readonly oldNames: readonly string[] } | undefined;
  return (state, key) => {
    if (key === null) return keyless;
    if (key !== last?.key) {
      const spellings = spellingsOf(counter, key);
      const oldNames = spellings.map((each) => prefix + oldKeyText(each));
      last = { key, name: `${prefix}=${sha256(JSON.stringify(spellings.at(-1)))}`, oldNames };
    }
    return last.oldNames.find((name) => state.get(name) !== undefined) ?? last.name;
  };
}

function pageOf(event: number): number {
  return Math.floor(event / PAGE_EVENTS);
}

function pageName(cell: string, page: number): string {
  return `e${page}${cell}`;
}

/** How many cells and events the state holds. */
export function cellCount(state: State): number {
  return readNumber(state, SIZE);
}

function save(state: State, counter: Counter, name: string, before: Cell, after: Cell): Cell {
  for (let page = pageOf(before.first); page < pageOf(after.first); page++) state.delete(pageName(name, page));
  const growth = (before === EMPTY ? 1 : 0) + (after.end - after.first) - (before.end - before.first);
  if (growth !== 0 && counter.scope === "session") state.set(SIZE, cellCount(state) + growth);
  state.set(name, after);
  return after;
}

function withoutOld(state: State, name: string, cell: Cell, cutoff: number): Cell {
  let { value, first } = cell;
  const last = pageOf(cell.end);
  const read = (page: number): readonly WindowEvent[] | undefined =>
    page === last ? cell.lastPage : (state.get(pageName(name, page)) as WindowEvent[] | undefined);
  // Ever longer runs, so that a remote store needs few rounds.
  for (let run = 1; ; run = Math.min(2 * run, LONGEST_RUN)) {
    const start = pageOf(first);
    const pages = Array.from({ length: Math.min(run, last + 1 - start) }, (_, index) => read(start + index));
    const events = ([] as (WindowEvent | undefined)[]).concat(...pages).slice(first % PAGE_EVENTS);
    if (events.length === 0 || pages.includes(undefined)) throw new Error("A counter's stored state is damaged.");
    for (const [time, amount] of events as WindowEvent[]) {
      if (time > cutoff) return { ...cell, value, first, oldest: time };
      value = minus(value as Decimal, amount);
      first++;
    }
  }
}

/** The cell as of `now`. */
export function readCell(state: State, counter: Counter, name: string, now: number): Cell {
  const cell = (state.get(name) as Cell | undefined) ?? EMPTY;
  if (counter.period && cell.value !== null && now >= endOfPeriod(cell.newest, counter.period)) {
    return save(state, counter, name, cell, { ...cell, value: null });
  }
  if (counter.windowSeconds === null || cell.value === null) return cell;
  const cutoff = now - counter.windowSeconds;
  if (cell.oldest > cutoff) return cell;
  const current =
    cell.newest <= cutoff ? { ...cell, value: null, first: cell.end } : withoutOld(state, name, cell, cutoff);
  return save(state, counter, name, cell, current);
}

export function addToCell(state: State, counter: Counter, name: string, amount: Scalar, now: number): Receipt {
  const cell = readCell(state, counter, name, now);
  // A clock that is set back must not put the queue out of order.
  const newest = Math.max(now, cell.newest);
  const adds = counter.measure !== "last";
  const queued = adds && counter.windowSeconds !== null;
  let { lastPage } = cell;
  if (queued) lastPage = lastPage.toSpliced(lastPage.length, 0, [newest, amount as Decimal]);
  if (lastPage.length === PAGE_EVENTS) {
    state.set(pageName(name, pageOf(cell.end)), lastPage);
    lastPage = EMPTY.lastPage;
  }
  const after: Cell = {
    value: adds ? plus((cell.value ?? 0) as Decimal, amount as Decimal) : amount,
    epoch: cell.epoch,
    first: cell.first,
    end: cell.end + (queued ? 1 : 0),
    oldest: adds && cell.value !== null ? cell.oldest : newest,
    newest,
    lastPage,
  };
  const keepsHistory = !adds && counter.refundFailed;
  const history = keepsHistory && [...historyOf(cell).slice(-LONGEST_HISTORY), [newest, amount] as const];
  save(state, counter, name, cell, history ? { ...after, history } : after);
  return [newest, cell.end];
}

function historyOf({ value, newest, history }: Cell): NonNullable<Cell["history"]> {
  return value === null ? [] : (history ?? [[newest, value]]);
}

/** The cell of a `last`, as if it had not been given that value at that time. */
function withoutValue(cell: Cell, given: Scalar, at: number): Cell {
  const index = historyOf(cell).findLastIndex(([time, value]) => time === at && value === given);
  const history = historyOf(cell).filter((_, each) => each !== index);
  const [time, value] = history.at(-1) ?? [cell.newest, null];
  return { ...cell, value, oldest: time, newest: time, history };
}

/** Undoes an addition, unless it has left the window. */
export function takeFromCell(
  state: State,
  counter: Counter,
  name: string,
  amount: Scalar,
  [time, event]: Receipt,
  now: number,
): void {
  const cell = readCell(state, counter, name, now);
  if (cell.value === null) return;
  if (counter.measure === "last") save(state, counter, name, cell, withoutValue(cell, amount, time));
  if (counter.measure === "last" || time < cell.oldest) return;
  let { lastPage } = cell;
  if (cell.end > cell.first) {
    // The event keeps its place in the queue, with nothing to take away when it leaves.
    const page = pageName(name, pageOf(event));
    const emptied = (events: readonly WindowEvent[]): WindowEvent[] => events.with(event % PAGE_EVENTS, [time, 0]);
    if (pageOf(event) === pageOf(cell.end)) lastPage = emptied(lastPage);
    else state.set(page, emptied(state.get(page) as WindowEvent[]));
  }
  save(state, counter, name, cell, { ...cell, value: minus(cell.value as Decimal, amount as Decimal), lastPage });
}

export function resetCell(state: State, counter: Counter, name: string, now: number): void {
  const cell = readCell(state, counter, name, now);
  save(state, counter, name, cell, { ...cell, value: null, epoch: cell.epoch + 1, first: cell.end });
}

/** The counter whose cell has this name, if it is a cell's. */
export function counterOfCell(name: string): string | undefined {
  const quoted = /^c:("(?:[^"\\]|\\.)*")/.exec(name)?.[1];
  return quoted && JSON.parse(quoted);
}

/** Deletes a shared cell whose window has passed, with its pages. */
export function forgetLapsed(state: State, counter: Counter, name: string, now: number): void {
  readCell(state, counter, name, now);
  state.delete(name);
}

/** From when a stored cell says no more than a missing one would. One that was ever reset must keep its epoch. */
export function lapsesAt(cell: Json, { windowSeconds, period }: Counter): number {
  const { epoch, newest } = cell as Cell;
  if (period && epoch === 0) return endOfPeriod(newest, period);
  return windowSeconds !== null && epoch === 0 ? newest + windowSeconds : Number.POSITIVE_INFINITY;
}
