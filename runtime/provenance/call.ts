import type { Action } from "../../ir/action.js";
import type { Scope } from "../../ir/evaluate.js";

/** A call being checked. Hand the same object to `answer`, `explain` and `noteCall`, which then share their work. */
export interface MatchedCall {
  readonly action: Action;
  /** Its `request` holds the tool, the arguments and the context. */
  readonly scope: Scope;
  readonly tainted: boolean;
  /** Its place in the session, from 1, by which messages refer to it. */
  readonly step: number;
}

/** What recording a call's output needs to know of the call. It is JSON, and holds no argument. */
export type CallProvenance = {
  readonly action: string;
  readonly tool: string;
  readonly step: number;
  /** Under taint it was given an unvouched string or long number, so an attacker may have chosen what it returns. */
  readonly steered: boolean;
  /** The nodes of the derivation graph that its arguments derive from. */
  readonly parents: readonly number[];
  /** The fingerprints of what vouches once the call has succeeded: what it made, and the URLs approved for it. */
  readonly earns?: readonly number[];
  /** The fingerprint of the host that it fetches from. */
  readonly host?: number;
};

export interface ToolOutput {
  /** Text, any JSON value, an MCP tool result, or a list of MCP content blocks. */
  readonly output: unknown;
  readonly isError: boolean;
  /** The session's context, which the `when` of a vouching field may read. */
  readonly context: Readonly<Record<string, unknown>> | undefined;
}
