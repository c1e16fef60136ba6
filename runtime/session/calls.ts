import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Admission } from "../ledger/ledger.js";
import type { Json, State } from "../state.js";

/** How many of a session's latest checks it knows by id. An older id counts as new, and is charged. */
export const REMEMBERED_CALLS = 4096;

export interface CallRecord {
  readonly fingerprint: string;
  /** Present once the call was let through. */
  readonly admitted?: {
    readonly policy: string;
    readonly decision: Decision;
    readonly live: Admission;
    readonly shadow?: Admission;
    /** The call's own, which the `when` of a vouching field may read. */
    readonly context?: Dict;
    readonly recorded: boolean;
  };
}

export function stepsTaken(state: State): number {
  return (state.get("steps") as number | undefined) ?? 0;
}

export function nextStep(state: State): number {
  const step = stepsTaken(state) + 1;
  state.set("steps", step);
  return step;
}

export function readCall(state: State, key: string): CallRecord | undefined {
  return state.get(key) as CallRecord | undefined;
}

export function updateCall(state: State, key: string, record: CallRecord): void {
  state.set(key, record as unknown as Json);
}

const slots: string[] = [];

/** Keeps a call that is new to the session, in the place of an old one. */
export function rememberCall(state: State, key: string, record: CallRecord, step: number): void {
  const index = step % REMEMBERED_CALLS;
  slots[index] ??= `slot:${index}`;
  const old = step > REMEMBERED_CALLS ? state.get(slots[index]) : undefined;
  if (old !== undefined) state.delete(old as string);
  state.set(slots[index], key);
  updateCall(state, key, record);
}
