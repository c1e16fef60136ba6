import Big from "big.js";

function decimalsOf({ c: digits, e: exponent }: Big): number {
  return Math.max(0, digits.length - exponent - 1);
}

/**
 * Bisects between a limit that fails and one that works, in steps of their last digit. Gives what `attempt` made of
 * the working value nearest to `fails`, or undefined if none is nearer than `works`.
 */
export async function leastMove<Result>(
  fails: number,
  works: number,
  attempt: (limit: number) => Promise<Result | undefined>,
): Promise<Result | undefined> {
  let [near, far] = [new Big(fails), new Big(works)];
  const decimals = Math.max(decimalsOf(near), decimalsOf(far));
  let best: Result | undefined;
  // Most guesses are exact, which their neighbour shows in one try.
  let probe = far.minus(`${works > fails ? "" : "-"}1e-${decimals}`);
  while (!probe.eq(near) && !probe.eq(far)) {
    const result = await attempt(probe.toNumber());
    if (result) [best, far] = [result, probe];
    else if (best) near = probe;
    else return undefined;
    probe = near.plus(far).div(2).round(decimals);
  }
  return best;
}
