import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import type { Check, GivenResult, ToolCall } from "../call.js";
import type { State } from "../state.js";
import type { Store } from "../stores/store.js";

// What `session.run` takes and gives. The executor is in `programs/`, whose `createRuntime` hands it to sessions.

/** The body of an async function with `tools` and `input` in scope, or the name of an accepted program. */
export type Program = string | { readonly name: string; readonly registry: string };

/** `signal` aborts when the run has ended without this call's result. */
export type ToolFunction = (args: never, call: { readonly id: string; readonly signal: AbortSignal }) => unknown;

export interface RunLimits {
  /** Until it is done or waits, its tools' time included. */
  readonly timeoutSeconds: number;
  readonly maxCalls: number;
  readonly maxMemoryMiB: number;
  /** Of its result, as JSON. */
  readonly maxResultBytes: number;
}

export type PreparedToolCall = { readonly call: ToolCall; readonly handed: Dict };

/** For a host whose tools take or give something else than the program sees. */
export interface ToolAdapter {
  /** The call to check, and the arguments to hand to the tool. If it throws, the call is denied. */
  prepare?(tool: string, args: Dict, id: string): PreparedToolCall | Promise<PreparedToolCall>;
  /** What the program gets for an output that was recorded. It may throw. */
  read?(output: unknown): unknown;
}

export interface RunOptions extends Partial<RunLimits> {
  readonly tools: Readonly<Record<string, ToolFunction>>;
  /** JSON. `{}` by default. */
  readonly input?: unknown;
  /** A run of this id goes on from its journal, even after a crash. One that has ended gives its outcome again. */
  readonly id?: string;
  readonly signal?: AbortSignal;
  readonly adapter?: ToolAdapter;
}

export interface RunError {
  /** A decision's reason, or one of the run's own, such as `TIME_LIMIT`. */
  readonly reason: string;
  readonly message: string;
}

export interface Run {
  readonly status: "done" | "waiting" | "failed";
  /** What the program returned. Null unless it is done. */
  readonly result: unknown;
  /** The decisions, in the order of the calls. */
  readonly calls: readonly (Check & { readonly tool: string })[];
  readonly error?: RunError;
  /** While it waits: the run's id, and that of the approval. */
  readonly id?: string;
  readonly approval?: string;
}

export interface FromProgram {
  /** The name of the accepted program that makes the call. */
  readonly program?: string;
  /** The call is logged with this decision, and the policy is not asked. */
  readonly refusal?: Decision;
  /** Runs in the transaction that decides the call, so that the run's journal costs no sync of its own. */
  readonly alongside: (state: State, check: Check) => void;
}

export type StateChange = (state: State) => void;

/** A session, as the executor sees it. Only here can a call be said to come from an accepted program. */
export interface RunHost {
  readonly session: string;
  readonly policy: Policy;
  readonly store: Store;
  /** In seconds. */
  now(): number;
  check(call: ToolCall, from: FromProgram): Promise<Check>;
  record(call: ToolCall & { readonly id: string }, result: GivenResult, alongside: StateChange): Promise<void>;
  transact<T>(work: (state: State) => T): Promise<T>;
}

export type Executor = (host: RunHost, program: Program, options: RunOptions) => Promise<Run>;
