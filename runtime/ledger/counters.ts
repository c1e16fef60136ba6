import type { Action, Candidates, Counter, FactQuery } from "../../ir/action.js";
import { candidateValues } from "../../ir/candidates.js";
import { evaluate, holds, type Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { groupBy } from "../../ir/maps.js";
import { type Decimal, decimalToAnswer, plus } from "../decimal.js";
import type { State } from "../state.js";
import { addToCell, cellCount, cellNamer, type Receipt, readCell, resetCell, takeFromCell } from "./cells.js";

/** Where each scope of counter is kept. */
export interface States {
  readonly session: State;
  readonly shared: State;
}

/** What one update does to one cell. */
export type CellChange = {
  readonly counter: string;
  readonly cell: string;
  readonly effect: "add" | "reset";
  readonly amount: Scalar;
  readonly onSuccess: boolean;
};

/** A change that waits for the call's result. It lapses if its cell is reset meanwhile. */
export type Deferred = readonly [change: CellChange, epoch: number];

/** A change that is undone if the tool refuses the call. */
export type Refund = readonly [change: CellChange, receipt: Receipt];

export type CounterQuery = Extract<FactQuery, { kind: "counter" | "counterEach" | "seen" }>;

/** Forgetting a count could allow a call, so a session that is full denies those that would add to it. */
const MAX_COUNTER_ENTRIES = 100_000;

function distinct(candidates: Candidates, scope: Scope): Scalar[] {
  if (candidates.bindings.length === 0) return [evaluate(candidates.value, scope) as Scalar];
  return [...new Set(candidateValues(candidates, scope))];
}

export class Counters {
  readonly #byId: ReadonlyMap<string, { readonly counter: Counter; readonly cellOf: ReturnType<typeof cellNamer> }>;

  constructor(counters: readonly Counter[]) {
    this.#byId = new Map(counters.map((counter) => [counter.id, { counter, cellOf: cellNamer(counter) }]));
  }

  changesOf(states: States, action: Action, scope: Scope): CellChange[] {
    const changes: CellChange[] = [];
    for (const { counter: id, on, effect, when, keys, value } of action.updates) {
      if (!holds(when, scope)) continue;
      let amount = value ? (evaluate(value, scope) as Scalar) : 1;
      if (this.#counter(id).measure === "sum" && !((amount as number) > 0)) amount = 0;
      for (const key of keys ? distinct(keys, scope) : [null]) {
        changes.push({ counter: id, cell: this.#cell(states, id, key), effect, amount, onSuccess: on === "succeeded" });
      }
    }
    return changes;
  }

  /** `own` is what this call would change. */
  answer(states: States, query: CounterQuery, scope: Scope, own: readonly CellChange[], now: number): unknown {
    const counter = this.#counter(query.counter);
    const state = states[counter.scope];
    // A sum includes what this call would add.
    const ownByCell = counter.measure === "sum" ? groupBy(own, ({ cell }) => cell) : undefined;
    const read = (key: Scalar | null): Scalar | null => {
      const cell = this.#cell(states, counter.id, key);
      const { value } = readCell(state, counter, cell, now);
      if (counter.measure === "last") return value;
      let figure = (value ?? 0) as Decimal;
      for (const { effect, amount } of ownByCell?.get(cell) ?? [])
        if (effect === "add") figure = plus(figure, amount as number);
      return decimalToAnswer(figure);
    };
    if (query.kind === "counter") return read(query.key && (evaluate(query.key.value, scope) as Scalar));
    if (query.kind === "counterEach") return distinct(query.keys, scope).map((key) => ({ key, value: read(key) }));
    return distinct(query.candidates, scope).filter((key) => (read(key) as number) > 0);
  }

  /** Applies what counts once a call is let through, and gives the rest. */
  admit(states: States, changes: readonly CellChange[], now: number): { deferred: Deferred[]; refunds: Refund[] } {
    const deferred: Deferred[] = [];
    const refunds: Refund[] = [];
    for (const change of changes) {
      const counter = this.#counter(change.counter);
      if (counter.scope === "session") ensureRoom(states.session, counter, change.cell);
      if (change.onSuccess) deferred.push([change, readCell(states[counter.scope], counter, change.cell, now).epoch]);
      else if (change.effect === "add") {
        const receipt = addToCell(states[counter.scope], counter, change.cell, change.amount, now);
        if (counter.refundFailed) refunds.push([change, receipt]);
      }
    }
    for (const change of changes) if (!change.onSuccess && change.effect === "reset") this.#reset(states, change, now);
    // The copy has no spare room, and it is kept with the call.
    return { deferred: deferred.slice(), refunds };
  }

  /** The policy may have been reloaded since the change was made. */
  isRefundable({ counter }: CellChange): boolean {
    return this.#byId.get(counter)?.counter.refundFailed === true;
  }

  refund(states: States, refunds: readonly Refund[], now: number): void {
    for (const [change, receipt] of refunds.filter(([change]) => this.isRefundable(change))) {
      const counter = this.#counter(change.counter);
      takeFromCell(states[counter.scope], counter, change.cell, change.amount, receipt, now);
    }
  }

  succeed(states: States, deferred: readonly Deferred[], now: number): void {
    // The policy may have been reloaded since.
    const changes = deferred.filter(([change]) => this.#byId.has(change.counter));
    for (const [{ counter: id, cell, effect, amount }, epoch] of changes) {
      const counter = this.#counter(id);
      const state = states[counter.scope];
      if (effect === "add" && readCell(state, counter, cell, now).epoch === epoch) {
        addToCell(state, counter, cell, amount, now);
      }
    }
    for (const [change] of changes) if (change.effect === "reset") this.#reset(states, change, now);
  }

  #reset(states: States, change: CellChange, now: number): void {
    const counter = this.#counter(change.counter);
    resetCell(states[counter.scope], counter, change.cell, now);
  }

  #counter(id: string): Counter {
    return this.#byId.get(id)?.counter as Counter;
  }

  #cell(states: States, id: string, key: Scalar | null): string {
    return this.#byId.get(id)?.cellOf(states[this.#counter(id).scope], key) as string;
  }
}

function ensureRoom(state: State, counter: Counter, cell: string): void {
  if (cellCount(state) < MAX_COUNTER_ENTRIES) return;
  if (counter.windowSeconds === null && state.get(cell) !== undefined) return;
  throw new Error(`The session's counters are full, at ${MAX_COUNTER_ENTRIES} entries. Begin a new session.`);
}
