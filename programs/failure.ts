import type { RunError } from "../runtime/session/run.js";

/** Ends a run. The program cannot catch it. */
export class RunFailure extends Error implements RunError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
