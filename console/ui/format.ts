export const count = (number: number): string => number.toLocaleString("en");

export const plural = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Cents, and more places only for less than a cent. */
export function dollars(amount: string | number): string {
  const number = Number(amount);
  const digits = number > 0 && number < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return number.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** In its largest unit: `45s`, `12m`, `3h`, `2d`. */
export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** `name=value` for each member. */
export function pairsOf(members: object, between = "="): string[] {
  return Object.entries(members).map(
    ([name, value]) => `${name}${between}${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
}

/** The rule, or else a reason such as `UNKNOWN_TOOL` as `unknown tool`. */
export function causeOf({ rule, reason = "" }: { readonly rule?: string | null; readonly reason?: string }): string {
  return rule ?? reason.toLowerCase().replaceAll("_", " ");
}
