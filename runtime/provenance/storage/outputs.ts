import type { State } from "../../state.js";
import { OUTPUT_TOKENS } from "../limits.js";
import { Corpus } from "./corpus.js";
import { ABSENT } from "./entries.js";
import type { Fingerprint } from "./fingerprint.js";
import { numberedKeys } from "./keys.js";
import { PAGE_TOKENS } from "./log.js";
import type { Memory } from "./memory.js";

export type OutputOrigin = {
  readonly tool: string;
  readonly channel: string;
  readonly step: number;
  readonly trusted?: boolean;
};

type PlacedOrigin = OutputOrigin & { readonly start: number };

/** A corpus of outputs that knows which of them each word is from. */
export class Outputs {
  readonly words: Corpus;
  /** For each page of the corpus, the outputs that lie on it. */
  readonly #originsKey: (page: number) => string;

  constructor(name: string, originsName: string) {
    this.words = new Corpus(name);
    this.#originsKey = numberedKeys(originsName);
  }

  /** False if the corpus is full. */
  add(memory: Memory, words: readonly Fingerprint[], origin: OutputOrigin): boolean {
    const { state } = memory;
    const start = this.words.length(state);
    const fits = this.words.add(memory, words, OUTPUT_TOKENS);
    const end = this.words.length(state);
    for (let page = Math.floor(start / PAGE_TOKENS); end > start && page * PAGE_TOKENS < end; page++) {
      const earlier = page * PAGE_TOKENS < start ? this.#originsOn(state, page) : [];
      state.set(this.#originsKey(page), [...earlier, { ...origin, start }]);
    }
    return fits;
  }

  /** The first output in which the words stood. */
  find(memory: Memory, words: readonly Fingerprint[]): OutputOrigin | undefined {
    const position = this.words.find(memory, words);
    if (position === ABSENT) return undefined;
    return this.#originsOn(memory.state, Math.floor(position / PAGE_TOKENS)).findLast(({ start }) => start <= position);
  }

  #originsOn(state: State, page: number): readonly PlacedOrigin[] {
    return (state.get(this.#originsKey(page)) as readonly PlacedOrigin[] | undefined) ?? [];
  }
}
