import { setImmediate as letOthersRun } from "node:timers/promises";
import { type Facilities, secondsNow } from "../facilities.js";
import type { StoredSession } from "../registry.js";
import type { Json } from "../state.js";
import { inBatches } from "../stores/batches.js";
import type { Store, Transaction } from "../stores/store.js";
import { readMark } from "./append.js";
import { inBackground } from "./background.js";
import type { HistoryEvent } from "./events.js";
import { fileArrivals, readHead } from "./filing.js";
import { scrubbedValues } from "./hidden.js";
import { eventsAt, facetsIn, pagesOf } from "./index-scan.js";
import {
  BY_FACET,
  BY_SESSION,
  CHORES,
  type Chore,
  COUNTS,
  EVENTS,
  erasedBefore,
  FACETS,
  type Facet,
  HOUR,
  LAST,
  PRUNED,
  RECENT,
  sessionKey,
  timeKey,
} from "./layout.js";

/** Earlier arguments and tasks are in no index, so this many events are searched for a hidden value in any case. */
const ALWAYS_SEARCHED = 200;
const FILED_AT_ONCE = 150;

export function fileChore(transaction: Transaction, root: string, chore: Omit<Chore, "root">): void {
  const earlier = transaction.space(CHORES).get(sessionKey(root)) as Chore | undefined;
  transaction.space(CHORES).set(sessionKey(root), { ...earlier, ...chore, root } as unknown as Json);
}

/** For a root session that ends. */
export function fileEnd(transaction: Transaction, { id, space }: StoredSession): void {
  if (readMark(transaction.space(space))?.isFleeting) fileChore(transaction, id, { hasEnded: true });
}

/** Takes events out, and with its last one a session. `entries` has each one's facet by its id. */
async function erase(store: Store, entries: ReadonlyMap<string, string>): Promise<void> {
  const events = await eventsAt(store, [...entries.keys()]);
  const byId = new Map(events.map((event) => [event.id, event]));
  await inBatches(store, [...entries], (transaction, [id, facet]) => {
    const { session, root, above = [] } = byId.get(id) ?? {};
    for (const one of session && root ? [session, ...above, root] : [])
      transaction.space(BY_SESSION).delete(`${sessionKey(one)}:${id}`);
    transaction.space(BY_FACET).delete(`${facet}:${id}`);
    transaction.space(EVENTS).delete(id);
  });
  for (const root of new Set(events.map((event) => event.root))) {
    const key = sessionKey(root);
    const [first] = await store.range(BY_SESSION, { from: key, before: `${key}${LAST}${LAST}`, limit: 1 });
    if (first?.[0] !== key + LAST) continue;
    await store.transact((transaction) => {
      const head = readHead(transaction, root);
      // It may have gone on meanwhile.
      if (!head || JSON.stringify(head) !== JSON.stringify(first[1])) return;
      transaction.space(RECENT).delete(head.listed);
      transaction.space(BY_SESSION).delete(key + LAST);
    });
  }
}

/** Says whether it changed anything. */
async function doChore(store: Store, chore: Chore): Promise<boolean> {
  const { root, hidden, isAnywhere, hasEnded } = chore;
  await fileArrivals(store);
  const facets = await facetsIn(store);
  let hasChanged = false;
  for await (const page of pagesOf(store, BY_SESSION, `${sessionKey(root)}:`, { reverse: true }, ALWAYS_SEARCHED)) {
    const where = (holds: (facet: Facet | undefined) => unknown): Map<string, string> =>
      new Map((page as [string, string][]).filter(([, facet]) => holds(facets.get(facet))));
    const fleeting = where((facet) => hasEnded && facet?.retention === "session");
    await erase(store, fleeting);
    const suspects = where((facet) => hidden && (isAnywhere || facet?.kind !== "result"));
    const events = await eventsAt(store, [...suspects.keys()]);
    const soiled = events.filter((event) => JSON.stringify(scrubbedValues(event, hidden)) !== JSON.stringify(event));
    await inBatches(store, soiled, (transaction, { id }) => {
      const event = transaction.space(EVENTS).get(id) as unknown as HistoryEvent | undefined;
      if (event) transaction.space(EVENTS).set(id, scrubbedValues(event, hidden) as unknown as Json);
    });
    hasChanged ||= fleeting.size + soiled.length > 0;
    if (!isAnywhere && !hasEnded) break;
  }
  await store.transact((transaction) => {
    const chores = transaction.space(CHORES);
    if (JSON.stringify(chores.get(sessionKey(root))) === JSON.stringify(chore)) chores.delete(sessionKey(root));
  });
  return hasChanged;
}

/** Does the session's chore, and says whether it had one. */
export async function finishChore(store: Store, root: string): Promise<boolean> {
  const chore = await store.read((transaction) => transaction.space(CHORES).get(sessionKey(root)));
  if (chore && (await doChore(store, chore as unknown as Chore))) await store.purge?.();
  return chore !== undefined;
}

/** Erases what is past its retention, and does the chores that a process which died has left. */
export async function prune(facilities: Facilities): Promise<void> {
  const [{ store }, now] = [facilities, secondsNow(facilities) * 1000];
  let [oldest, hasChanged] = [now, false];
  await fileArrivals(store);
  const facets = await facetsIn(store);
  for await (const page of pagesOf(store, CHORES, ""))
    for (const [, chore] of page) hasChanged = (await doChore(store, chore as unknown as Chore)) || hasChanged;
  for (const [facet, { retention }] of facets) {
    const limit = erasedBefore(retention, now);
    oldest = Math.min(oldest, limit);
    for await (const page of pagesOf(store, BY_FACET, `${facet}:`, { before: timeKey(limit) })) {
      await erase(store, new Map(page.map(([id]) => [id, facet])));
      hasChanged = true;
      await letOthersRun();
    }
  }
  for await (const page of pagesOf(store, COUNTS, "", { before: timeKey(oldest - HOUR) }))
    await inBatches(store, page, (transaction, [key]) => transaction.space(COUNTS).delete(key));
  if (hasChanged) await store.purge?.();
}

/** The work on history that follows a runtime's transactions. A fault in it is no call's, and it is tried again. */
export class Upkeep {
  readonly #facilities: Facilities;
  readonly #expected = new Set<string>();
  #prunedHour: number | undefined;
  /** At random, so that processes which each make a few calls file too. */
  #unfiled = Math.floor(Math.random() * FILED_AT_ONCE);

  constructor(facilities: Facilities) {
    this.#facilities = facilities;
  }

  countEvent(): void {
    this.#unfiled++;
  }

  expect(root: string): void {
    this.#expected.add(root);
  }

  /** Gives what the caller must wait for, if anything. Once an hour it also starts to prune, so no timer is needed. */
  follow(root: string): Promise<void> | undefined {
    const { store } = this.#facilities;
    const hour = Math.floor((secondsNow(this.#facilities) * 1000) / HOUR);
    if (hour !== this.#prunedHour) {
      this.#prunedHour = hour;
      inBackground(store, () => this.#pruneOnce(hour));
    }
    if (this.#unfiled >= FILED_AT_ONCE) {
      this.#unfiled = 0;
      inBackground(store, () => fileArrivals(store));
    }
    return this.#expected.has(root) ? this.#finish(root) : undefined;
  }

  async #finish(root: string): Promise<void> {
    // Without a chore the transaction that files it has yet to commit, and its own caller will be back.
    this.#expected.delete(root);
    if (!(await finishChore(this.#facilities.store, root).catch(() => false))) this.#expected.add(root);
  }

  /** The first process of a fleet to finish spares the others. */
  async #pruneOnce(hour: number): Promise<void> {
    const { store } = this.#facilities;
    if ((await store.read((transaction) => transaction.space(PRUNED).get("hour"))) === hour) return;
    await fileArrivals(store);
    if ((await store.range(FACETS, { limit: 1 })).length === 0) return;
    await prune(this.#facilities);
    await store.transact((transaction) => transaction.space(PRUNED).set("hour", hour));
  }
}
