import { isDict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import { guardFinder } from "../../ir/reference.js";
import { drawWithSeed } from "../generators/dice.js";
import { MISFITS } from "../generators/pools.js";
import { withMember } from "../generators/spoil.js";
import type { Mutant } from "./faults.js";

/**
 * An enumeration that, unlike the generator, knows the fault. It puts each literal of the changed text, and each value
 * of a wrong type, at each place in each of `bases`. If that makes more than `most`, about so many are drawn from them.
 */
export function requestsAround(bases: readonly unknown[], mutant: Mutant, most: number): unknown[] {
  const literals = (`${mutant.before} ${mutant.after}`.match(/"(?:\\.|[^"\\])*"|-?\d+(?:\.\d+)?/g) ?? []).flatMap(
    (token): unknown[] =>
      token.startsWith('"') ? [token.slice(1, -1)] : [-1, 0, 1].map((step) => Number(token) + step),
  );
  const values = [undefined, ...MISFITS, ...new Set(literals)];
  const all = bases.flatMap((request) => [...replacements(request, values)]);
  return drawWithSeed(all.length, (dice) => all.filter(() => dice.chance(most / all.length)));
}

/** One request for each guard that decides any. */
export function onePerGuard(policy: Policy, requests: readonly unknown[]): unknown[] {
  const findGuard = guardFinder(policy);
  return [...new Map(requests.map((each) => [findGuard(each), each])).values()];
}

function* replacements(value: unknown, values: readonly unknown[]): Generator<unknown> {
  yield* values;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      for (const part of replacements(item, values)) yield value.with(index, part ?? null);
    }
  } else if (isDict(value)) {
    // Engines need not agree on answers that no session would give.
    for (const key of Object.keys(value).filter((name) => name !== "answers")) {
      for (const part of replacements(value[key], values)) yield withMember(value, key, part);
    }
  }
}
