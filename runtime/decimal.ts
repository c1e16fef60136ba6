import Big from "big.js";
import { type Decimal, plus } from "../ir/decimal.js";

export { type Decimal, plus };

export function decimalToText(value: Decimal): string {
  return new Big(value).toFixed();
}

export function minus(left: Decimal, right: Decimal): Decimal {
  return plus(left, typeof right === "number" ? -right : new Big(right).neg().toFixed());
}

/** Guards read a number past 2^53 as 0, which would let the greatest totals through. */
export function decimalToAnswer(value: Decimal): number {
  return Math.min(Number(value), 2 ** 53);
}
