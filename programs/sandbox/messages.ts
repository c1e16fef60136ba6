import type { RunError, RunLimits } from "../../runtime/session/run.js";

// All that passes between a run and its worker. Values are JSON text, so no object of the host ever goes in.

export interface StartMessage {
  readonly code: string;
  readonly input: string;
  readonly tools: readonly string[];
  /** What the program's clock shows, in milliseconds. */
  readonly time: number;
  readonly limits: RunLimits;
}

/** What a call gives the program: its value as JSON, none if it has no value, or an error to throw. */
export type CallAnswer = { readonly json?: string; readonly error?: RunError & { readonly rule?: string | null } };

export type WorkerCommand =
  { readonly start: StartMessage } | { readonly answer: CallAnswer } | { readonly reset: true };

/** What the program did until it could go no further. Calls are answered one at a time, oldest first. */
export interface Turn {
  readonly calls: readonly { readonly tool: string; readonly args: string }[];
  /** Present once its function has returned or thrown. */
  readonly end?: CallAnswer;
}
