import type { State } from "../../state.js";
import {
  digitsToFingerprint,
  digitsToNumber,
  FINGERPRINT_WIDTH,
  fingerprintToDigits,
  NUMBER_WIDTH,
  numberToDigits,
} from "./digits.js";
import type { Entries } from "./entries.js";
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

function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => number): Map<number, Item[]> {
  const groups = new Map<number, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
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

  /** A fingerprint keeps its first position. Adds nothing, and says so, if the table would grow past `limit`. */
  add(state: State, entries: Entries, limit = Number.POSITIVE_INFINITY): boolean {
    const size = this.size(state);
    const fresh = this.#fresh(state, entries);
    if (fresh.length === 0) return true;
    if (size + fresh.length > limit) return false;

    const buckets = bucketsFor(size + fresh.length);
    const grows = size === 0 || buckets > bucketsFor(size);
    const contents = groupBy(
      grows ? this.#drain(state).concat(fresh) : fresh,
      (entry) => digitsToFingerprint(entry, 0) & (buckets - 1),
    );
    for (const [index, added] of contents) {
      const key = this.#bucketKey(index);
      state.set(key, (grows ? "" : readText(state, key)) + added.join(""));
    }
    state.set(this.#sizeKey, size + fresh.length);
    return true;
  }

  clear(state: State): void {
    const size = this.size(state);
    if (size === 0) return;
    for (let index = bucketsFor(size) - 1; index >= 0; index--) state.delete(this.#bucketKey(index));
    state.delete(this.#sizeKey);
  }

  /** The entries that are not there yet, as digits. Repeats are found group by group, as small sets stay fast. */
  #fresh(state: State, { prints, positions }: Entries): string[] {
    const fresh: string[] = [];
    const mask = bucketsFor(prints.length) - 1;
    for (const group of groupBy(prints.keys(), (index) => (prints[index] as Fingerprint) & mask).values()) {
      const seen = new Set<Fingerprint>();
      for (const index of group) {
        const print = prints[index] as Fingerprint;
        if (seen.has(print)) continue;
        seen.add(print);
        if (!this.has(state, print))
          fresh.push(fingerprintToDigits(print) + numberToDigits(positions[index] as number));
      }
    }
    return fresh;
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
