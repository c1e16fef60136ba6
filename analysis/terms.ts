import type { ParseShape, Scalar, Type } from "../ir/expression.js";
import type { Ingredients, RequestPlace, RequestScript, RequestString, Text } from "./place.js";
import { type Formula, NO, Unsupported, YES } from "./script.js";

// What an expression stands for while the request is unknown.

export type SmtTerm = { readonly key: string } & (
  | { readonly kind: "constant"; readonly value: Scalar | readonly Scalar[] | undefined }
  | { readonly kind: "truth"; readonly formula: Formula }
  | { readonly kind: "number"; readonly smt: string; readonly of: Ingredients; readonly isCount?: true }
  /** It is known to be none of `except`, in any letter case. */
  | { readonly kind: "text"; readonly text: Text; readonly except?: ReadonlySet<string> }
  /** With a shape, the data as parsed. */
  | { readonly kind: "data"; readonly place: RequestPlace; readonly shape?: ParseShape }
  /** With the item `index`, the positions of the list's items. */
  | { readonly kind: "items"; readonly place: RequestPlace; readonly shape?: ParseShape; readonly item: Type | "index" }
  | { readonly kind: "list"; readonly items: readonly SmtValue[] }
  | { readonly kind: "concat"; readonly lists: readonly SmtValue[] }
  /** What `filter` or `map` makes of a list. */
  | {
      readonly kind: "mapped";
      readonly list: SmtValue;
      keep?(item: SmtValue): Formula;
      make?(item: SmtValue): SmtValue;
    }
  | { readonly kind: "strings"; readonly place: RequestPlace; readonly withKeys: boolean }
);
export type TermOf<Kind extends SmtTerm["kind"]> = Extract<SmtTerm, { kind: Kind }>;

/** Exactly one of the cases holds. */
export type SmtValue = readonly { readonly when: Formula; readonly term: SmtTerm }[];

export function expectTerm<Kind extends SmtTerm["kind"]>(term: SmtTerm, kind: Kind): TermOf<Kind> {
  if (term.kind !== kind) throw new Unsupported(`it has a ${term.kind} where the solver takes a ${kind}`);
  return term as TermOf<Kind>;
}

export function constant(value: TermOf<"constant">["value"]): SmtTerm {
  return { kind: "constant", key: JSON.stringify(value) ?? "null", value };
}

export function dataAt(place: RequestPlace, shape?: ParseShape): TermOf<"data"> {
  return { kind: "data", key: `${place.name}${JSON.stringify(shape) ?? ""}`, place, shape };
}

export function textOf(reading: RequestString, attribute = "text", lower = false): Text {
  return { key: `${reading.key}.${attribute}${lower ? ".lower" : ""}`, reading, attribute, lower };
}

export function textTerm(text: Text): TermOf<"text"> {
  return { kind: "text", key: text.key, text };
}

export function keyOf(value: SmtValue): string {
  return value.map(({ when, term }) => `${when.id}?${term.key}`).join();
}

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
