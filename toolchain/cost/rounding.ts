import Big from "big.js";

/** To two significant digits: a limit that reads as chosen, and that the amount still fits. */
export function roundedUp(amount: Big.BigSource): string {
  return new Big(amount).prec(2, Big.roundUp).toFixed();
}

/** Zero if there is none. */
export function greatest(amounts: readonly Big.BigSource[]): Big {
  return amounts.reduce<Big>((most, each) => (most.lt(each) ? new Big(each) : most), new Big(0));
}
