import { setImmediate as letOthersRun } from "node:timers/promises";
import { type Facilities, secondsNow } from "../facilities.js";
import type { Json } from "../state.js";
import { inBatches } from "../stores/batches.js";
import type { Store, Transaction } from "../stores/store.js";
import { readHead } from "./append.js";
import type { HistoryEvent } from "./events.js";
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
  HOUR,
  LAST,
  PRUNED,
  RECENT,
  sessionKey,
  timeKey,
} from "./layout.js";

export function fileChore(transaction: Transaction, root: string, chore: Omit<Chore, "root">): void {
  const earlier = transaction.space(CHORES).get(sessionKey(root)) as Chore | undefined;
  const depth = Math.max(earlier?.depth ?? 0, chore.depth ?? 0);
  transaction.space(CHORES).set(sessionKey(root), { ...earlier, ...chore, root, depth } as unknown as Json);
}

/** For a root session that ends. */
export function fileEnd(transaction: Transaction, root: string): void {
  if (readHead(transaction, root)?.isFleeting) fileChore(transaction, root, { hasEnded: true });
}

/** Takes events out, and with its last one a session. Each entry is an event's id and its facet. */
async function erase(store: Store, entries: readonly (readonly [id: string, facet: string])[]): Promise<void> {
  const events = await eventsAt(
    store,
    entries.map(([id]) => id),
  );
  const byId = new Map(events.map((event) => [event.id, event]));
  await inBatches(store, entries, (transaction, [id, facet]) => {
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
  const { root, depth = 0, hidden, hasEnded } = chore;
  const facets = hasEnded ? await facetsIn(store) : undefined;
  let [left, hasChanged] = [depth, false];
  for await (const page of pagesOf(store, BY_SESSION, `${sessionKey(root)}:`, { reverse: true })) {
    const fleeting = page.filter(([, facet]) => facets?.get(facet as string)?.retention === "session");
    await erase(store, fleeting as [string, string][]);
    const events = await eventsAt(
      store,
      page.slice(0, Math.max(left, 0)).map(([id]) => id),
    );
    const soiled = events.filter((event) => JSON.stringify(scrubbedValues(event, hidden)) !== JSON.stringify(event));
    await inBatches(store, soiled, (transaction, { id }) => {
      const event = transaction.space(EVENTS).get(id) as unknown as HistoryEvent | undefined;
      if (event) transaction.space(EVENTS).set(id, scrubbedValues(event, hidden) as unknown as Json);
    });
    hasChanged ||= fleeting.length + soiled.length > 0;
    left -= page.length;
    if (left <= 0 && !hasEnded) break;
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
  const facets = await facetsIn(store);
  if (facets.size === 0) return;
  for await (const page of pagesOf(store, CHORES, ""))
    for (const [, chore] of page) hasChanged = (await doChore(store, chore as unknown as Chore)) || hasChanged;
  for (const [facet, { retention }] of facets) {
    const limit = erasedBefore(retention, now);
    oldest = Math.min(oldest, limit);
    for await (const page of pagesOf(store, BY_FACET, `${facet}:`, { before: timeKey(limit) })) {
      await erase(
        store,
        page.map(([id]) => [id, facet]),
      );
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
  #pruning: Promise<void> | undefined;

  constructor(facilities: Facilities) {
    this.#facilities = facilities;
  }

  expect(root: string): void {
    this.#expected.add(root);
  }

  /** Gives what the caller must wait for, if anything. Once an hour it also starts to prune, so no timer is needed. */
  follow(root: string): Promise<void> | undefined {
    const hour = Math.floor((secondsNow(this.#facilities) * 1000) / HOUR);
    if (hour !== this.#prunedHour) {
      this.#prunedHour = hour;
      this.#pruning = Promise.resolve(this.#pruning).then(() => this.#pruneOnce(hour).catch(() => {}));
    }
    return this.#expected.has(root) ? this.#finish(root) : undefined;
  }

  async idle(): Promise<void> {
    await this.#pruning;
  }

  async #finish(root: string): Promise<void> {
    // Without a chore the transaction that files it has yet to commit, and its own caller will be back.
    this.#expected.delete(root);
    if (!(await finishChore(this.#facilities.store, root).catch(() => false))) this.#expected.add(root);
  }

  /** One process of a fleet does it for all. */
  async #pruneOnce(hour: number): Promise<void> {
    const { store } = this.#facilities;
    const isDue = (transaction: Transaction): boolean => transaction.space(PRUNED).get("hour") !== hour;
    if (!(await store.read(isDue))) return;
    await store.transact((transaction) => transaction.space(PRUNED).set("hour", hour));
    await prune(this.#facilities);
  }
}
