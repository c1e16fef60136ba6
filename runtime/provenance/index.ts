import type { FactQuery } from "../../ir/action.js";
import type { Policy } from "../../ir/policy.js";
import type { State } from "../state.js";
import type { Call, Result, Ticket } from "./call.js";

export type { Call, Result, Ticket };

/** Every key that provenance keeps in a `State` starts with this. */
export const PROVENANCE_PREFIX = "p:";

export type ProvenanceQuery = Extract<FactQuery, { kind: "vouched" | "copied" | "derivation" | "arguments" }>;

/**
 * Where a session's values came from. It keeps nothing itself: all is in the `State`, and taint is the session's to
 * keep. A sub-agent uses its root session's `State`, so that what either has read or sent counts for both, and its
 * prompt goes to `hearDelegation`, never to `hearUser`.
 */
export interface Provenance {
  hearUser(state: State, words: string): void;
  /** Call it when the context is set or changed. Hearing the same again adds nothing. */
  hearContext(state: State, context: Readonly<Record<string, unknown>>): void;
  /** A model wrote this prompt. It vouches as a trusted output does while the parent is clean, and never after. */
  hearDelegation(state: State, prompt: string, tainted: boolean): void;
  /** The value for `sessionFacts.answers[query.id]`. It writes nothing. */
  answer(state: State, query: ProvenanceQuery, call: Call): unknown;
  /** For `UNVOUCHED_ARGUMENT`: a sentence naming the argument and where its value came from, but not the value. */
  explain(state: State, call: Call): string;
  /** For a call that is let through, in the transaction that lets it through. */
  noteCall(state: State, call: Call): Ticket;
  recordOutput(state: State, ticket: Ticket, result: Result): void;
}

export function createProvenance(_policy: Policy): Provenance {
  throw new Error("Provenance is not implemented yet.");
}
