import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { refuseUnknownOptions } from "../../ir/options.js";
import { type Facilities, secondsNow } from "../facilities.js";
import type { Store } from "../stores/store.js";
import { type CountQuery, countEvents, type HistoryCounts } from "./counts.js";
import type { HistoryEvent, SessionSummary } from "./events.js";
import { fileArrivals } from "./filing.js";
import { graphOf, type ProvenanceGraph } from "./graph.js";
import { timeKey, timeOf } from "./layout.js";
import { copied, type EventFilter, type EventPage, type EventQuery, listEvents } from "./list.js";
import { listSessions, type SessionPage, type SessionQuery, shortened, summaryOf } from "./sessions.js";
import { prune } from "./upkeep.js";

const FACET_FILTER = {
  kind: true,
  name: true,
  manifest: true,
  action: true,
  verdict: true,
  reason: true,
  rule: true,
  stopped: true,
  since: true,
  until: true,
} as const;
const PAGING = { limit: true, cursor: true } as const;

const POLL_MILLISECONDS = 150;
/** An event may commit after a later one, of another process or machine. So each span is read again, this much later. */
const LAGS = [0, 500, 3000, 30_000];

export interface FollowOptions {
  /** The id of the last event that was seen. By default it starts now. */
  readonly cursor?: string;
  readonly signal?: AbortSignal;
}

/** What the sessions of a store did, where their manifest has `observability.record`. It needs no policy. */
export class History {
  readonly #facilities: Facilities;

  constructor(facilities: Facilities) {
    this.#facilities = facilities;
  }

  /** A page of events, newest first unless `oldestFirst`. */
  async list(query: EventQuery = {}): Promise<EventPage> {
    refuseUnknownOptions("list", query, { ...FACET_FILTER, ...PAGING, session: true, oldestFirst: true });
    return listEvents(await this.#filed(), query, this.#now());
  }

  /** All that there are now, oldest first. */
  async *events(filter: EventFilter = {}, after?: string): AsyncGenerator<HistoryEvent> {
    let cursor = after;
    do {
      const page = await this.list({ ...filter, cursor, limit: 500, oldestFirst: true });
      yield* page.events;
      cursor = page.next;
      // A store may answer without a turn of the event loop, and a server has calls to decide meanwhile.
      if (cursor) await setImmediate();
    } while (cursor);
  }

  /** The last `most`, oldest first. */
  async latest(filter: EventFilter, most: number): Promise<HistoryEvent[]> {
    const events: HistoryEvent[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.list({ ...filter, cursor, limit: Math.min(most - events.length, 1000) });
      events.push(...page.events);
      cursor = page.next;
    } while (cursor && events.length < most);
    return events.reverse();
  }

  /** Each new event once, whichever process writes it, until the signal aborts. */
  async *follow(filter: EventFilter = {}, { cursor, signal }: FollowOptions = {}): AsyncGenerator<HistoryEvent> {
    const start = cursor ?? timeKey(this.#now());
    const readers = LAGS.map((lag) => ({ lag, cursor: start }));
    const seen = new Set<string>();
    while (!signal?.aborted) {
      for (const reader of readers) {
        const until = reader.lag === 0 ? filter.until : Math.min(this.#now() - reader.lag, filter.until ?? Infinity);
        if (until !== undefined && until <= timeOf(reader.cursor)) continue;
        for await (const event of this.events({ ...filter, until }, reader.cursor)) {
          reader.cursor = event.id;
          if (!seen.has(event.id)) yield event;
          if (reader === readers.at(-1)) seen.delete(event.id);
          else seen.add(event.id);
        }
        // What the last reader has passed is forgotten, so no other may come to it again.
        if (reader === readers.at(-1))
          for (const other of readers) if (other.cursor < reader.cursor) other.cursor = reader.cursor;
      }
      await sleep(POLL_MILLISECONDS, undefined, { signal }).catch(() => {});
    }
  }

  /** A page of root sessions. */
  async sessions(query: SessionQuery = {}): Promise<SessionPage> {
    const known = {
      ...PAGING,
      search: true,
      label: true,
      manifest: true,
      stopped: true,
      tainted: true,
      since: true,
    } as const;
    refuseUnknownOptions("sessions", query, known);
    return listSessions(await this.#filed(), query, this.#now());
  }

  /** Undefined for a sub-agent, and for a session of which nothing is recorded. */
  async session(id: string): Promise<SessionSummary | undefined> {
    const now = this.#now();
    const summary = await (await this.#filed()).read((transaction) => summaryOf(transaction, id, now));
    return summary && shortened(summary);
  }

  /** From words and outputs to the arguments that came from them. */
  async graph(session: string): Promise<ProvenanceGraph> {
    return copied(await graphOf(this.events({ session, kind: ["open", "context", "user", "call", "taint"] })));
  }

  /** Calls by verdict and rule, and spending, over time. It reads no event. */
  async counts(query: CountQuery = {}): Promise<HistoryCounts> {
    refuseUnknownOptions("counts", query, { ...FACET_FILTER, hours: true });
    return countEvents(await this.#filed(), query, this.#now());
  }

  /** Erases what is past its retention. A runtime that records does so by itself, once an hour. */
  prune(): Promise<void> {
    return prune(this.#facilities);
  }

  async #filed(): Promise<Store> {
    await fileArrivals(this.#facilities.store);
    return this.#facilities.store;
  }

  #now(): number {
    return secondsNow(this.#facilities) * 1000;
  }
}
