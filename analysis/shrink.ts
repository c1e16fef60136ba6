import { isDict } from "../ir/data.js";

const MAX_ITEMS = 12;

function* plainer(value: unknown): Generator<unknown> {
  if (typeof value === "number") {
    if (value !== 0) yield* value === 1 ? [0] : [0, 1];
    for (let digits = 1; digits < 17; digits++) {
      const rounded: number = Number(value.toPrecision(digits));
      if (rounded === value) return;
      const step = 10 ** (Math.floor(Math.log10(Math.abs(value))) + 1 - digits);
      for (const near of [rounded, rounded + step, rounded - step]) {
        const candidate = Number(near.toPrecision(digits));
        if (!Number.isInteger(value) && String(candidate).length < String(value).length) yield candidate;
      }
    }
  } else if (Array.isArray(value) && value.length <= MAX_ITEMS) {
    for (const index of value.keys()) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries()) for (const other of plainer(item)) yield value.with(index, other);
  } else if (isDict(value)) {
    const entries = Object.entries(value);
    for (const index of entries.keys()) yield Object.fromEntries(entries.toSpliced(index, 1));
    for (const [key, inner] of entries) for (const other of plainer(inner)) yield { ...value, [key]: other };
  }
}

/** The value with what `isWitness` can do without left out, and its fractions as short as they can be. */
export function shrink(value: unknown, isWitness: (value: unknown) => boolean, deadline: number): unknown {
  for (const candidate of plainer(value)) {
    if (performance.now() > deadline) break;
    if (isWitness(candidate)) return shrink(candidate, isWitness, deadline);
  }
  return value;
}
