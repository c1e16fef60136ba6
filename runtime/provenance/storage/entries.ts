import { BREAK, type Fingerprint, pair, type Seed } from "./fingerprint.js";

/** Fingerprints with their positions, in two plain lists: a `Map` of a large output's would take most of the time. */
export class Entries {
  readonly prints: Fingerprint[] = [];
  readonly positions: number[] = [];

  add(print: Fingerprint, position: number): void {
    this.prints.push(print);
    this.positions.push(position);
  }
}

/** Each token and each pair of neighbours, with its place. */
export function tokensAndPairs(seed: Seed, prints: readonly Fingerprint[], offset: number): Entries {
  const entries = new Entries();
  prints.forEach((print, index) => {
    if (print === BREAK) return;
    entries.add(print, offset + index);
    const next = prints[index + 1] ?? BREAK;
    if (next !== BREAK) entries.add(pair(seed, print, next), offset + index);
  });
  return entries;
}
