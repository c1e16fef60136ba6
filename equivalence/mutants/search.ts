import type { Policy } from "../../ir/policy.js";
import { guardFinder } from "../../ir/reference.js";
import { drawWithSeed } from "../generators/dice.js";
import { MISFITS } from "../generators/pools.js";
import { partsOf } from "../generators/spoil.js";
import type { Mutant } from "./faults.js";

/**
 * A search that, unlike the generator, knows the fault. Each request is one of `bases` with, at one place, a literal of
 * the changed text or a value of a wrong type.
 */
export function requestsAround(bases: readonly unknown[], mutant: Mutant, count: number): unknown[] {
  const literals = (`${mutant.before} ${mutant.after}`.match(/"(?:\\.|[^"\\])*"|-?\d+(?:\.\d+)?/g) ?? []).flatMap(
    (token): unknown[] =>
      token.startsWith('"') ? [token.slice(1, -1)] : [-1, 0, 1].map((step) => Number(token) + step),
  );
  const values = [undefined, ...MISFITS, ...new Set(literals)];
  // Engines need not agree on answers that no session would give.
  const parts = bases.flatMap((request) => [...partsOf(request)]).filter(({ path }) => path[1] !== "answers");
  return drawWithSeed(parts.length, (dice) => dice.times(count, count, () => dice.pick(parts).put(dice.pick(values))));
}

/** One request for each guard that decides any. */
export function onePerGuard(policy: Policy, requests: readonly unknown[]): unknown[] {
  const findGuard = guardFinder(policy);
  return [...new Map(requests.map((each) => [findGuard(each), each])).values()];
}
