import { readNumber, type State } from "../state.js";
import { PROVENANCE_PREFIX } from "./storage/keys.js";
import type { Memory } from "./storage/memory.js";
import { originOf } from "./untrusted.js";

// A one-time code answers something that the session did, so it cannot be older than that.

const LATEST_CHANGE = `${PROVENANCE_PREFIX}changed`;
const CODE = /^[a-z\d]+(?:[ -][a-z\d]+){0,3}$/i;

export function noteChange(state: State, step: number): void {
  state.set(LATEST_CHANGE, step);
}

export function isFresh(memory: Memory, code: string): boolean {
  const changed = readNumber(memory.state, LATEST_CHANGE);
  return changed > 0 && CODE.test(code) && (originOf(memory, code)?.step ?? 0) >= changed;
}
