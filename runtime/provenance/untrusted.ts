import type { State } from "../state.js";
import { noteBound, OUTPUT_TOKENS, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import { ABSENT } from "./storage/entries.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import { Gap, numberedKeys } from "./storage/keys.js";
import { PAGE_TOKENS } from "./storage/log.js";
import type { Memory } from "./storage/memory.js";
import { decodeEscapes } from "./text/escapes.js";
import { passagesOf, wordsOf } from "./text/words.js";

// The words of untrusted outputs: for `copied`, and to say where a value came from.

export type Origin = { readonly tool: string; readonly channel: string; readonly step: number };
type PlacedOrigin = Origin & { readonly start: number };

const outputs = new Corpus("untrusted");
const userWords = new Corpus("said");
const gap = new Gap("untrusted");
/** For each page of `outputs`, the outputs that lie on it. */
const originsKey = numberedKeys("origins");

function originsOn(state: State, page: number): readonly PlacedOrigin[] {
  return (state.get(originsKey(page)) as readonly PlacedOrigin[] | undefined) ?? [];
}

export function noteUserWords(memory: Memory, text: string): void {
  if (!userWords.add(memory, passagesOf(memory.seed, [text]), WORD_TOKENS)) noteBound(memory.state, "user");
}

/** The user wrote these words in a row, whatever their letter case, accents and punctuation. */
export function isSaid(memory: Memory, text: string): boolean {
  return userWords.contains(memory, wordsOf(memory.seed, text));
}

export function noteUntrusted(memory: Memory, words: readonly Fingerprint[], origin: Origin): void {
  const { state } = memory;
  const start = outputs.length(state);
  if (!outputs.add(memory, words, OUTPUT_TOKENS)) {
    gap.open(state);
    noteBound(state, "untrusted");
  }
  const end = outputs.length(state);
  if (end === start) return;
  for (let page = Math.floor(start / PAGE_TOKENS); page * PAGE_TOKENS < end; page++) {
    const earlier = page * PAGE_TOKENS < start ? originsOn(state, page) : [];
    state.set(originsKey(page), [...earlier, { ...origin, start }]);
  }
}

/** From now on any words may have stood in an untrusted output. */
export function loseTrackOfUntrusted(state: State): void {
  gap.open(state);
}

export function mayBeUntrusted(memory: Memory, words: readonly Fingerprint[]): boolean {
  return words.length > 0 && (gap.isOpen(memory.state) || outputs.contains(memory, words));
}

export function isCopied(memory: Memory, text: string): boolean {
  const isUntrusted = (reading: string): boolean => mayBeUntrusted(memory, wordsOf(memory.seed, reading));
  return (isUntrusted(text) || (text.includes("\\") && isUntrusted(decodeEscapes(text)))) && !isSaid(memory, text);
}

/** The first untrusted output in which the text stood. */
export function originOf(memory: Memory, text: string): Origin | undefined {
  const position = outputs.find(memory, wordsOf(memory.seed, text));
  if (position === ABSENT) return undefined;
  return originsOn(memory.state, Math.floor(position / PAGE_TOKENS)).findLast(({ start }) => start <= position);
}
