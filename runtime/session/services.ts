import type { Request } from "../../ir/request.js";
import type { Check } from "../call.js";
import type { Facilities } from "../facilities.js";
import type { Ledger } from "../ledger/ledger.js";

/** A check as `onDecision` and the audit log see it. */
export interface Observation {
  readonly session: string;
  readonly check: Check;
  /** What the engine decided on. Absent where it was not asked. */
  readonly request?: Request;
  /** The approvals that the call used up. */
  readonly used?: readonly string[];
  /** The rules that did not ask, as they remember an approval. */
  readonly remembered?: readonly string[];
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
