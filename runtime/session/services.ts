import type { Money } from "../../ir/action.js";
import type { CallResult, Observation, ToolCall } from "../call.js";
import type { Facilities } from "../facilities.js";
import type { Upkeep } from "../history/upkeep.js";
import type { Ledger } from "../ledger/ledger.js";
import type { StoredSession } from "../registry.js";
import type { Weights } from "../routing/weights.js";
import type { Transaction } from "../stores/store.js";
import type { Executor } from "./run.js";

export interface Ledgers {
  readonly live: Ledger;
  readonly shadow?: Ledger;
  readonly weights?: Weights;
  /** Without it no history is recorded, whatever the policy says. */
  readonly upkeep?: Upkeep;
}

/** Something that the agent read: a call's result, or what reached it by another way. */
export interface ReportedResult {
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
  record(services: Services, stored: StoredSession, reading: ReportedResult): Promise<Settlement | undefined>;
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

/** One session inside one transaction, under the policies that were in force when it was asked for. */
export interface SessionTransaction {
  readonly transaction: Transaction;
  readonly ledgers: Ledgers;
  readonly stored: StoredSession;
  /** Seconds since 1970. */
  readonly now: number;
}

/** A call to be checked in a session. */
export interface CheckInput extends SessionTransaction {
  readonly call: ToolCall;
  /** Where the call has none, one that is new. It gets its step added if the call takes one. */
  readonly id: string;
  readonly fingerprint: string;
  /** What becomes of an `ask`. */
  readonly asking: { readonly hostAsks?: boolean; readonly asksOnce?: boolean; readonly approvalSeconds: number };
  /** The accepted program that makes the call. */
  readonly program?: string;
  /** For a dry run: the `grantKey`s to take as given. */
  readonly granted?: readonly string[];
}
