import type { AuditLog } from "./audit/log.js";
import type { Store } from "./stores/store.js";

/** What an operator needs as well as a session, and no policy. */
export interface Facilities {
  readonly store: Store;
  /** Without one, nothing is logged. */
  readonly audit?: AuditLog;
  /** Milliseconds since 1970. `Date.now` by default. */
  readonly clock?: () => number;
}

export function secondsNow({ clock = Date.now }: Facilities): number {
  return clock() / 1000;
}

export function logEvent({ audit, clock = Date.now }: Facilities, event: string, fields: object): void {
  audit?.append({ time: new Date(clock()).toISOString(), event, ...fields });
}
