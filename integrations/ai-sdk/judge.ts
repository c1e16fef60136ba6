import { type Gate, idFor, type Judgement, refused } from "../guard/gate.js";
import { consentTo, isSameCall, type SdkCall } from "./messages.js";

/** Decisions whose calls the SDK never came back for, as after an abort, are forgotten past this many. */
const MOST_HELD = 4096;
const RUN_ALREADY = "This approval was used before, so the call is not run again.";

/** Decides each call once, though the SDK asks first whether it needs approval and only then runs it. */
export class Judge {
  readonly #gate: Gate;
  readonly #held = new Map<string, { readonly call: SdkCall; readonly judgement: Judgement }>();

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** Decides a call ahead of its running, and keeps the decision for `take`. */
  async hold(call: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const earlier = this.take(call);
    const judgement = earlier?.check.verdict === "allow" ? earlier : await this.decide(call, messages);
    // A call that waits for the user is decided again when it comes back.
    if (!judgement.waitsForUser) this.#held.set(call.toolCallId, { call, judgement });
    if (this.#held.size > MOST_HELD) this.#held.delete(this.#held.keys().next().value as string);
    return judgement;
  }

  take(call: SdkCall): Judgement | undefined {
    const held = this.#held.get(call.toolCallId);
    if (!isSameCall(held?.call, call)) return undefined;
    this.#held.delete(call.toolCallId);
    return held?.judgement;
  }

  async decide(sdkCall: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const call = { id: sdkCall.toolCallId, tool: sdkCall.toolName, input: sdkCall.input };
    const consent = consentTo(sdkCall, messages);
    // An approval's id is unique, and tells when it is sent twice.
    const judgement = await this.#gate.decide(call, idFor(call, consent), messages);
    if (judgement.check.repeated) return refused(judgement, RUN_ALREADY);
    if (consent === undefined) return judgement;
    const granted = await this.#gate.consent(judgement);
    return granted.check.repeated ? refused(granted, RUN_ALREADY) : granted;
  }
}
