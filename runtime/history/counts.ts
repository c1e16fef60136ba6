import type { Money } from "../../ir/action.js";
import { VERDICTS, type Verdict } from "../../ir/decision.js";
import { getOrInsert } from "../../ir/maps.js";
import { type Decimal, decimalToText, plus } from "../decimal.js";
import type { Store } from "../stores/store.js";
import { facetsIn, pagesOf } from "./index-scan.js";
import { COUNTS, type Counts, erasedBefore, type Facet, HOUR, LAST, timeKey, timeOf } from "./layout.js";
import { type FacetFilter, matches, requireTimes } from "./list.js";

export interface CountQuery extends FacetFilter {
  /** The length of a period. 1 by default. */
  readonly hours?: number;
}

export interface Period {
  /** When it begins, in ISO 8601. */
  readonly time: string;
  readonly verdicts: Record<Verdict, number>;
  /** The calls that each rule stopped. */
  readonly rules: Record<string, number>;
  readonly spent: Money;
}

/** The events that agree in all of these. */
export interface Total extends Omit<Facet, "retention"> {
  readonly count: number;
  readonly spent: Money;
}

export interface HistoryCounts {
  /** Oldest first. One in which nothing happened is left out. */
  readonly periods: Period[];
  /** Greatest first. */
  readonly totals: Total[];
}

type Sum = { count: number; spent: Decimal };

function addTo<Key>(sums: Map<Key, Sum>, key: Key, count: number, spent: Decimal | undefined): void {
  const sum = getOrInsert(sums, key, () => ({ count: 0, spent: 0 }));
  sum.count += count;
  sum.spent = plus(sum.spent, spent ?? 0);
}

function periodOf(time: number, sums: Map<Facet, Sum>): Period {
  const verdicts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Period["verdicts"];
  const rules = new Map<string, number>();
  let total: Decimal = 0;
  for (const [{ verdict, rule }, { count, spent }] of sums) {
    if (verdict) verdicts[verdict] += count;
    if (verdict && verdict !== "allow" && rule) rules.set(rule, (rules.get(rule) ?? 0) + count);
    if (spent) total = plus(total, spent);
  }
  return {
    time: new Date(time).toISOString(),
    verdicts,
    rules: Object.fromEntries(rules),
    spent: decimalToText(total),
  };
}

/** Counts are kept by the hour, so each hour that the query touches counts whole. */
export async function countEvents(store: Store, query: CountQuery, now: number): Promise<HistoryCounts> {
  const { since = 0, until, hours = 1 } = query;
  requireTimes(query);
  if (!Number.isInteger(hours) || hours < 1) throw new RangeError("hours must be a whole number above zero.");
  const facets = new Map([...(await facetsIn(store))].filter(([, facet]) => matches(facet, query)));
  const periods = new Map<number, Map<Facet, Sum>>();
  const span = { from: timeKey(since - (since % HOUR)), before: until === undefined ? LAST : timeKey(until) };
  for await (const page of pagesOf(store, COUNTS, "", span)) {
    for (const [row, counts] of page) {
      const hour = timeOf(row);
      const start = hour - (hour % (hours * HOUR));
      const sums = periods.get(start) ?? new Map<Facet, Sum>();
      for (const [key, [count, spent]] of Object.entries(counts as Counts)) {
        const facet = facets.get(key);
        if (facet && hour + HOUR > erasedBefore(facet.retention, now)) addTo(sums, facet, count, spent);
      }
      if (sums.size > 0) periods.set(start, sums);
    }
  }
  const names = new Map(
    [...facets.values()].map((facet) => [facet, JSON.stringify({ ...facet, retention: undefined })]),
  );
  const totals = new Map<string, Sum>();
  for (const sums of periods.values())
    for (const [facet, { count, spent }] of sums) addTo(totals, names.get(facet) as string, count, spent);
  return {
    periods: Array.from(periods, ([time, sums]) => periodOf(time, sums)),
    totals: Array.from(totals, ([name, { count, spent }]): Total => {
      return { ...JSON.parse(name), count, spent: decimalToText(spent) };
    }).sort((left, right) => right.count - left.count),
  };
}
