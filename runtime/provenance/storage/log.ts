import { readNumber, readText, type State } from "../../state.js";
import { FINGERPRINT_WIDTH } from "./digits.js";
import { numberedKeys, PROVENANCE_PREFIX } from "./keys.js";

export const PAGE_TOKENS = 512;

/** A growing sequence of fingerprints as digits, a page to a key. */
export class Log {
  readonly #lengthKey: string;
  readonly #pageKey: (index: number) => string;

  constructor(name: string) {
    this.#lengthKey = `${PROVENANCE_PREFIX}${name}.length`;
    this.#pageKey = numberedKeys(`${name}.page`);
  }

  length(state: State): number {
    return readNumber(state, this.#lengthKey);
  }

  append(state: State, digits: string): void {
    const length = this.length(state);
    const count = digits.length / FINGERPRINT_WIDTH;
    for (let done = 0; done < count; ) {
      const key = this.#pageKey(Math.floor((length + done) / PAGE_TOKENS));
      const used = (length + done) % PAGE_TOKENS;
      const next = done + PAGE_TOKENS - used;
      const part = digits.slice(done * FINGERPRINT_WIDTH, next * FINGERPRINT_WIDTH);
      state.set(key, used === 0 ? part : readText(state, key) + part);
      done = next;
    }
    state.set(this.#lengthKey, length + count);
  }

  /** The digits of the tokens from `start` up to `end`. */
  read(state: State, start: number, end: number): string {
    let digits = "";
    for (let page = Math.floor(start / PAGE_TOKENS); page * PAGE_TOKENS < end; page++) {
      const first = page * PAGE_TOKENS;
      const from = Math.max(start - first, 0) * FINGERPRINT_WIDTH;
      digits += readText(state, this.#pageKey(page)).slice(from, (end - first) * FINGERPRINT_WIDTH);
    }
    return digits;
  }

  clear(state: State): void {
    const length = this.length(state);
    for (let page = 0; page * PAGE_TOKENS < length; page++) state.delete(this.#pageKey(page));
    state.delete(this.#lengthKey);
  }
}
