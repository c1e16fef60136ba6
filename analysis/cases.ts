import type { RequestScript } from "./place.js";
import { type Formula, NO, YES } from "./script.js";
import type { Term, Value } from "./terms.js";

export function always(term: Term): Value {
  return [{ when: YES, term }];
}

function under(script: RequestScript, condition: Formula, value: Value): Value {
  return value
    .map(({ when, term }) => ({ when: script.all([condition, when]), term }))
    .filter(({ when }) => when !== NO);
}

export function either(script: RequestScript, condition: Formula, ifTrue: Value, ifFalse: Value): Value {
  return [...under(script, condition, ifTrue), ...under(script, script.not(condition), ifFalse)];
}

export function mapCases(script: RequestScript, value: Value, map: (term: Term) => Value): Value {
  return value.flatMap(({ when, term }) => under(script, when, map(term)));
}

export function inSomeCase(script: RequestScript, value: Value, test: (term: Term) => Formula): Formula {
  return script.any(value.map(({ when, term }) => script.all([when, test(term)])));
}

export function truth(value: boolean): Formula {
  return value ? YES : NO;
}
