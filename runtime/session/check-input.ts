import type { ToolCall } from "../call.js";
import type { StoredSession } from "../registry.js";
import type { Ledgers } from "./services.js";

/** All that one check of one call needs besides the stored state. */
export interface CheckInput {
  readonly ledgers: Ledgers;
  readonly stored: StoredSession;
  readonly call: ToolCall;
  /** Where the call has none, one that is new. It gets its step added if the call takes one. */
  readonly id: string;
  readonly fingerprint: string;
  readonly hostAsks: boolean;
  readonly asksOnce?: boolean;
  readonly now: number;
  readonly approvalSeconds: number;
  /** The accepted program that makes the call. */
  readonly program?: string;
  /** For a dry run: the `grantKey`s to take as given. */
  readonly granted?: readonly string[];
}
