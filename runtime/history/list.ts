import type { Reason, Verdict } from "../../ir/decision.js";
import type { Store } from "../stores/store.js";
import type { EventBody, HistoryEvent } from "./events.js";
import { eventsAt, facetsIn, firstIds, type KeySpan, pagesOf, past } from "./index-scan.js";
import { BY_SESSION, erasedBefore, type Facet, LAST, sessionKey, timeKey } from "./layout.js";

const DEFAULT_LIMIT = 50;
const MAX_LIMIT = 1000;

type OneOf<T> = T | readonly T[];

/** All that is given must hold. A list holds if any of its items does. */
export interface FacetFilter {
  readonly kind?: OneOf<EventBody["kind"]>;
  /** Of a note. */
  readonly name?: OneOf<string>;
  readonly manifest?: OneOf<string>;
  readonly action?: OneOf<string>;
  readonly verdict?: OneOf<Verdict>;
  readonly reason?: OneOf<Reason>;
  readonly rule?: OneOf<string>;
  /** Only calls with any verdict but `allow`. */
  readonly stopped?: boolean;
  /** Milliseconds since 1970. `until` is left out. */
  readonly since?: number;
  readonly until?: number;
}

export interface EventFilter extends FacetFilter {
  /** With its sub-agents. */
  readonly session?: string;
}

export interface Paging {
  /** 50 by default, and 1,000 at most. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface EventQuery extends EventFilter, Paging {
  readonly oldestFirst?: boolean;
}

export interface EventPage {
  readonly events: HistoryEvent[];
  /** Absent on the last page. */
  readonly next?: string;
}

const FACET_FIELDS = ["kind", "name", "manifest", "action", "verdict", "reason", "rule"] as const;

export function matches(facet: Facet, filter: FacetFilter): boolean {
  if (filter.stopped && (facet.verdict ?? "allow") === "allow") return false;
  return FACET_FIELDS.every(
    (field) => filter[field] === undefined || [filter[field]].flat().includes(facet[field] as never),
  );
}

export function limitOf({ limit = DEFAULT_LIMIT, cursor }: Paging): number {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    throw new RangeError(`limit must be a whole number from 1 to ${MAX_LIMIT}.`);
  if (cursor !== undefined && !/^[0-9a-z]{1,32}$/.test(cursor))
    throw new RangeError("cursor is none that history gave.");
  return limit;
}

export function requireTimes({ since, until }: FacetFilter): void {
  if ([since, until].some((time) => time !== undefined && !Number.isFinite(time)))
    throw new RangeError("since and until are milliseconds since 1970.");
}

/** The ids that the query may give, by facet. What is past its retention is left out, whether or not it is erased yet. */
async function spansOf(store: Store, query: EventQuery, now: number): Promise<Map<string, KeySpan>> {
  const { since = 0, until, cursor, oldestFirst } = query;
  const spans = new Map<string, KeySpan>();
  for (const [key, facet] of await facetsIn(store)) {
    if (!matches(facet, query)) continue;
    const from = timeKey(Math.max(since, erasedBefore(facet.retention, now)));
    const span = { from, before: until === undefined ? LAST : timeKey(until), reverse: !oldestFirst };
    spans.set(key, cursor ? past(span, cursor) : span);
  }
  return spans;
}

async function idsOfSession(
  store: Store,
  session: string,
  spans: Map<string, KeySpan>,
  limit: number,
): Promise<string[]> {
  const [widest] = [...spans.values()].sort(({ from: left = "" }, { from: right = "" }) => (left < right ? -1 : 1));
  const ids: string[] = [];
  for await (const page of pagesOf(store, BY_SESSION, `${sessionKey(session)}:`, widest, MAX_LIMIT + 1)) {
    for (const [id, facet] of page) if (id >= (spans.get(facet as string)?.from ?? LAST)) ids.push(id);
    if (ids.length >= limit) break;
  }
  return ids.slice(0, limit);
}

export async function listEvents(store: Store, query: EventQuery, now: number): Promise<EventPage> {
  const limit = limitOf(query);
  requireTimes(query);
  const spans = await spansOf(store, query, now);
  if (spans.size === 0) return { events: [] };
  const { session } = query;
  const ids = await (session === undefined
    ? firstIds(store, spans, limit + 1)
    : idsOfSession(store, session, spans, limit + 1));
  const events = copied(await eventsAt(store, ids.slice(0, limit)));
  return ids.length > limit ? { events, next: ids[limit - 1] } : { events };
}

/** The same from every store, and nothing that a store still holds. */
export function copied<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
