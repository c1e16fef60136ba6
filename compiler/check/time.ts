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

/** In seconds since 1970. A time needs its zone, so that a build does not depend on where it ran. */
export function parseMoment(text: string): number | undefined {
  const [, day] = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const milliseconds = Date.parse(text.replace(" ", "T"));
  // `Date` takes 30 February for a day in March.
  return day && !Number.isNaN(milliseconds) && new Date(day).toISOString().startsWith(day)
    ? milliseconds / 1000
    : undefined;
}
