import Big from "big.js";

/** An exact decimal as JSON. Whole numbers stay numbers, so that counting never pays for arithmetic on text. */
export type Decimal = number | string;

export function plus(left: Decimal, right: Decimal): Decimal {
  if (right === 0) return left;
  if (Number.isSafeInteger(left) && Number.isSafeInteger(right)) {
    const sum = (left as number) + (right as number);
    if (Number.isSafeInteger(sum)) return sum;
  }
  return new Big(left).plus(right).toFixed();
}

export function minus(left: Decimal, right: Decimal): Decimal {
  return plus(left, typeof right === "number" ? -right : new Big(right).neg().toFixed());
}

/** Guards read a number past 2^53 as 0, which would let the greatest totals through. */
export function decimalToAnswer(value: Decimal): number {
  return Math.min(Number(value), 2 ** 53);
}
