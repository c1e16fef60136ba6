import type { Action, FactQuery, Output } from "../../ir/action.js";
import { candidateValues } from "../../ir/candidates.js";
import type { Reason } from "../../ir/decision.js";
import type { Scope } from "../../ir/evaluate.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import type { State } from "../state.js";
import type { CallProvenance, MatchedCall, ToolOutput } from "./call.js";
import {
  approvedPrints,
  explanation,
  hasSomethingToVouchFor,
  linkStandard,
  type Unvouched,
  unvouchedIn,
} from "./containment.js";
import { type Interests, interestsOf } from "./interests.js";
import { boundsReached, describeBound } from "./limits.js";
import { derivationOf } from "./lineage.js";
import { textsIn } from "./output/parts.js";
import { notePlaces } from "./places.js";
import { noteCall, recordOutput } from "./recording.js";
import { noteSpoken, wasSpoken } from "./said.js";
import { noteSent } from "./sent.js";
import { memoryToRead, memoryToWrite } from "./storage/memory.js";
import { isCopied, noteUserWords } from "./untrusted.js";
import { type DeclaredAs, isVouched, vouchByText } from "./vouchers.js";
import { addFields } from "./vouching-fields.js";

export { boundsReached, type RecordingLimit } from "./limits.js";
export type { CallProvenance, MatchedCall, ToolOutput };

type ProvenanceQuery = Extract<FactQuery, { kind: "vouched" | "copied" | "said" | "derivation" | "arguments" }>;

/**
 * Where a session's values came from. It keeps nothing itself: all is in the `State`, and taint is the session's to
 * keep. A sub-agent uses its root session's `State`, so that what either has read or sent counts for both, and its
 * prompt goes to `hearDelegation`, never to `hearUser`.
 */
export class Provenance {
  readonly #interests: Interests;
  readonly #links: DeclaredAs;
  readonly #definitions: Scope["definitions"];
  readonly #actions: ReadonlyMap<string, Action>;

  constructor(policy: Policy) {
    this.#interests = interestsOf(policy);
    this.#links = linkStandard(policy.linkVouchedWhen);
    this.#definitions = definitionsOf(policy);
    this.#actions = new Map(policy.actions.map((action) => [action.name, action]));
  }

  hearUser(state: State, words: string): void {
    const memory = memoryToWrite(state);
    vouchByText(memory, "user", [words], null);
    noteUserWords(memory, words);
    noteSpoken(memory, words);
    if (this.#interests.places) notePlaces(memory, words);
  }

  /** Call it when the context is set or changed. Hearing the same again adds nothing. */
  hearContext(state: State, context: Readonly<Record<string, unknown>>): void {
    vouchByText(memoryToWrite(state), "context", textsIn(context, false), null);
  }

  /** A model wrote this prompt. It vouches as a trusted output does while the parent is clean, and never after. */
  hearDelegation(state: State, prompt: string, tainted: boolean): void {
    if (tainted) noteSent(memoryToWrite(state), [prompt]);
    else vouchByText(memoryToWrite(state), "trusted", [prompt], null);
  }

  /** The value for `sessionFacts.answers[query.id]`. It writes nothing. */
  answer(state: State, query: ProvenanceQuery, call: MatchedCall): unknown {
    const memory = memoryToRead(state);
    if (query.kind === "arguments") {
      if (!call.tainted) return true;
      return (!query.needsSome || hasSomethingToVouchFor(call)) && unvouchedIn(memory, call, this.#links).next().done;
    }
    const values = [...new Set(candidateValues(query.candidates, call.scope))];
    if (query.kind === "vouched") return values.filter((value) => isVouched(memory, value, query.as, call.scope));
    if (query.kind === "said") return values.filter((value) => wasSpoken(memory, String(value)));
    if (query.kind === "copied") return values.filter((value) => isCopied(memory, String(value)));
    return derivationOf(memory, this.#interests, values);
  }

  /** The values and links that keep a call's arguments from being vouched for. */
  unvouched(state: State, call: MatchedCall): Unvouched[] {
    return [...unvouchedIn(memoryToRead(state), call, this.#links)];
  }

  /**
   * What to add to the message of a stopped call: the unvouched arguments and where their values came from, but not
   * the values; and the bounds that may be the cause.
   */
  explain(state: State, call: MatchedCall, reason: Reason): string {
    const faults = reason === "UNVOUCHED_ARGUMENT" ? [explanation(memoryToRead(state), call, this.#links)] : [];
    const asksInRule = call.action.facts.some(({ kind }) => ["vouched", "copied", "derivation"].includes(kind));
    const bounds = faults.length > 0 || asksInRule ? boundsReached(state) : [];
    return [...faults, ...bounds.map(describeBound)].join(" ");
  }

  /** For a call that is let through, in the transaction that lets it through. */
  noteCall(state: State, call: MatchedCall): CallProvenance {
    const memory = memoryToWrite(state);
    // A read that is let through with an unvouched URL was approved, or will have been if its host runs it.
    return noteCall(memory, this.#interests, call, approvedPrints(memory, call, this.#links, false));
  }

  /** A person approved its arguments. A read's URLs pass from now on, and with `remember` so do the other values. */
  noteApproval(state: State, call: MatchedCall, remember: boolean): void {
    const memory = memoryToWrite(state);
    addFields(memory, approvedPrints(memory, call, this.#links, remember));
  }

  recordOutput(state: State, ticket: CallProvenance, result: ToolOutput): void {
    const output = this.#actions.get(ticket.action)?.output ?? untrustedOutput(ticket.tool);
    const scope = { request: { tool: ticket.tool, context: result.context }, definitions: this.#definitions };
    recordOutput(memoryToWrite(state), this.#interests, output, ticket, result, scope);
  }
}

/** For content that the host reports itself, and for a call whose action a reload has since removed. */
function untrustedOutput(channel: string): Output {
  return { trust: "untrusted", channel, data: [], fields: [], vouches: [], verifies: false };
}
