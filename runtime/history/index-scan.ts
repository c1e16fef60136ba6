import type { Json } from "../state.js";
import type { KeyRange, Store } from "../stores/store.js";
import type { HistoryEvent } from "./events.js";
import { BY_FACET, EVENTS, FACETS, type Facet, LAST } from "./layout.js";

const PAGE_SIZE = 200;

export type KeySpan = Omit<KeyRange, "limit">;

/** A page of the keys that begin with `prefix`. The span and the keys that it gives are without that. */
export async function pageOf(store: Store, space: string, prefix: string, range: KeyRange): Promise<[string, Json][]> {
  const { from = "", before = LAST } = range;
  if (from >= before) return [];
  const entries = await store.range(space, { ...range, from: prefix + from, before: prefix + before });
  return entries.map(([key, value]) => [key.slice(prefix.length), value]);
}

/** What is left of a span once `key` has been read. */
export function past(span: KeySpan, key: string): KeySpan {
  const { from = "", before = LAST } = span;
  // A space sorts before all that an id holds.
  if (span.reverse) return key < before ? { ...span, before: key } : span;
  return key >= from ? { ...span, from: `${key} ` } : span;
}

export async function* pagesOf(
  store: Store,
  space: string,
  prefix: string,
  span: KeySpan = {},
  limit: number = PAGE_SIZE,
): AsyncGenerator<[string, Json][]> {
  for (let rest = span; ; ) {
    const page = await pageOf(store, space, prefix, { ...rest, limit });
    if (page.length > 0) yield page;
    if (page.length < limit) return;
    rest = past(rest, (page.at(-1) as [string, Json])[0]);
  }
}

export async function facetsIn(store: Store): Promise<Map<string, Facet>> {
  return new Map((await store.entries(FACETS)) as unknown as [string, Facet][]);
}

/** Those that are still there. */
export async function eventsAt(store: Store, ids: readonly string[]): Promise<HistoryEvent[]> {
  if (ids.length === 0) return [];
  const events = await store.read((transaction) => ids.map((id) => transaction.space(EVENTS).get(id)));
  return events.filter((event) => event !== undefined) as unknown as HistoryEvent[];
}

/** The first ids of several facets together. Each is read only as far as it could still bear on them. */
export async function firstIds(store: Store, spans: ReadonlyMap<string, KeySpan>, limit: number): Promise<string[]> {
  const [{ reverse } = {}] = spans.values();
  const order = (left: string, right: string): number => (left < right === Boolean(reverse) ? 1 : -1);
  let ids: string[] = [];
  let open = [...spans].map(([facet, span]) => ({ facet, span }));
  for (let size = Math.ceil(limit / open.length); open.length > 0; size = Math.min(4 * size, limit)) {
    const pages = await Promise.all(
      open.map(({ facet, span }) => pageOf(store, BY_FACET, `${facet}:`, { ...span, limit: size })),
    );
    ids = [...ids, ...pages.flat().map(([id]) => id)].sort(order).slice(0, limit);
    const cutoff = ids[limit - 1];
    open = open.flatMap(({ facet, span }, index) => {
      const last = pages[index]?.[size - 1]?.[0];
      return last && (!cutoff || order(cutoff, last) > 0) && last !== cutoff ? { facet, span: past(span, last) } : [];
    });
  }
  return ids;
}
