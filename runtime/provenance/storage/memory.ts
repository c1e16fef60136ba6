import type { State } from "../../state.js";
import { finishBacklog, voidBacklog } from "./backlog.js";
import { randomSeed, type Seed } from "./fingerprint.js";
import { PROVENANCE_PREFIX } from "./keys.js";

/** A session's state, and the seed of its fingerprints. */
export interface Memory {
  readonly state: State;
  readonly seed: Seed;
}

const SEED_KEY = `${PROVENANCE_PREFIX}seed`;

/** One for all the sessions that a process starts: a transaction that is run again must ask for the same keys. */
let ownSeed: Seed | undefined;

export function memoryToRead(state: State): Memory {
  finishBacklog(state);
  const seed = state.get(SEED_KEY) as Seed | undefined;
  if (seed !== undefined) return { state, seed };
  ownSeed ??= randomSeed();
  return { state, seed: ownSeed };
}

export function memoryToWrite(state: State): Memory {
  const memory = memoryToRead(state);
  voidBacklog(state);
  if (state.get(SEED_KEY) === undefined) state.set(SEED_KEY, memory.seed);
  return memory;
}
