import type { RequestScript } from "./place.js";
import { type Formula, NO, YES } from "./script.js";
import type { SmtTerm, SmtValue } from "./terms.js";

export function always(term: SmtTerm): SmtValue {
  return [{ when: YES, term }];
}

function under(script: RequestScript, condition: Formula, value: SmtValue): SmtValue {
  return value
    .map(({ when, term }) => ({ when: script.all([condition, when]), term }))
    .filter(({ when }) => when !== NO);
}

export function either(script: RequestScript, condition: Formula, ifTrue: SmtValue, ifFalse: SmtValue): SmtValue {
  return [...under(script, condition, ifTrue), ...under(script, script.not(condition), ifFalse)];
}

export function mapCases(script: RequestScript, value: SmtValue, map: (term: SmtTerm) => SmtValue): SmtValue {
  return value.flatMap(({ when, term }) => under(script, when, map(term)));
}

export function inSomeCase(script: RequestScript, value: SmtValue, test: (term: SmtTerm) => Formula): Formula {
  return script.any(value.map(({ when, term }) => script.all([when, test(term)])));
}

export function truth(value: boolean): Formula {
  return value ? YES : NO;
}
