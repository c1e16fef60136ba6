import { Dice } from "../equivalence/generators/dice.js";

/** Its sequence is fixed here and not by a library, so that every run and every release measures the same work. */
export function diceFrom(seed: number): Dice {
  let state = seed;
  return new Dice((limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  });
}
