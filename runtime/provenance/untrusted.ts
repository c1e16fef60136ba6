import type { State } from "../state.js";
import { OUTPUT_TOKENS, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import { Gap, numberedKeys } from "./storage/keys.js";
import { PAGE_TOKENS } from "./storage/log.js";
import type { Memory } from "./storage/memory.js";
import { ABSENT } from "./storage/table.js";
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
  userWords.add(memory, passagesOf(memory.seed, [text]), WORD_TOKENS);
}

export function noteUntrusted(memory: Memory, words: readonly Fingerprint[], origin: Origin): void {
  const { state } = memory;
  const start = outputs.length(state);
  if (!outputs.add(memory, words, OUTPUT_TOKENS)) gap.open(state);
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
  const words = wordsOf(memory.seed, text);
  return mayBeUntrusted(memory, words) && !userWords.contains(memory, words);
}

/** The first untrusted output in which the text stood. */
export function originOf(memory: Memory, text: string): Origin | undefined {
  const position = outputs.find(memory, wordsOf(memory.seed, text));
  if (position === ABSENT) return undefined;
  return originsOn(memory.state, Math.floor(position / PAGE_TOKENS)).findLast(({ start }) => start <= position);
}
