import type { State } from "../state.js";
import { OUTPUT_TOKENS } from "./limits.js";
import { digitsToFingerprint, FINGERPRINT_WIDTH, fingerprintsToDigits } from "./storage/digits.js";
import { tokensAndPairs } from "./storage/entries.js";
import { type Fingerprint, pair } from "./storage/fingerprint.js";
import { Gap } from "./storage/keys.js";
import { Log } from "./storage/log.js";
import type { Memory } from "./storage/memory.js";
import { Table } from "./storage/table.js";
import { passagesOf, wordsOf } from "./text/words.js";

// The words that went into calls unvouched, under taint. A check only queues them: they are indexed when an output
// that could vouch comes back.

const queue = new Log("sent");
const table = new Table("sent");
const gap = new Gap("sent");

function index({ state, seed }: Memory): void {
  const length = queue.length(state);
  if (length === 0) return;
  const digits = queue.read(state, 0, length);
  const prints: Fingerprint[] = [];
  for (let start = 0; start < digits.length; start += FINGERPRINT_WIDTH)
    prints.push(digitsToFingerprint(digits, start));
  if (!table.add(state, tokensAndPairs(seed, prints, 0), 2 * OUTPUT_TOKENS)) gap.open(state);
  queue.clear(state);
}

export function noteSent(memory: Memory, texts: readonly string[]): void {
  if (texts.length === 0 || gap.isOpen(memory.state)) return;
  queue.append(memory.state, fingerprintsToDigits(passagesOf(memory.seed, texts)));
  if (queue.length(memory.state) >= OUTPUT_TOKENS) index(memory);
}

/** From now on any token may have been sent. */
export function loseTrackOfSent(state: State): void {
  gap.open(state);
}

/** Gives the test of whether a token was sent, or null when none was. It errs towards yes. */
export function sentTest(memory: Memory): ((token: string) => boolean) | null {
  const { state, seed } = memory;
  index(memory);
  if (gap.isOpen(state)) return () => true;
  if (table.size(state) === 0) return null;
  return (token) => {
    const words = wordsOf(seed, token);
    if (words.length < 2) return words.some((word) => table.has(state, word));
    const missing = words.slice(1).filter((word, at) => !table.has(state, pair(seed, words[at] as Fingerprint, word)));
    return missing.length === 0;
  };
}
