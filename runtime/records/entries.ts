import type { Dict } from "../../ir/data.js";
import { type Decision, refusal } from "../../ir/decision.js";
import type { Scalar } from "../../ir/expression.js";
import { sha256 } from "../digest.js";
import { boundsReached, noteBound } from "../provenance/limits.js";
import type { Json, State } from "../state.js";

// One record under one key, as the session's state holds it.

export const MAX_RECORDS = 50_000;
const MAX_RECORD_BYTES = 16 * 1024 * 1024;
const USAGE = "records";

export const RECORDS_FULL: Decision = refusal(
  "VALUE_MISSING",
  `This session has passed its bound of ${MAX_RECORDS} records or ${MAX_RECORD_BYTES / 2 ** 20} MiB of them, so every ` +
    "call that reads one is denied. Begin a new session.",
);

export interface HeldRecord {
  readonly value: Dict;
  readonly bytes: number;
  /** When its result came, in seconds. */
  readonly at: number;
  /** Of the call that read it. */
  readonly step: number;
  /** Of the definition under which it was read. */
  readonly stamp: string;
}

export interface RecordSlot {
  readonly held: HeldRecord | null;
  /** The changing calls that were let through and have no result yet. While there is one, the record is absent. */
  readonly running: readonly (readonly [step: number, since: number])[];
  /** The session's step when a changing call last ended. A call of that step or an earlier one overlapped it. */
  readonly changed: number;
}

const NO_ENTRY: RecordSlot = { held: null, running: [], changed: 0 };

/** A key may be a secret, so it is a digest. */
export function entryName(record: string, key: readonly Scalar[]): string {
  return `r:${sha256(JSON.stringify([record, ...key]))}`;
}

export function readEntry(state: State, name: string): RecordSlot {
  return (state.get(name) as RecordSlot | undefined) ?? NO_ENTRY;
}

/** Once it is, what the session holds may be stale or incomplete, so no record is read or written again. */
export function isFull(state: State): boolean {
  return boundsReached(state).includes("records");
}

/** Replaces each entry by what `change` makes of it, unless that would pass a bound. */
export function changeEntries(
  state: State,
  names: readonly string[],
  change: (entry: RecordSlot, name: string) => RecordSlot,
): void {
  if (names.length === 0 || isFull(state)) return;
  const changed: [string, RecordSlot][] = [];
  let [count, bytes] = (state.get(USAGE) as readonly [number, number] | undefined) ?? [0, 0];
  for (const name of names) {
    const before = readEntry(state, name);
    const after = change(before, name);
    if (after === before) continue;
    changed.push([name, after]);
    if (before === NO_ENTRY) count++;
    bytes += (after.held?.bytes ?? 0) - (before.held?.bytes ?? 0);
    if (count > MAX_RECORDS) break;
  }
  if (count > MAX_RECORDS || bytes > MAX_RECORD_BYTES) noteBound(state, "records");
  else if (changed.length > 0) {
    for (const [name, entry] of changed) state.set(name, entry as unknown as Json);
    state.set(USAGE, [count, bytes]);
  }
}
