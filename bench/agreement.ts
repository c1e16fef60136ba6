import { isDeepStrictEqual } from "node:util";

/** An engine that takes milliseconds a call would need minutes for every request. */
const PATIENCE_MILLISECONDS = 2000;
const FEWEST_CHECKED = 100;

export class Disagreement extends Error {}

export function disagreement(
  name: string,
  request: unknown,
  actual: unknown,
  expected: unknown,
): Disagreement | undefined {
  if (isDeepStrictEqual(actual, expected)) return undefined;
  const [given, got, wanted] = [request, actual, expected].map((value) => JSON.stringify(value));
  return new Disagreement(`${name} disagrees with the reference on ${given}\n  it gives ${got}\n  and not ${wanted}`);
}

/** Throws unless `decide` gives what is expected. Returns the requests that were checked, which alone are timed. */
export function checkAgreement(
  name: string,
  decide: (request: unknown) => unknown,
  requests: readonly unknown[],
  expected: readonly unknown[],
): readonly unknown[] {
  const end = performance.now() + PATIENCE_MILLISECONDS;
  for (const [index, request] of requests.entries()) {
    if (index >= FEWEST_CHECKED && performance.now() > end) return requests.slice(0, index);
    const found = disagreement(name, request, decide(request), expected[index]);
    if (found) throw found;
  }
  return requests;
}
