import type { State } from "../../runtime/state.js";

// Either takes some milliseconds. A short output can touch many keys, as when it makes a full table grow.
const MOST_CHARACTERS = 32_768;
const MOST_KEYS = 512;

const TOO_MANY_KEYS = new Error("The work touches too many keys.");

/** About its length as JSON, counted no further than `most`. */
function sizeOf(value: unknown, most: number): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 4;
  let size = 2;
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (size > most) break;
    size += String(key).length + sizeOf(member, most - size);
  }
  return size;
}

function limited(state: State): State {
  const keys = new Set<string>();
  const counted = (key: string): string => {
    if (keys.add(key).size > MOST_KEYS) throw TOO_MANY_KEYS;
    return key;
  };
  return {
    get: (key) => state.get(counted(key)),
    set: (key, value) => state.set(counted(key), value),
    delete: (key) => state.delete(counted(key)),
  };
}

/** Runs `record` if that is quick. If it is not, it may have been begun, so the transaction must be given up. */
export function recordIfQuick(output: unknown, state: State, record: (state: State) => void): boolean {
  if (sizeOf(output, MOST_CHARACTERS) > MOST_CHARACTERS) return false;
  try {
    record(limited(state));
    return true;
  } catch (error) {
    if (error === TOO_MANY_KEYS) return false;
    throw error;
  }
}
