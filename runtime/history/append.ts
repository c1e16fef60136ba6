import { randomBytes } from "node:crypto";
import type { Retention } from "../../ir/action.js";
import { type Decimal, minus, plus } from "../decimal.js";
import { hasTally, readTally } from "../ledger/tally.js";
import type { StoredSession } from "../registry.js";
import type { Json } from "../state.js";
import type { Transaction } from "../stores/store.js";
import type { EventBody, HistoryEvent, NoteBody } from "./events.js";
import { hiddenIn, scrubbed } from "./hidden.js";
import {
  BY_FACET,
  BY_SESSION,
  COUNTS,
  type Counts,
  EVENTS,
  FACETS,
  type Facet,
  facetKey,
  type Head,
  HOUR,
  LAST,
  RECENT,
  sessionKey,
  stampKey,
  timeKey,
  timeOf,
} from "./layout.js";

/** Keeps this process's ids apart from those of others. Its last digit picks one of 16 rows of counts. */
const WRITER = randomBytes(4).toString("hex");
/** So that a burst of calls moves its session in the list only once. */
const RELIST_MILLISECONDS = 5000;
let latestStamp = 0;

/** Under which manifest an event is written, and for how long. */
export interface Terms {
  readonly manifest: string;
  readonly retention: Retention;
}

export function rootOf({ identity }: StoredSession): string {
  return identity.ids.at(-1) as string;
}

export function readHead(transaction: Transaction, root: string): Head | undefined {
  return transaction.space(BY_SESSION).get(sessionKey(root) + LAST) as Head | undefined;
}

/** Later than the session's last, and than this process's unless the clock was set back. */
function nextStamp(time: number, head: Head | undefined): number {
  const isNear = latestStamp - time * 1000 < 100_000;
  latestStamp = Math.max(time * 1000, (head?.stamp ?? 0) + 1, isNear ? latestStamp + 1 : 0);
  return latestStamp;
}

function count(transaction: Transaction, key: string, facet: Facet, time: number, spent: Decimal): void {
  const row = `${timeKey(time - (time % HOUR))}:${WRITER.at(-1)}`;
  const counts = transaction.space(COUNTS).get(row) as Counts | undefined;
  const [events, before = 0] = counts?.[key] ?? [0];
  if (events === 0) transaction.space(FACETS).set(key, facet as unknown as Json);
  const total = spent === 0 ? before : plus(before, spent);
  transaction.space(COUNTS).set(row, { ...counts, [key]: total === 0 ? [events + 1] : [events + 1, total] } as Json);
}

/** `body` must be JSON that nobody else holds. `usual` is the manifest's retention, where the event has another. */
export function append(
  transaction: Transaction,
  stored: StoredSession,
  now: number,
  body: EventBody,
  { manifest, retention }: Terms,
  usual: Retention = retention,
): void {
  const [root, milliseconds] = [rootOf(stored), Math.round(now * 1000)];
  const before = readHead(transaction, root);
  const stamp = nextStamp(milliseconds, before);
  const [id, time] = [stampKey(stamp) + WRITER, new Date(milliseconds).toISOString()];
  const state = transaction.space(stored.space);
  const { taint, spent } = hasTally(state) ? readTally(state) : (before ?? { taint: [], spent: 0 });
  const tainted = taint.filter((channel) => !before?.taint.includes(channel));
  const above = stored.identity.ids.slice(1, -1);
  const event: HistoryEvent = {
    id,
    time,
    session: stored.id,
    root,
    ...(above.length > 0 && { above }),
    ...body,
    ...(tainted.length > 0 && { tainted }),
  };

  const { kind, name, action, verdict, reason, rule } = body as Partial<Facet> & Pick<Facet, "kind">;
  const facet: Facet = { manifest, kind, name, action, verdict, reason, rule, retention };
  const key = facetKey(facet);
  transaction.space(EVENTS).set(id, event as unknown as Json);
  transaction.space(BY_FACET).set(`${key}:${id}`, 0);
  for (const session of stored.identity.ids) transaction.space(BY_SESSION).set(`${sessionKey(session)}:${id}`, key);
  count(transaction, key, facet, milliseconds, spent === before?.spent ? 0 : minus(spent, before?.spent ?? 0));

  const isListed = before && milliseconds - timeOf(before.listed) < RELIST_MILLISECONDS;
  if (!isListed) {
    if (before) transaction.space(RECENT).delete(before.listed);
    transaction.space(RECENT).set(id, root);
  }
  const { actor, trust } = stored.identity.callers.at(-1) ?? {};
  const head: Head = {
    id: root,
    manifest,
    actor,
    trust,
    user: stored.identity.user,
    labels: before ? before.labels : stored.identity.labels,
    began: before?.began ?? time,
    last: time,
    calls: (before?.calls ?? 0) + Number(kind === "call"),
    stopped: (before?.stopped ?? 0) + Number(kind === "call" && verdict !== "allow"),
    taint,
    spent,
    retention: usual,
    stamp,
    listed: isListed ? before.listed : id,
    first: before?.first ?? (kind === "user" ? id : undefined),
    isFleeting: before?.isFleeting ?? (retention === "session" || undefined),
  };
  transaction.space(BY_SESSION).set(sessionKey(root) + LAST, head as unknown as Json);
}

export type Note = Omit<NoteBody, "kind">;

/** Adds an event of any other kind to a session that has a history. It needs no policy. `now` is in seconds. */
export function addNote(transaction: Transaction, stored: StoredSession, now: number, note: Note): void {
  const head = readHead(transaction, rootOf(stored));
  if (!head) return;
  const { name, action, rule } = note;
  const data = scrubbed(note.data, hiddenIn(transaction.space(stored.space))) as NoteBody["data"];
  append(transaction, stored, now, { kind: "note", name, action, rule, data }, head);
}
