import { attempt } from "../../ir/attempt.js";
import type { States } from "../ledger/counters.js";
import { hasTally, readTally, writeTally } from "../ledger/tally.js";
import type { State } from "../state.js";

export const SHADOW_PREFIX = "shadow:";

export function prefixed(state: State): State {
  return {
    get: (key) => state.get(SHADOW_PREFIX + key),
    set: (key, value) => state.set(SHADOW_PREFIX + key, value),
    delete: (key) => state.delete(SHADOW_PREFIX + key),
  };
}

/**
 * Runs `work` on the shadow policy's own books, which begin with the session's taint and spending so far. Nothing that
 * it does, and no fault of its own, reaches the live policy.
 */
export function inShadow<T>(live: States, work: (states: States) => T): T | undefined {
  const states = { session: prefixed(live.session), shared: prefixed(live.shared) };
  return attempt(() => {
    if (!hasTally(states.session)) writeTally(states.session, readTally(live.session));
    return work(states);
  });
}
