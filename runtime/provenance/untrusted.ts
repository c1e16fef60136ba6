import { noteBound, RecordingGap, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { type OutputOrigin, Outputs } from "./storage/outputs.js";
import { decodeEscapes } from "./text/escapes.js";
import { passagesOf, wordsOf } from "./text/words.js";

// The words of untrusted outputs: for `copied`, and to say where a value came from.

const outputs = new Outputs("untrusted", "origins");
const userWords = new Corpus("said");
/** Once it is open, any words may have stood in an untrusted output. */
export const untrustedGap = new RecordingGap("untrusted");

export function noteUserWords(memory: Memory, text: string): void {
  if (!userWords.add(memory, passagesOf(memory.seed, [text]), WORD_TOKENS)) noteBound(memory.state, "user");
}

/** The user wrote these words in a row, whatever their letter case, accents and punctuation. */
export function isSaid(memory: Memory, text: string): boolean {
  return userWords.contains(memory, wordsOf(memory.seed, text));
}

export function noteUntrusted(memory: Memory, words: readonly Fingerprint[], origin: OutputOrigin): void {
  if (!outputs.add(memory, words, origin)) untrustedGap.open(memory.state, "untrusted");
}

export function mayBeUntrusted(memory: Memory, words: readonly Fingerprint[]): boolean {
  return words.length > 0 && (untrustedGap.isOpen(memory.state) || outputs.words.contains(memory, words));
}

export function isCopied(memory: Memory, text: string): boolean {
  const isUntrusted = (reading: string): boolean => mayBeUntrusted(memory, wordsOf(memory.seed, reading));
  return (isUntrusted(text) || (text.includes("\\") && isUntrusted(decodeEscapes(text)))) && !isSaid(memory, text);
}

/** The first untrusted output in which the text stood. */
export function originOf(memory: Memory, text: string): OutputOrigin | undefined {
  return outputs.find(memory, wordsOf(memory.seed, text));
}
