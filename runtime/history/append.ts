import { randomBytes } from "node:crypto";
import type { Retention } from "../../ir/action.js";
import { type Decimal, minus } from "../decimal.js";
import { CLEAN, hasTally, readTally } from "../ledger/tally.js";
import type { StoredSession } from "../registry.js";
import type { Json, State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import type { EventBody, HistoryEvent, NoteBody } from "./events.js";
import { hiddenIn, scrubbed } from "./hidden.js";
import { type Arrival, type HistoryTerms, INBOX, stampKey } from "./layout.js";

/** Keeps this process's ids apart from those of others. */
const WRITER = randomBytes(4).toString("hex");
/** It sorts beside `steps`, which every check writes, so that SQLite has no further page to write. */
const MARK = "steps:history";
let latestStamp = 0;

/** How a session stood at its latest event. */
interface Mark extends HistoryTerms {
  readonly stamp: number;
  readonly channels: number;
  readonly spent: Decimal;
  /** Some event is kept only until the session ends. */
  readonly isFleeting?: true;
}

/** Undefined for a session that has no history. */
export function readMark(session: State): Mark | undefined {
  return session.get(MARK) as Mark | undefined;
}

/** Later than the session's last, and than this process's unless the clock was set back. */
function nextStamp(time: number, mark: Mark | undefined): number {
  const isNear = latestStamp - time * 1000 < 100_000;
  latestStamp = Math.max(time * 1000, (mark?.stamp ?? 0) + 1, isNear ? latestStamp + 1 : 0);
  return latestStamp;
}

/** `body` must be JSON that nobody else holds. `retention` is the event's, where that is not the manifest's. */
export function append(
  transaction: Transaction,
  stored: StoredSession,
  now: number,
  body: EventBody,
  { manifest, retention: usual }: HistoryTerms,
  retention: Retention = usual,
): void {
  const [state, time] = [transaction.space(stored.space), Math.round(now * 1000)];
  const [before, hasEnded] = [readMark(state), !hasTally(state)];
  const { taint, spent } = hasEnded ? CLEAN : readTally(state);
  const { ids, callers, user, labels } = stored.identity;
  const [stamp, above, tainted] = [nextStamp(time, before), ids.slice(1, -1), taint.slice(before?.channels)];
  const event: HistoryEvent = {
    id: stampKey(stamp) + WRITER,
    time: new Date(time).toISOString(),
    session: stored.id,
    root: stored.root,
    ...(above.length > 0 && { above }),
    ...body,
    ...(tainted.length > 0 && { tainted }),
  };
  const { actor, trust } = callers.at(-1) ?? {};
  const arrival: Arrival = {
    event,
    manifest,
    retention,
    spent: spent === (before?.spent ?? 0) ? undefined : minus(spent, before?.spent ?? 0),
    opening: before && body.kind !== "user" ? undefined : { actor, trust, user, labels },
  };
  transaction.space(INBOX).set(event.id, arrival as unknown as Json);
  if (hasEnded) return;
  const isFleeting = before?.isFleeting ?? (retention === "session" || undefined);
  const mark: Mark = { manifest, retention: usual, stamp, channels: taint.length, spent, isFleeting };
  state.set(MARK, mark as unknown as Json);
}

export type Note = Omit<NoteBody, "kind">;

/** Adds an event of any other kind to a session that has a history. It needs no policy. `now` is in seconds. */
export function addNote(transaction: Transaction, stored: StoredSession, now: number, note: Note): void {
  const state = transaction.space(stored.space);
  const mark = readMark(state);
  if (!mark) return;
  const { name, action, rule } = note;
  const data = scrubbed(note.data, hiddenIn(state)) as NoteBody["data"];
  append(transaction, stored, now, { kind: "note", name, action, rule, data }, mark);
}
