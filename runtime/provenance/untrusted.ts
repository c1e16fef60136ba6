import type { State } from "../state.js";
import { noteBound, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import { RecordingGap } from "./storage/keys.js";
import type { Memory } from "./storage/memory.js";
import { Outputs } from "./storage/outputs.js";
import { decodeEscapes } from "./text/escapes.js";
import { passagesOf, wordsOf } from "./text/words.js";

// The words of untrusted outputs: for `copied`, and to say where a value came from.

export type OutputOrigin = { readonly tool: string; readonly channel: string; readonly step: number };

const outputs = new Outputs<OutputOrigin>("untrusted", "origins");
const userWords = new Corpus("said");
const gap = new RecordingGap("untrusted");

export function noteUserWords(memory: Memory, text: string): void {
  if (!userWords.add(memory, passagesOf(memory.seed, [text]), WORD_TOKENS)) noteBound(memory.state, "user");
}

/** The user wrote these words in a row, whatever their letter case, accents and punctuation. */
export function isSaid(memory: Memory, text: string): boolean {
  return userWords.contains(memory, wordsOf(memory.seed, text));
}

export function noteUntrusted(memory: Memory, words: readonly Fingerprint[], origin: OutputOrigin): void {
  if (outputs.add(memory, words, origin)) return;
  gap.open(memory.state);
  noteBound(memory.state, "untrusted");
}

/** From now on any words may have stood in an untrusted output. */
export function loseTrackOfUntrusted(state: State): void {
  gap.open(state);
}

export function mayBeUntrusted(memory: Memory, words: readonly Fingerprint[]): boolean {
  return words.length > 0 && (gap.isOpen(memory.state) || outputs.words.contains(memory, words));
}

export function isCopied(memory: Memory, text: string): boolean {
  const isUntrusted = (reading: string): boolean => mayBeUntrusted(memory, wordsOf(memory.seed, reading));
  return (isUntrusted(text) || (text.includes("\\") && isUntrusted(decodeEscapes(text)))) && !isSaid(memory, text);
}

/** The first untrusted output in which the text stood. */
export function originOf(memory: Memory, text: string): OutputOrigin | undefined {
  return outputs.find(memory, wordsOf(memory.seed, text));
}
