import Big from "big.js";

/** An exact decimal as JSON. A number stands for the digits that it prints as. */
export type Decimal = number | string;

/** NaN unless the value has at most six decimals and is small enough for a sum of two to print exactly. */
function millionths(value: Decimal): number {
  if (typeof value !== "number" || Math.abs(value) >= 1e8) return Number.NaN;
  const scaled = Math.round(value * 1e6);
  return scaled / 1e6 === value ? scaled : Number.NaN;
}

export function plus(left: Decimal, right: Decimal): Decimal {
  if (right === 0) return left;
  const sum = millionths(left) + millionths(right);
  return Number.isNaN(sum) ? new Big(left).plus(right).toFixed() : sum / 1e6;
}

/** The double that is nearest to the exact sum, so that 0.1 and 0.2 make 0.3. */
export function decimalSum(numbers: readonly number[]): number {
  return Number(numbers.reduce<Decimal>(plus, 0));
}
