import type { ParsedType, ParseShape, Scalar, Type } from "../ir/expression.js";
import type { Place, Quantifier } from "./place.js";
import type { Formula } from "./script.js";
import type { TextTest } from "./text/tests.js";

// What an expression stands for while the request is unknown.

/** A string of the request, as it was sent or in the normal form of a parsed type. */
export interface Reading {
  readonly key: string;
  readonly place: Place;
  readonly as?: Exclude<ParsedType, "shell">;
  readonly base?: string;
}

export interface Text {
  readonly key: string;
  readonly reading: Reading;
  /** `text` for the whole. */
  readonly attribute: string;
  readonly lower: boolean;
}

export interface Operation {
  readonly result: string;
  readonly operands: readonly [string, string];
  /** The result before rounding. */
  readonly exact: string;
  readonly apply: (left: number, right: number) => number;
}

/** What a number is made of. */
export interface Ingredients {
  readonly values?: readonly Place[];
  readonly sizes?: readonly Place[];
  readonly lengths?: readonly { readonly text: Text; readonly smt: string }[];
  readonly operations?: readonly Operation[];
}

export type Relation = "equals" | "startsWith" | "endsWith" | "contains";

/** What a request must do to give an atom its value. z3 sees the atom alone. */
export type Meaning =
  | { readonly kind: "shape"; readonly place: Place }
  | { readonly kind: "arithmetic"; readonly of: Ingredients }
  | { readonly kind: "test"; readonly text: Text; readonly test: TextTest }
  | { readonly kind: "relation"; readonly relation: Relation; readonly left: Text; readonly right: Text }
  | { readonly kind: "parses"; readonly reading: Reading }
  | { readonly kind: "some"; readonly place: Place; readonly quantifier: Quantifier }
  /** Made true by giving the list these items, or those of another list. */
  | { readonly kind: "sameList"; readonly place: Place; readonly like: readonly Scalar[] | Place }
  | { readonly kind: "reaches"; readonly place: Place; readonly from: string | Text; readonly to: string };

export type Term = { readonly key: string } & (
  | { readonly kind: "constant"; readonly value: Scalar | readonly Scalar[] | undefined }
  | { readonly kind: "truth"; readonly formula: Formula }
  | { readonly kind: "number"; readonly smt: string; readonly of: Ingredients }
  /** It is known to be none of `except`, in any letter case. */
  | { readonly kind: "text"; readonly text: Text; readonly except?: ReadonlySet<string> }
  /** With a shape, the data as parsed. */
  | { readonly kind: "data"; readonly place: Place; readonly shape?: ParseShape }
  | { readonly kind: "items"; readonly place: Place; readonly shape?: ParseShape; readonly item: Type }
  | { readonly kind: "list"; readonly items: readonly Value[] }
  | { readonly kind: "concat"; readonly lists: readonly Value[] }
  | { readonly kind: "strings"; readonly place: Place; readonly withKeys: boolean }
);
export type TermOf<Kind extends Term["kind"]> = Extract<Term, { kind: Kind }>;

/** Exactly one of the cases holds. */
export type Value = readonly { readonly when: Formula; readonly term: Term }[];

/** The encoding has no way to say this, so nothing is concluded. */
export class Unsupported extends Error {}

export function expectTerm<Kind extends Term["kind"]>(term: Term, kind: Kind): TermOf<Kind> {
  if (term.kind !== kind) throw new Unsupported(`it has a ${term.kind} where the solver takes a ${kind}`);
  return term as TermOf<Kind>;
}

export function constant(value: TermOf<"constant">["value"]): Term {
  return { kind: "constant", key: JSON.stringify(value) ?? "null", value };
}

export function dataAt(place: Place, shape?: ParseShape): TermOf<"data"> {
  return { kind: "data", key: `${place.name}${JSON.stringify(shape) ?? ""}`, place, shape };
}

export function textOf(reading: Reading, attribute = "text", lower = false): Text {
  return { key: `${reading.key}.${attribute}${lower ? ".lower" : ""}`, reading, attribute, lower };
}

export function textTerm(text: Text): TermOf<"text"> {
  return { kind: "text", key: text.key, text };
}

export function keyOf(value: Value): string {
  return value.map(({ when, term }) => `${when.id}?${term.key}`).join();
}
