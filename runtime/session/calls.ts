import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { PendingMemo } from "../approvals/record.js";
import type { Charge } from "../ledger/ledger.js";
import type { ModelUse } from "../routing/outcome.js";
import { type Json, readNumber, type State } from "../state.js";

/** How many of a session's latest checks it knows by id. An older id counts as new, and is charged. */
export const REMEMBERED_CALLS = 4096;

export interface CallRecord {
  readonly fingerprint: string;
  /** It opened an approval that the user may answer. */
  readonly asked?: true;
  /** Present once the call was let through. */
  readonly admitted?: {
    readonly policy: string;
    readonly decision: Decision;
    readonly live: Charge;
    readonly shadow?: Charge;
    /** The call's own, which the `when` of a vouching field may read. */
    readonly context?: Dict;
    /** Where the host asks: what to remember if the call turns out to have run. */
    readonly ifApproved?: readonly PendingMemo[];
    /** The operator's pins that it was decided under. */
    readonly pins?: readonly string[];
    /** Where it goes to a model. */
    readonly use?: ModelUse;
    readonly recorded: boolean;
  };
}

export function stepsTaken(state: State): number {
  return readNumber(state, "steps");
}

export function nextStep(state: State): number {
  const step = stepsTaken(state) + 1;
  state.set("steps", step);
  return step;
}

// The latest calls take turns in a ring of slots. An id that the session made up ends in its step, so its record lies
// in the slot itself. That of any other lies under its key, which the slot holds in order to delete it later.

type RingSlot = string | readonly [key: string, record: CallRecord];

const slotNames: string[] = [];

function slotName(step: number): string {
  const index = step % REMEMBERED_CALLS;
  slotNames[index] ??= `slot:${index}`;
  return slotNames[index];
}

export function madeId(prefix: string, step: number): string {
  return `${prefix}@${step}`;
}

/** The slot that holds this call's record, if one does. */
function slotHolding(state: State, key: string): { readonly name: string; readonly record: CallRecord } | undefined {
  const step = /@(\d{1,15})$/.exec(key)?.[1];
  if (step === undefined) return undefined;
  const name = slotName(Number(step));
  const slot = state.get(name) as RingSlot | undefined;
  return typeof slot === "object" && slot[0] === key ? { name, record: slot[1] } : undefined;
}

export function readCall(state: State, key: string): CallRecord | undefined {
  return slotHolding(state, key)?.record ?? (state.get(key) as CallRecord | undefined);
}

export function updateCall(state: State, key: string, record: CallRecord): void {
  const slot = slotHolding(state, key);
  state.set(slot?.name ?? key, (slot ? [key, record] : record) as unknown as Json);
}

/** Keeps a call that is new to the session, in the place of an old one. */
export function rememberCall(state: State, key: string, record: CallRecord, step: number, isMade: boolean): void {
  const name = slotName(step);
  const old = step > REMEMBERED_CALLS ? state.get(name) : undefined;
  if (typeof old === "string") state.delete(old);
  state.set(name, isMade ? ([key, record] as unknown as Json) : key);
  if (!isMade) state.set(key, record as unknown as Json);
}
