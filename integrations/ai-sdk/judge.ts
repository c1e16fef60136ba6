import { type CallGate, idFor, type Judgement, refused } from "../guard/gate.js";
import { HeldDecisions } from "../guard/held.js";
import type { FrameworkCall } from "../guard/prepare.js";
import { answerTo, consentTo, type SdkCall } from "./messages.js";

const RUN_ALREADY = "This approval was used before, so the call is not run again.";

function frameworkCall({ toolCallId, toolName, input }: SdkCall): FrameworkCall {
  return { id: toolCallId, tool: toolName, input };
}

/** Decides each call once, though the SDK asks first whether it needs approval and only then runs it. */
export class SdkJudge {
  readonly #gate: CallGate;
  readonly #held = new HeldDecisions<Judgement>();

  constructor(gate: CallGate) {
    this.#gate = gate;
  }

  /** Decides a call ahead of its running, and keeps the decision for `take`. */
  async hold(call: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const earlier = this.take(call);
    const judgement = earlier?.check.verdict === "allow" ? earlier : await this.decide(call, messages);
    // A call that waits for the user is decided again when it comes back.
    if (judgement.waitsForUser) this.#gate.noteAsk(frameworkCall(call), judgement);
    else this.#held.put(frameworkCall(call), judgement);
    return judgement;
  }

  take(call: SdkCall): Judgement | undefined {
    return this.#held.take(frameworkCall(call));
  }

  async decide(sdkCall: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const call = frameworkCall(sdkCall);
    // The SDK tells a tool nothing of a rejection, which shows only in the messages of the next call.
    await this.#gate.closeRejected((asked) => answerTo(asked, messages));
    const consent = consentTo(sdkCall, messages);
    // An approval's id is unique, and tells when it is sent twice.
    const judgement = await this.#gate.decide(call, idFor(call, consent), messages);
    if (judgement.check.repeated) return refused(judgement, RUN_ALREADY);
    if (consent === undefined) return judgement;
    const granted = await this.#gate.consent(judgement);
    return granted.check.repeated ? refused(granted, RUN_ALREADY) : granted;
  }
}
