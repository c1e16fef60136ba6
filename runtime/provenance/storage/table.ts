import type { State } from "../../state.js";
import {
  digitsToFingerprint,
  digitsToNumber,
  FINGERPRINT_WIDTH,
  fingerprintToDigits,
  NUMBER_WIDTH,
  numberToDigits,
} from "./digits.js";
import type { Fingerprint } from "./fingerprint.js";
import { numberedKeys, PROVENANCE_PREFIX, readNumber, readText } from "./keys.js";

export const ABSENT = -1;

const ENTRY_WIDTH = FINGERPRINT_WIDTH + NUMBER_WIDTH;
const BUCKET_ENTRIES = 128;

function bucketsFor(size: number): number {
  let buckets = 1;
  while (buckets * BUCKET_ENTRIES < size) buckets *= 4;
  return buckets;
}

/**
 * A hash table from fingerprints to positions. A bucket is one key, so a lookup reads two small values however large
 * the table is, and a large output writes few keys for its size.
 */
export class Table {
  readonly #sizeKey: string;
  readonly #bucketKey: (index: number) => string;

  constructor(name: string) {
    this.#sizeKey = `${PROVENANCE_PREFIX}${name}.size`;
    this.#bucketKey = numberedKeys(`${name}.bucket`);
  }

  size(state: State): number {
    return readNumber(state, this.#sizeKey);
  }

  get(state: State, print: Fingerprint): number {
    const size = this.size(state);
    if (size === 0) return ABSENT;
    const bucket = readText(state, this.#bucketKey(print & (bucketsFor(size) - 1)));
    const found = bucket.indexOf(fingerprintToDigits(print));
    return found < 0 ? ABSENT : digitsToNumber(bucket, found + FINGERPRINT_WIDTH);
  }

  has(state: State, print: Fingerprint): boolean {
    return this.get(state, print) !== ABSENT;
  }

  /** An entry that is there keeps its position. Adds nothing, and says so, if the table would grow past `limit`. */
  add(state: State, entries: ReadonlyMap<Fingerprint, number>, limit = Number.POSITIVE_INFINITY): boolean {
    const size = this.size(state);
    const fresh = [...entries].filter(([print]) => !this.has(state, print));
    if (fresh.length === 0) return true;
    if (size + fresh.length > limit) return false;

    const buckets = bucketsFor(size + fresh.length);
    const grows = size === 0 || buckets > bucketsFor(size);
    const contents = new Map<number, string[]>();
    const put = (print: Fingerprint, entry: string): void => {
      const index = print & (buckets - 1);
      const parts = contents.get(index);
      if (parts) parts.push(entry);
      else contents.set(index, [grows ? "" : readText(state, this.#bucketKey(index)), entry]);
    };
    if (grows) for (const entry of this.#drain(state)) put(digitsToFingerprint(entry, 0), entry);
    for (const [print, position] of fresh) put(print, fingerprintToDigits(print) + numberToDigits(position));
    for (const [index, parts] of contents) state.set(this.#bucketKey(index), parts.join(""));
    state.set(this.#sizeKey, size + fresh.length);
    return true;
  }

  clear(state: State): void {
    const size = this.size(state);
    if (size === 0) return;
    for (let index = bucketsFor(size) - 1; index >= 0; index--) state.delete(this.#bucketKey(index));
    state.delete(this.#sizeKey);
  }

  #drain(state: State): string[] {
    const entries: string[] = [];
    const size = this.size(state);
    for (let index = size === 0 ? -1 : bucketsFor(size) - 1; index >= 0; index--) {
      const bucket = readText(state, this.#bucketKey(index));
      for (let start = 0; start < bucket.length; start += ENTRY_WIDTH) {
        entries.push(bucket.slice(start, start + ENTRY_WIDTH));
      }
    }
    this.clear(state);
    return entries;
  }
}
