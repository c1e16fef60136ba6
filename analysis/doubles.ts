import { nextUp } from "../ir/doubles.js";

// Doubles as the exact rationals that SMT-LIB's reals are written in.

export interface Rational {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

function doubleToRational(value: number): Rational {
  let [scaled, denominator] = [value, 1n];
  while (!Number.isInteger(scaled)) [scaled, denominator] = [scaled * 2, denominator * 2n];
  return { numerator: BigInt(scaled), denominator };
}

export function doubleToSmt(value: number): string {
  const { numerator, denominator } = doubleToRational(Math.abs(value));
  const magnitude = denominator === 1n ? `${numerator}.0` : `(/ ${numerator}.0 ${denominator}.0)`;
  return value < 0 ? `(- ${magnitude})` : magnitude;
}

/** Undefined for an irrational number. */
export function smtToRational(text: string): Rational | undefined {
  if (/[a-z]/.test(text)) return undefined;
  const [numerator = "0", denominator = "1"] = text.replaceAll(".0", "").match(/\d+/g) ?? [];
  return { numerator: BigInt(numerator) * (text.includes("-") ? -1n : 1n), denominator: BigInt(denominator) };
}

export function nearestDouble({ numerator, denominator }: Rational): number {
  const digits = String(denominator).length + 30;
  return Number(`${(numerator * 10n ** BigInt(digits)) / denominator}e-${digits}`);
}

/** The neighbouring doubles between which the value lies. Undefined if it is a double itself. */
export function gapAround(value: Rational): readonly [below: number, above: number] | undefined {
  const near = nearestDouble(value);
  const { numerator, denominator } = doubleToRational(near);
  const excess = value.numerator * denominator - numerator * value.denominator;
  if (excess === 0n) return undefined;
  return excess > 0n ? [near, nextUp(near)] : [-nextUp(-near), near];
}
