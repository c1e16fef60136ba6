/** 48 bits that stand for a token. Sessions store these and no text. */
export type Fingerprint = number;

/** Parts two passages, so that no phrase runs from one into the next. */
export const BREAK: Fingerprint = 0;

export const HALF = 2 ** 24;
const HIGH_PRIME = 16777213;
const LOW_PRIME = 16777199;

/** Faster than `%`. A multiple of the prime may come out as the prime itself, which fits in 24 bits too. */
function reduce(value: number, prime: number): number {
  return value - Math.floor(value * (1 / prime)) * prime;
}

/** Four bases, drawn at random, and the edition of the rules by which its session cuts words. The first is unnumbered. */
export type Seed = readonly [number, number, number, number, ...edition: number[]];

export function randomSeed(): Seed {
  const bases = Array.from(crypto.getRandomValues(new Uint32Array(4)), (bits) => 2 ** 16 + (bits % (2 ** 23 * 1.5)));
  return [...bases, 2] as unknown as Seed;
}

/**
 * Two polynomial hashes at secret points. Unlike the usual fast hashes, they have no pair of texts that collides under
 * every seed, so an attacker cannot craft a value that passes for a vouched one.
 */
export function fingerprint(seed: Seed, text: string, start = 0, end = text.length): Fingerprint {
  const highBase = seed[0];
  const lowBase = seed[1];
  let high = highBase;
  let low = lowBase;
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    high = reduce((high + code) * highBase, HIGH_PRIME);
    low = reduce((low + code) * lowBase, LOW_PRIME);
  }
  return high * HALF + low;
}

/** The fingerprint of one token followed by another. */
export function pair(seed: Seed, first: Fingerprint, second: Fingerprint): Fingerprint {
  const firstHigh = Math.floor(first / HALF);
  const secondHigh = Math.floor(second / HALF);
  const high = reduce(reduce(firstHigh * seed[2] + secondHigh, HIGH_PRIME) * seed[2], HIGH_PRIME);
  const low = reduce((first - firstHigh * HALF) * seed[3] + (second - secondHigh * HALF), LOW_PRIME);
  return high * HALF + reduce(low * seed[3], LOW_PRIME);
}
