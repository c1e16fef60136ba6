// Times are seconds since 1970. A zone is an IANA name, or a fixed offset such as `+05:30`.

const DAY = 86_400;
/** A little less than `Date` can hold. */
const FURTHEST = 8e12;
const MOST_REMEMBERED_DAYS = 4096;

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)([.,]\d{1,12})?)?(Z|[+-][\d:]+)?)?$/i;
const OFFSET = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d)(?::([0-5]\d))?)?$/;

function parseOffset(text: string): number | undefined {
  if (/^(?:Z|UTC)?$/i.test(text)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) : undefined;
}

type Offsets = (seconds: number) => number;

function offsetsOf(timeZone: string): Offsets {
  const fixed = parseOffset(timeZone);
  if (fixed !== undefined) return () => fixed;
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const exact: Offsets = (seconds) => parseOffset(format.format(seconds * 1000).split("GMT")[1] as string) as number;
  // Asking `Intl` takes microseconds, and on most days the clocks do not change.
  const days = new Map<number, number>();
  const atMidnight = (day: number): number => {
    if (days.size > MOST_REMEMBERED_DAYS) days.clear();
    if (!days.has(day)) days.set(day, exact(day * DAY));
    return days.get(day) as number;
  };
  return (seconds) => {
    const day = Math.floor(seconds / DAY);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : exact(Math.floor(seconds));
  };
}

const zones = new Map<string, Offsets>();

/** How many seconds the zone's clocks are ahead of UTC at that time. */
function offsetAt(seconds: number, zone: string): number {
  if (!zones.has(zone)) zones.set(zone, offsetsOf(zone));
  return (zones.get(zone) as Offsets)(seconds);
}

export function isZone(zone: string): boolean {
  try {
    return zone !== "" && Number.isFinite(offsetAt(0, zone));
  } catch {
    return false;
  }
}

/** When the zone's clocks show `wall`, earliest first: never as they go forward over it, and twice as they go back. */
function timesShowing(wall: number, zone: string): number[] {
  const [before, after] = [wall - offsetAt(wall - DAY, zone), wall - offsetAt(wall + DAY, zone)];
  return (before === after ? [before] : [before, after]).filter((time) => time + offsetAt(time, zone) === wall);
}

/** When a day starts in the zone, given when it does in UTC. */
function startOfDay(midnight: number, zone: string): number {
  return timesShowing(midnight, zone)[0] ?? midnight - offsetAt(midnight - DAY, zone);
}

export interface CalendarPeriod {
  /** A week starts on Monday. */
  readonly every: "day" | "week" | "month";
  readonly zone: string;
}

/** When the next such period starts. */
export function endOfPeriod(seconds: number, { every, zone }: CalendarPeriod): number {
  const date = new Date(Math.floor((seconds + offsetAt(seconds, zone)) / DAY) * DAY * 1000);
  if (every === "month") date.setUTCMonth(date.getUTCMonth() + 1, 1);
  else date.setUTCDate(date.getUTCDate() + (every === "day" ? 1 : 7 - ((date.getUTCDay() + 6) % 7)));
  const end = startOfDay(date.getTime() / 1000, zone);
  // Clocks that go back just after midnight show the old date once more.
  return end > seconds ? end : endOfPeriod(end, { every, zone });
}

/**
 * An ISO 8601 date, or date and time. Null for what two parsers could read differently: 30 February, 24:00, a leap
 * second, no offset and no zone, or a time that the zone's clocks skip or repeat.
 */
export function parseTime(text: string, zone?: string): number | null {
  const [, date, hours, minutes, seconds = 0, fraction = ".0", written] = TIME.exec(text) ?? [];
  const midnight = new Date(date ?? Number.NaN);
  if (midnight.getUTCDate() !== Number(date?.slice(-2))) return null;
  const day = midnight.getTime() / 1000;
  if (hours === undefined) return zone === undefined ? null : startOfDay(day, zone);

  const wall = day + Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  const offset = written === undefined ? undefined : parseOffset(written);
  const isLocal = written === undefined && zone !== undefined;
  const [time, another] = isLocal ? timesShowing(wall, zone) : offset === undefined ? [] : [wall - offset];
  return time === undefined || another !== undefined ? null : time + Number(fraction.replace(",", "."));
}

/** Counted as CEL counts them: only `date` starts at 1, and the week on Sunday. */
const CALENDAR = {
  fullYear: (date: Date): number => date.getUTCFullYear(),
  month: (date: Date): number => date.getUTCMonth(),
  date: (date: Date): number => date.getUTCDate(),
  dayOfWeek: (date: Date): number => date.getUTCDay(),
  hours: (date: Date): number => date.getUTCHours(),
  minutes: (date: Date): number => date.getUTCMinutes(),
};

export type CalendarPart = keyof typeof CALENDAR;

/** What the zone's calendars or clocks show at that time. */
export function calendarPart(seconds: number, zone: string, part: CalendarPart): number {
  const time = Math.floor(Math.max(-FURTHEST, Math.min(FURTHEST, seconds)));
  return CALENDAR[part](new Date((time + offsetAt(time, zone)) * 1000));
}
