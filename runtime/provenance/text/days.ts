import { isMark } from "./tokens.js";

// The 4 of "May 4" is part of a date, and must not vouch for the id 4.

const LANGUAGES = "en de fr es it pt nl sv da pl cs tr ru uk el id hi ar he".split(" ");
const DAY = /^(?:0?[1-9]|[12]\d|3[01])$/;
/** As in "4 of May" and "4 de mayo". */
const LINKING = /^(?:of|de|the)$/;

let months: ReadonlySet<string> | undefined;

function monthsIn(language: string, month: "long" | "short"): string[] {
  const format = new Intl.DateTimeFormat(language, { day: "numeric", month, timeZone: "UTC" });
  const parts = Array.from({ length: 12 }, (_, index) => format.formatToParts(Date.UTC(2000, index))).flat();
  return parts.flatMap(({ type, value }) => (type === "month" ? value.toLowerCase() : []));
}

function isMonth(token: string): boolean {
  months ??= new Set([...LANGUAGES.flatMap((language) => monthsIn(language, "long")), ...monthsIn("en", "short")]);
  return months.has(token.toLowerCase()) || /^(?:sept|月|월)$/i.test(token);
}

function isBesideMonth(tokens: readonly string[], index: number): boolean {
  const isWord = (token: string): boolean => !isMark(token) && !LINKING.test(token);
  const before = tokens.slice(Math.max(index - 2, 0), index).findLast(isWord);
  const after = tokens.slice(index + 1, index + 3).find(isWord);
  return [before, after].some((word) => word !== undefined && isMonth(word));
}

/** The tokens, with each day of a month in a spelling of its own, which only a value that names the month has too. */
export function withDaysMarked(tokens: readonly string[]): readonly string[] {
  const isDay = (token: string, index: number): boolean =>
    token.length <= 2 && DAY.test(token) && isBesideMonth(tokens, index);
  return tokens.some(isDay) ? tokens.map((token, index) => (isDay(token, index) ? `\n${token}` : token)) : tokens;
}
