import { readNumber, readText, type State } from "../../state.js";
import {
  digitsToFingerprint,
  digitsToNumber,
  FINGERPRINT_WIDTH,
  fingerprintToDigits,
  NUMBER_WIDTH,
  viewOf,
  writeFingerprint,
  writeNumber,
} from "./digits.js";
import { ABSENT, type Entries } from "./entries.js";
import type { Fingerprint } from "./fingerprint.js";
import { numberedKeys, PROVENANCE_PREFIX } from "./keys.js";

const ENTRY_WIDTH = FINGERPRINT_WIDTH + NUMBER_WIDTH;
const BUCKET_ENTRIES = 128;

type EntryLists = Pick<Entries, "prints" | "positions">;

function bucketsFor(size: number): number {
  let buckets = 1;
  while (buckets * BUCKET_ENTRIES < size) buckets *= 4;
  return buckets;
}

/** The entries as digits, by the index of their bucket. A counting sort lets all be written into one buffer. */
function inBuckets({ prints, positions }: EntryLists, buckets: number): Map<number, string> {
  const ends = new Int32Array(buckets);
  const used: number[] = [];
  for (let index = 0; index < prints.length; index++) {
    const bucket = (prints[index] as Fingerprint) & (buckets - 1);
    if (ends[bucket] === 0) used.push(bucket);
    ends[bucket] = (ends[bucket] as number) + ENTRY_WIDTH;
  }
  let length = 0;
  for (const bucket of used) [ends[bucket], length] = [length, length + (ends[bucket] as number)];
  const bytes = Buffer.allocUnsafe(length);
  const view = viewOf(bytes);
  for (let index = 0; index < prints.length; index++) {
    const print = prints[index] as Fingerprint;
    const start = ends[print & (buckets - 1)] as number;
    writeFingerprint(view, start, print);
    writeNumber(view, start + FINGERPRINT_WIDTH, positions[index] as number);
    ends[print & (buckets - 1)] = start + ENTRY_WIDTH;
  }
  const endOf = (bucket: number | undefined): number => (bucket === undefined ? 0 : (ends[bucket] as number));
  return new Map(used.map((bucket, at) => [bucket, bytes.toString("latin1", endOf(used[at - 1]), endOf(bucket))]));
}

/**
 * A hash table from fingerprints to positions. A bucket is one key, so a lookup reads two small values however large
 * the table is, and a large output writes few keys for its size.
 */
export class FingerprintTable {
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
    const fresh = size === 0 ? entries : this.#fresh(state, entries);
    const total = size + fresh.prints.length;
    if (total === size) return true;
    if (total > limit) return false;

    const buckets = bucketsFor(total);
    const grows = size > 0 && buckets > bucketsFor(size);
    if (grows) this.#drainInto(state, fresh);
    for (const [index, added] of inBuckets(fresh, buckets)) {
      const key = this.#bucketKey(index);
      state.set(key, size === 0 || grows ? added : readText(state, key) + added);
    }
    state.set(this.#sizeKey, total);
    return true;
  }

  clear(state: State): void {
    const size = this.size(state);
    if (size === 0) return;
    for (let index = bucketsFor(size) - 1; index >= 0; index--) state.delete(this.#bucketKey(index));
    state.delete(this.#sizeKey);
  }

  /** The entries that are not there yet. Each bucket that could hold one is read once. */
  #fresh(state: State, entries: Entries): EntryLists {
    const { prints, positions } = entries;
    const mask = bucketsFor(this.size(state)) - 1;
    const isKnown = new Uint8Array(prints.length);
    const isRead = new Uint8Array(mask + 1);
    const fresh: EntryLists = { prints: [], positions: [] };
    for (let index = 0; index < prints.length; index++) {
      const print = prints[index] as Fingerprint;
      const bucket = isRead[print & mask] ? "" : readText(state, this.#bucketKey(print & mask));
      isRead[print & mask] = 1;
      for (let start = 0; start < bucket.length; start += ENTRY_WIDTH) {
        const known = entries.indexOf(digitsToFingerprint(bucket, start));
        if (known !== ABSENT) isKnown[known] = 1;
      }
      if (isKnown[index]) continue;
      fresh.prints.push(print);
      fresh.positions.push(positions[index] as number);
    }
    return fresh;
  }

  #drainInto(state: State, { prints, positions }: EntryLists): void {
    for (let index = bucketsFor(this.size(state)) - 1; index >= 0; index--) {
      const bucket = readText(state, this.#bucketKey(index));
      for (let start = 0; start < bucket.length; start += ENTRY_WIDTH) {
        prints.push(digitsToFingerprint(bucket, start));
        positions.push(digitsToNumber(bucket, start + FINGERPRINT_WIDTH));
      }
    }
    this.clear(state);
  }
}
