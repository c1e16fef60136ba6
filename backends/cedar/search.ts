import type { Scalar } from "../../ir/expression.js";
import { groupBy } from "../../ir/maps.js";
import { type CedarCode, constant, firstOf, method, relation, setOf } from "./syntax.js";

// Cedar builds a written set anew on every call. Cut into buckets, a long one is searched in logarithmic time.

/** The longest list that is searched whole. */
export const LONGEST_SET = 32;
const BUCKET_SIZE = 8;

/** Whether the item is among the values. `key` is to the item what `keyOf` is to a value. */
export function bucketSearch(
  item: CedarCode,
  key: CedarCode,
  values: readonly Scalar[],
  keyOf: (value: Scalar) => number,
): CedarCode {
  const buckets = groupBy(new Set(values), keyOf);
  const search = (keys: readonly number[]): CedarCode => {
    if (keys.length <= BUCKET_SIZE) {
      return method(setOf(keys.flatMap((each) => buckets.get(each) ?? []).map(constant)), "contains", item);
    }
    const middle = keys.length >> 1;
    const isBelow = relation(key, "<", constant(keys[middle] as number));
    return firstOf([[isBelow, search(keys.slice(0, middle))]], search(keys.slice(middle)));
  };
  return search([...buckets.keys()].sort((left, right) => left - right));
}
