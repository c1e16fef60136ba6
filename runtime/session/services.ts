import type { Request } from "../../ir/request.js";
import type { AuditLog } from "../audit/log.js";
import type { Check } from "../call.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Store } from "../stores/store.js";

/** What an operator needs as well as a session, and no policy. */
export interface Facilities {
  readonly store: Store;
  /** Without one, nothing is logged. */
  readonly audit?: AuditLog;
  /** Milliseconds since 1970. `Date.now` by default. */
  readonly clock?: () => number;
}

export interface Observation {
  readonly session: string;
  readonly check: Check;
  /** What the engine decided on. Absent where it was not asked. */
  readonly request?: Request;
}

export interface Ledgers {
  readonly live: Ledger;
  readonly shadow?: Ledger;
}

/** What all the sessions of a runtime use. */
export interface Services extends Facilities {
  /** Replaced as a whole on reload, so that no transaction sees two policies. */
  ledgers: Ledgers;
  readonly approvalSeconds: number;
  readonly onDecision?: (observation: Observation) => void;
}

export function secondsNow({ clock = Date.now }: Facilities): number {
  return clock() / 1000;
}

export function logEvent({ audit, clock = Date.now }: Facilities, event: string, fields: object): void {
  audit?.append({ time: new Date(clock()).toISOString(), event, ...fields });
}
