import { isLiteral } from "../../ir/construct.js";
import type { Decision } from "../../ir/decision.js";
import type { Guard } from "../../ir/policy.js";
import { type Code, commas, js, remark } from "./code.js";
import { Translator } from "./expression.js";
import type { Frame } from "./frame.js";
import type { Shared } from "./shared.js";

export function decisionCode(shared: Shared, { verdict, reason, action, rule, message, approvers }: Decision): Code {
  const values = [verdict, reason, action, rule, message, ...(approvers ? [approvers] : [])];
  return js`${shared.helper("decision")}(${commas(values.map((value) => js`${value}`))})`;
}

/** Where in the manifest each guard comes from, for comments. An action's line is given once, and a rule's always. */
export function placesOf(guards: readonly Guard[]): (Code | undefined)[] {
  const given = new Set<string>();
  return guards.map(({ source, decision }) => {
    const place = source && `${source.file}:${source.line}`;
    if (!place || (given.has(place) && decision.rule === null)) return undefined;
    given.add(place);
    return remark(place);
  });
}

/** The body of a function that tries the guards in turn. Each line names its reason, its rule and its source. */
export function guardStatements(frame: Frame, guards: readonly Guard[]): Code[] {
  const translator = new Translator(frame);
  const places = placesOf(guards);
  const statements = guards.map(({ when, decision }, index) => {
    const name = frame.holes.constant(decision.verdict, decisionCode(frame.shared, decision));
    const rule = decision.rule === null ? js`` : js` ${decision.rule}`;
    const outcome = js`return ${name}; // ${remark(decision.reason)}${rule}${places[index] ? js`, ${places[index]}` : js``}`;
    return isLiteral(when, true) ? outcome : js`if (${translator.code(when)}) ${outcome}`;
  });
  return [...frame.prologue(), ...statements];
}
