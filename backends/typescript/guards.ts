import { isLiteral } from "../../ir/construct.js";
import type { Decision } from "../../ir/decision.js";
import type { Guard } from "../../ir/policy.js";
import { type Code, commas, js, remark } from "./code.js";
import { Translator } from "./expression.js";
import { type Frame, PARSED } from "./frame.js";
import type { Shared } from "./shared.js";

export function decisionCode(shared: Shared, { verdict, reason, action, rule, message, approvers }: Decision): Code {
  const values = [verdict, reason, action, rule, message, ...(approvers ? [approvers] : [])];
  return js`${shared.helper("decision")}(${commas(values.map((value) => js`${value}`))})`;
}

/** A statement for each guard, which names the rule and the line that it comes from. */
export function guardStatements(frame: Frame, guards: readonly Guard[]): Code[] {
  const translator = new Translator(frame);
  return guards.map(({ when, decision, source }) => {
    const place = source && remark(`${source.file}:${source.line}`);
    const name = frame.holes.constant(
      decision.verdict,
      decisionCode(frame.shared, decision),
      place && js` // ${place}`,
    );
    const reason = js` // ${remark(decision.reason)}`;
    const named = decision.rule === null ? reason : js`${reason} ${decision.rule}${place ? js`, ${place}` : js``}`;
    const outcome = js`return ${name};${frame.holes.label(named, js``)}`;
    return isLiteral(when, true) ? outcome : js`if (${translator.code(when)}) ${outcome}`;
  });
}

/** What comes before a function's guards. The store of parsed values starts there, so only such functions pay for it. */
export function openingStatements(frame: Frame): Code[] {
  const prologue = frame.prologue();
  return frame.inputs.delete(PARSED) ? [js`const parsed = new Map();`, ...prologue] : prologue;
}
