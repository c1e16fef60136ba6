import Big from "big.js";
import { decimalSum } from "../../ir/decimal.js";
import { quote } from "../../ir/print.js";
import { isZone, parseTime } from "../../parsed/time.js";
import type { NodePart, Path } from "../document/manifest.js";
import type { Reporter } from "./reporter.js";

export const WINDOW_HINT = "write it like 30s, 15m, 5h, 7d, 2w or 1h30m";
export const MOMENT_HINT = "write it like 2027-06-30 or 2027-06-30T17:00:00Z";

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** In seconds. */
export function parseWindow(text: string): number | undefined {
  if (!/^(?:\d{1,9}(?:\.\d+)?[smhdw])+$/.test(text)) return undefined;
  let seconds = 0;
  for (const [, count, unit] of text.matchAll(/([\d.]+)(\w)/g))
    seconds += Number(count) * SECONDS[unit as keyof typeof SECONDS];
  return seconds > 0 ? seconds : undefined;
}

/** Undefined, and reported, if the text is no window. */
export function checkWindow(text: string, path: Path, report: Reporter, part?: NodePart): number | undefined {
  const seconds = parseWindow(text);
  if (!seconds) report.error(path, `${quote(text)} is not a length of time`, { part, hint: WINDOW_HINT });
  return seconds;
}

export function checkZone(zone: string, path: Path, report: Reporter, part?: NodePart): boolean {
  const hint = "write an IANA name, such as Europe/Berlin or UTC";
  if (!isZone(zone)) report.error(path, `${quote(zone)} is not a time zone`, { part, hint });
  return isZone(zone);
}

const DURATION_UNITS = { ...SECONDS, ms: 1e-3, us: 1e-6, ns: 1e-9 };

/** In seconds. As CEL writes it, or with the days and weeks of a window. */
export function parseDuration(text: string): number | undefined {
  if (!/^[+-]?(?:0|(?:(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:[mun]s|[smhdw]))+)$/.test(text)) return undefined;
  const parts = [...text.matchAll(/([\d.]+)([a-z]+)/g)].map(([, count, unit]) =>
    new Big(count as string).times(DURATION_UNITS[unit as keyof typeof DURATION_UNITS]).toNumber(),
  );
  return decimalSum(parts) * (text.startsWith("-") ? -1 : 1);
}

/** In milliseconds, or NaN. `Date` alone would guess at 01/02/2027, and take 30 February for a day in March. */
export function parseIso(text: string): number {
  const day = text.replace(/[^\d-].*/s, "");
  return parseTime(day, "UTC") === null ? Number.NaN : Date.parse(text);
}

/** In seconds since 1970. A time needs its zone, so that a build does not depend on where it ran. */
export function parseMoment(text: string): number | undefined {
  const isZoned = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/.test(text);
  const milliseconds = parseIso(text.replace(" ", "T"));
  return isZoned && !Number.isNaN(milliseconds) ? milliseconds / 1000 : undefined;
}
