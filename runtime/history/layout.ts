import type { Retention } from "../../ir/action.js";
import type { Decision } from "../../ir/decision.js";
import type { Decimal } from "../decimal.js";
import { sha256 } from "../digest.js";
import { ORDERED } from "../stores/store.js";
import type { EventBody, HistoryEvent, Opening, SessionSummary } from "./events.js";
import type { HiddenValues } from "./hidden.js";

/** Each new event's `Arrival` by its id, until it is filed in the others. No two calls of a fleet share a key here. */
export const INBOX = `${ORDERED}history:inbox`;
/** Each event by its id. */
export const EVENTS = `${ORDERED}history`;
/** Each facet by its key. */
export const FACETS = `${ORDERED}history:facets`;
/** `FACET:ID`, for each event. */
export const BY_FACET = `${ORDERED}history:by-facet`;
/** `SESSION:ID` holds the event's facet, for its session and each one above. `SESSION~` holds a root's `SessionHead`. */
export const BY_SESSION = `${ORDERED}history:by-session`;
/** Each root's id, under that of its latest event. */
export const RECENT = `${ORDERED}history:recent`;
/** `Counts` by the hour. */
export const COUNTS = `${ORDERED}history:counts`;
/** `SESSION` holds a `Chore`. */
export const CHORES = `${ORDERED}history:chores`;

/** `hour` holds the last in which history was pruned. */
export const PRUNED = `${ORDERED}history:pruned`;

/** It sorts after every id. */
export const LAST = "~";
export const HOUR = 3_600_000;
export const DEFAULT_RETENTION = 30 * 24 * 3600;

/** Under which manifest an event is written, and for how long. */
export interface HistoryTerms {
  readonly manifest: string;
  readonly retention: Retention;
}

export interface Arrival extends HistoryTerms {
  readonly event: HistoryEvent;
  /** What it added to the session's spending. */
  readonly spent?: Decimal;
  /** Of the root. Few events carry it. */
  readonly opening?: Opening;
}

/** All that events are filtered and counted by. There are few facets, so one index serves any mix of filters. */
export interface Facet extends HistoryTerms, Partial<Pick<Decision, "action" | "verdict" | "reason" | "rule">> {
  readonly kind: EventBody["kind"];
  readonly name?: string;
}

/** By facet: how many events, and what they added to spending. */
export type Counts = { readonly [facet: string]: readonly [events: number, spent?: Decimal] };

/** What history keeps of a root session. */
export interface SessionHead extends Omit<SessionSummary, "prompt" | "spent"> {
  readonly spent: Decimal;
  /** Its key in `RECENT`. */
  readonly listed: string;
  /** The user's first words. */
  readonly first?: { readonly id: string; readonly retention: Retention };
}

/** Work on a session's earlier events, which no transaction can list. It is filed in the one that calls for it. */
export interface Chore {
  readonly root: string;
  /** To be taken out of them. */
  readonly hidden?: HiddenValues;
  /** Some of it stood in the user's words or in an output, however long ago. */
  readonly isAnywhere?: true;
  readonly hasEnded?: true;
}

const STAMP_WIDTH = 11;

/** A stamp is microseconds since 1970. An id begins with one. */
export function stampKey(stamp: number): string {
  const bounded = Math.min(Math.max(Math.round(stamp), 0), Number.MAX_SAFE_INTEGER);
  return bounded.toString(36).padStart(STAMP_WIDTH, "0");
}

export function timeKey(milliseconds: number): string {
  return stampKey(milliseconds * 1000);
}

export function timeOf(key: string): number {
  return Number.parseInt(key.slice(0, STAMP_WIDTH), 36) / 1000;
}

export function sessionKey(id: string): string {
  return sha256(JSON.stringify(id)).slice(0, 20);
}

export function facetKey(facet: Facet): string {
  return sha256(JSON.stringify(facet)).slice(0, 12);
}

/** The time before which events of this retention are gone. */
export function erasedBefore(retention: Retention, now: number): number {
  if (retention === "forever") return 0;
  return now - 1000 * (typeof retention === "number" ? retention : DEFAULT_RETENTION);
}
