import type { State } from "../state.js";
import { PROVENANCE_PREFIX } from "./storage/keys.js";

// What a session may keep, in tokens. A token takes at most 32 bytes: 8 in a log and two table entries of 12.

/** For each of: trusted outputs, untrusted ones, those behind `derivesFrom` or only in history, and what was sent. */
export const OUTPUT_TOKENS = 2 ** 19;

/** For each of: the user's words as written, the same for `copied` and for `said`, the context, and vouching fields. */
export const WORD_TOKENS = 2 ** 17;

export const LINEAGE_NODES = 256;

/** Each thing that has a bound, and what follows once it is reached. */
const CONSEQUENCES = {
  user: "the user's words, so some of them no longer vouch",
  context: "the context, so some of it no longer vouches",
  trusted: "trusted outputs, so some of them no longer vouch",
  fields: "vouching fields, so some of them no longer vouch",
  untrusted: "untrusted outputs, so every value counts as copied",
  sent: "arguments sent unvouched, so only outputs that verify can vouch for something new",
  lineage: "outputs behind derivesFrom, so every value derives from their channels",
  records: "records, so every call that reads one is denied",
} as const;

export type RecordingLimit = keyof typeof CONSEQUENCES;

const BOUNDS_KEY = `${PROVENANCE_PREFIX}bounds`;

export function boundsReached(state: State): readonly RecordingLimit[] {
  return (state.get(BOUNDS_KEY) as readonly RecordingLimit[] | undefined) ?? [];
}

export function noteBound(state: State, bound: RecordingLimit): void {
  const reached = boundsReached(state);
  if (!reached.includes(bound)) state.set(BOUNDS_KEY, [...reached, bound]);
}

export function describeBound(bound: RecordingLimit): string {
  return `This session has reached its bound on ${CONSEQUENCES[bound]}.`;
}

/** Notes for good that something went unrecorded, past a bound or under a policy that had no use for it. */
export class RecordingGap {
  readonly #key: string;

  constructor(name: string) {
    this.#key = `${PROVENANCE_PREFIX}gap:${name}`;
  }

  isOpen(state: State): boolean {
    return state.get(this.#key) === true;
  }

  /** `bound` is the one that was reached, if that is the cause. */
  open(state: State, bound?: RecordingLimit): void {
    if (!this.isOpen(state)) state.set(this.#key, true);
    if (bound) noteBound(state, bound);
  }
}
