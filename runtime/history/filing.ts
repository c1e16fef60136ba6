import pLimit, { type LimitFunction } from "p-limit";
import { getOrInsert, groupBy } from "../../ir/maps.js";
import { plus } from "../decimal.js";
import type { Json } from "../state.js";
import type { Store, Transaction } from "../stores/store.js";
import { pagesOf } from "./index-scan.js";
import {
  type Arrival,
  BY_FACET,
  BY_SESSION,
  COUNTS,
  type Counts,
  EVENTS,
  FACETS,
  type Facet,
  facetKey,
  HOUR,
  INBOX,
  LAST,
  RECENT,
  type SessionHead,
  sessionKey,
  timeKey,
} from "./layout.js";

// A call only puts its event in the inbox. Indexes and counts are written for many events at once, after every so many
// calls and before history is read.

export function readHead(transaction: Transaction, root: string): SessionHead | undefined {
  return transaction.space(BY_SESSION).get(sessionKey(root) + LAST) as SessionHead | undefined;
}

function count(transaction: Transaction, key: string, facet: Facet, { event, spent }: Arrival): void {
  const time = Date.parse(event.time);
  const hour = timeKey(time - (time % HOUR));
  const counts = transaction.space(COUNTS).get(hour) as Counts | undefined;
  const [events, before = 0] = counts?.[key] ?? [0];
  if (events === 0) transaction.space(FACETS).set(key, facet as unknown as Json);
  const total = spent ? plus(before, spent) : before;
  transaction.space(COUNTS).set(hour, { ...counts, [key]: total === 0 ? [events + 1] : [events + 1, total] } as Json);
}

function withArrival(before: SessionHead | undefined, arrival: Arrival): SessionHead {
  const { event, manifest, retention, spent, opening } = arrival;
  const { id, root, time, kind, tainted = [] } = event;
  return {
    ...(before ?? { id: root, began: time }),
    ...((!before || event.session === root) && opening),
    manifest,
    last: time,
    calls: (before?.calls ?? 0) + Number(kind === "call"),
    stopped: (before?.stopped ?? 0) + Number(event.kind === "call" && event.verdict !== "allow"),
    taint: [...(before?.taint ?? []), ...tainted],
    spent: plus(before?.spent ?? 0, spent ?? 0),
    listed: id,
    first: before?.first ?? (kind === "user" ? { id, retention } : undefined),
  };
}

function summarize(transaction: Transaction, root: string, arrivals: readonly Arrival[]): void {
  const before = readHead(transaction, root);
  const head = arrivals.reduce(withArrival, before) as SessionHead;
  if (before) transaction.space(RECENT).delete(before.listed);
  transaction.space(RECENT).set(head.listed, root);
  transaction.space(BY_SESSION).set(sessionKey(root) + LAST, head as unknown as Json);
}

function file(transaction: Transaction, arrival: Arrival): void {
  const { event, manifest, retention } = arrival;
  const { id, session, above = [], root } = event;
  const { name, action, verdict, reason, rule } = event as Partial<Facet>;
  const facet: Facet = { manifest, kind: event.kind, name, action, verdict, reason, rule, retention };
  const key = facetKey(facet);
  transaction.space(INBOX).delete(id);
  transaction.space(EVENTS).set(id, event as unknown as Json);
  transaction.space(BY_FACET).set(`${key}:${id}`, 0);
  for (const one of new Set([session, ...above, root]))
    transaction.space(BY_SESSION).set(`${sessionKey(one)}:${id}`, key);
  count(transaction, key, facet, arrival);
}

const turns = new WeakMap<Store, LimitFunction>();

async function fileAll(store: Store): Promise<void> {
  // What arrives meanwhile is left, or a busy store would never be done.
  const [last] = await store.range(INBOX, { limit: 1, reverse: true });
  if (!last) return;
  for await (const page of pagesOf(store, INBOX, "", { before: `${last[0]} ` })) {
    await store.transact((transaction) => {
      // Another process may have taken some.
      const arrivals = page.flatMap(([id]) => transaction.space(INBOX).get(id) ?? []) as unknown as Arrival[];
      for (const arrival of arrivals) file(transaction, arrival);
      for (const [root, own] of groupBy(arrivals, ({ event }) => event.root)) summarize(transaction, root, own);
    });
  }
}

/** Files every event that was committed before now. Those who ask at once take turns. */
export function fileArrivals(store: Store): Promise<void> {
  const inTurn = getOrInsert(turns, store, () => pLimit(1));
  return inTurn(fileAll, store);
}
