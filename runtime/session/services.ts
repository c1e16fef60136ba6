import type { Money } from "../../ir/action.js";
import type { Request } from "../../ir/request.js";
import type { CallResult, Check, ToolCall } from "../call.js";
import type { Facilities } from "../facilities.js";
import type { Upkeep } from "../history/upkeep.js";
import type { Ledger } from "../ledger/ledger.js";
import type { StoredSession } from "../registry.js";
import type { Weights } from "../routing/weights.js";
import type { ProfileSwitch } from "./profile.js";
import type { Executor } from "./run.js";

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
  /** Present where the profile is another than at the call before. */
  readonly switched?: ProfileSwitch;
  /** The rule that has stopped the session on this call. */
  readonly stoppedBy?: string;
}

export interface Ledgers {
  readonly live: Ledger;
  readonly shadow?: Ledger;
  readonly weights?: Weights;
  /** Without it no history is recorded, whatever the policy says. */
  readonly upkeep?: Upkeep;
}

/** Something that the agent read: a call's result, or what reached it by another way. */
export interface Reading {
  /** Under which the session would remember the call. */
  readonly key?: string;
  /** What to go by if it does not. Without it the output is untrusted, on `channel`. */
  readonly call?: ToolCall;
  readonly channel: string;
  readonly result: CallResult;
}

export interface Settlement {
  readonly action: string;
  readonly model?: string;
  readonly cost: Money;
}

/** Takes in readings over several transactions, for a process that has other sessions to serve meanwhile. */
export interface Recorder {
  record(services: Services, stored: StoredSession, reading: Reading): Promise<Settlement | undefined>;
  /** What the session's next call must wait for, if anything. It never fails. */
  underWay(stored: StoredSession): Promise<unknown> | undefined;
  close(): Promise<void>;
}

/** What all the sessions of a runtime use. */
export interface Services extends Facilities {
  /** Replaced as a whole on reload, so that no transaction sees two policies. */
  ledgers: Ledgers;
  readonly approvalSeconds: number;
  readonly recorder?: Recorder;
  readonly execute?: Executor;
  /** For a simulation: the accepted program that is taken to make the call. */
  readonly simulatedProgram?: () => string | undefined;
  readonly onDecision?: (observation: Observation) => void;
}
