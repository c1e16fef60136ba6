import { getOrInsert } from "../../ir/maps.js";
import { OUTPUT_TOKENS, RecordingGap } from "./limits.js";
import { digitsToFingerprint, FINGERPRINT_WIDTH, fingerprintsToDigits } from "./storage/digits.js";
import { tokensAndPairs } from "./storage/entries.js";
import { BREAK, type Fingerprint, fingerprint, pair } from "./storage/fingerprint.js";
import { Log } from "./storage/log.js";
import type { Memory } from "./storage/memory.js";
import { FingerprintTable } from "./storage/table.js";
import { decodingsOf } from "./text/decodings.js";
import { lettersOf, passagesOf, wordsOf } from "./text/words.js";

// The words that went into calls unvouched, under taint. A check only queues them: they are indexed when an output
// that could vouch comes back.

const queue = new Log("sent");
const table = new FingerprintTable("sent");
/** Once it is open, any token may have been sent. */
export const sentGap = new RecordingGap("sent");

const LONGEST_WORD = 128;
const MOST_LOOKUPS = 20_000;

/** Whether a token went into a call unvouched. It errs towards yes. */
export type SentTest = (token: string) => boolean;

function index({ state, seed }: Memory): void {
  const length = queue.length(state);
  if (length === 0) return;
  const digits = queue.read(state, 0, length);
  const prints: Fingerprint[] = [];
  for (let start = 0; start < digits.length; start += FINGERPRINT_WIDTH)
    prints.push(digitsToFingerprint(digits, start));
  if (!table.add(state, tokensAndPairs(seed, prints, 0), 2 * OUTPUT_TOKENS)) sentGap.open(state, "sent");
  queue.clear(state);
}

/** The texts of one call stand in a row, as a tool may join them. */
export function noteSent(memory: Memory, texts: readonly string[]): void {
  if (texts.length === 0 || sentGap.isOpen(memory.state)) return;
  const written = [texts.join("\n"), ...texts.flatMap(decodingsOf)];
  // Words drop the zeros that end decimals, but `555.0100` may be no fraction.
  const grouped = written.flatMap((text) => text.split("\n").filter((line) => /\d[.,]\d/.test(line)));
  const passages = passagesOf(memory.seed, [...written, ...grouped.map((line) => line.replace(/[.,]/g, " "))]);
  queue.append(memory.state, fingerprintsToDigits(passages));
  if (queue.length(memory.state) >= OUTPUT_TOKENS) index(memory);
}

function standsInRow({ state, seed }: Memory, words: readonly Fingerprint[]): boolean {
  if (words.length < 2) return words.some((word) => table.has(state, word));
  // No early exit: a remote store then fetches all the buckets in one round.
  const missing = words.slice(1).filter((word, at) => !table.has(state, pair(seed, words[at] as Fingerprint, word)));
  return missing.length === 0;
}

/** Whether the letters can be cut into words that were sent in a row, so that no change of spacing hides them. */
function isRespaced({ state, seed }: Memory, letters: string): boolean {
  /** For each place that some cut reaches, the words that end there. */
  const reached = new Map([[0, [BREAK]]]);
  let lookups = 0;
  for (let start = 0; start < letters.length; start++) {
    const earlier = reached.get(start);
    for (let end = start + 1; earlier && end <= Math.min(letters.length, start + LONGEST_WORD); end++) {
      const word = fingerprint(seed, letters, start, end);
      lookups += earlier.length;
      if (lookups > MOST_LOOKUPS) return true;
      if (earlier.some((last) => table.has(state, last === BREAK ? word : pair(seed, last, word))))
        reached.set(end, [...(reached.get(end) ?? []), word]);
    }
  }
  return letters !== "" && reached.has(letters.length);
}

/** A tool may give a telephone number a country's code, in place of its first zero or before it. */
function nationalForms(token: string): string[] {
  if (!/^\+?\d{10,15}$/.test(token)) return [];
  return [1, 2, 3].map((code) => token.replace("+", "").slice(code)).flatMap((rest) => [rest, `0${rest}`]);
}

/** Null when nothing was sent. */
export function sentTest(memory: Memory): SentTest | null {
  const { state, seed } = memory;
  index(memory);
  if (sentGap.isOpen(state)) return () => true;
  if (table.size(state) === 0) return null;
  const answers = new Map<string, boolean>();
  const wasSent = (form: string): boolean =>
    standsInRow(memory, wordsOf(seed, form)) || isRespaced(memory, lettersOf(seed, form.replace(/\.(?=\d)/g, " ")));
  return (token) =>
    getOrInsert(answers, token, () => [token, ...decodingsOf(token), ...nationalForms(token)].some(wasSent));
}
