import type { Decimal } from "../decimal.js";
import type { SourcesInForce } from "../records/records.js";
import type { State } from "../state.js";

/** What a session has read and spent. Nothing ever leaves `taint` or `data`. */
export type Tally = {
  readonly taint: readonly string[];
  readonly data: readonly string[];
  readonly tokens: number;
  readonly spent: Decimal;
  /** It stands here, where every call looks anyway, since a policy with no records must clear it. */
  readonly inForce?: SourcesInForce;
};

const KEY = "tally";
const MAX_CHANNELS = 256;
const MAX_CHANNEL_LENGTH = 200;
export const CLEAN: Tally = Object.freeze({ taint: Object.freeze([]), data: Object.freeze([]), tokens: 0, spent: 0 });

export function hasTally(state: State): boolean {
  return state.get(KEY) !== undefined;
}

export function readTally(state: State): Tally {
  const tally = state.get(KEY) as Tally | undefined;
  if (!tally) throw new Error("The session's stored state is damaged.");
  return tally;
}

export function writeTally(state: State, tally: Tally): void {
  state.set(KEY, tally);
}

/** The same list where it has them all already. Frozen, since requests hand it to observers. */
export function including(list: readonly string[], names: readonly string[]): readonly string[] {
  for (const name of names) if (!list.includes(name)) return Object.freeze([...new Set([...list, ...names])]);
  return list;
}

/** A channel that the host names has no bound on its length or number, unlike one of the policy's. */
export function outsideChannel(tally: Tally, name: string): string {
  const fits = name.length <= MAX_CHANNEL_LENGTH && (tally.taint.length < MAX_CHANNELS || tally.taint.includes(name));
  return fits && name !== "" ? name : "other";
}
