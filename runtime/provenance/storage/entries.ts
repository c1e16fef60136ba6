import { BREAK, type Fingerprint, pair, type Seed } from "./fingerprint.js";

export const ABSENT = -1;

/** Distinct fingerprints, each with its first position. A `Map` of a large output's would take most of the time. */
export class Entries {
  readonly prints: Fingerprint[] = [];
  readonly positions: number[] = [];
  /** An open-addressed hash table of indexes into the lists, counted from 1. Fingerprints are random already. */
  #slots = new Int32Array(16);

  /** Says whether it is new. */
  add(print: Fingerprint, position: number): boolean {
    const slot = this.#slotOf(print);
    if (this.#slots[slot] !== 0) return false;
    this.#slots[slot] = this.prints.push(print);
    this.positions.push(position);
    if (2 * this.prints.length > this.#slots.length) this.#grow();
    return true;
  }

  indexOf(print: Fingerprint): number {
    return (this.#slots[this.#slotOf(print)] as number) - 1;
  }

  #slotOf(print: Fingerprint): number {
    const slots = this.#slots;
    let slot = print & (slots.length - 1);
    while (slots[slot] !== 0 && this.prints[(slots[slot] as number) - 1] !== print)
      slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  #grow(): void {
    this.#slots = new Int32Array(8 * this.#slots.length);
    for (let index = 0; index < this.prints.length; index++)
      this.#slots[this.#slotOf(this.prints[index] as Fingerprint)] = index + 1;
  }
}

/** Each token and each pair of neighbours, with its place. */
export function tokensAndPairs(seed: Seed, prints: readonly Fingerprint[], offset: number): Entries {
  const entries = new Entries();
  let previous = BREAK;
  for (let index = 0; index < prints.length; index++) {
    const print = prints[index] as Fingerprint;
    // A pair that is known has brought its tokens already.
    if (print !== BREAK && (previous === BREAK || entries.add(pair(seed, previous, print), offset + index - 1)))
      entries.add(print, offset + index);
    previous = print;
  }
  return entries;
}
