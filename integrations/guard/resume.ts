import { type CallGate, idFor, type Judgement } from "./gate.js";
import type { FrameworkCall } from "./prepare.js";

export interface Resumed {
  readonly judgement: Judgement;
  /** The user was asked about this call before the run was interrupted, so their answer counts whatever the verdict. */
  readonly wasAsked: boolean;
  /** How often this very call has been approved and has run. */
  readonly answersUsed: number;
}

/**
 * Decides a call that the framework may come to again, in any process, under ids that are the same each time. Each
 * run of the tool takes the next id, and is charged. `step` names a step that is run again as a whole on resume: a
 * call that it let through, and that has not ended, is not charged again.
 */
export async function decideResumable(
  gate: CallGate,
  call: FrameworkCall,
  step?: string,
  messages?: readonly unknown[],
): Promise<Resumed> {
  let [wasAsked, answersUsed] = [false, 0];
  for (let attempt = 1; ; attempt++) {
    const judgement = await gate.decide(call, idFor(call, `${step ?? ""}#${attempt}`), messages);
    const { earlier, repeated } = judgement.check;
    const isUsed = earlier?.ran || (repeated && step === undefined);
    wasAsked ||= earlier?.asked === true;
    if (!isUsed && !earlier?.differs) return { judgement, wasAsked, answersUsed };
    // Within a step a call differs only in its context.
    if (isUsed && wasAsked && (step !== undefined || !earlier?.differs)) answersUsed++;
    if (isUsed) wasAsked = false;
  }
}
