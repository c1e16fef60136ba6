import { codePointLength } from "../../ir/text.js";
import type { Formula } from "../script.js";
import type { Form } from "./forms.js";
import { shortestText } from "./product.js";
import { oneOf, type TextTest } from "./tests.js";
import { applyView, through, viewOf } from "./views.js";

/** One test that a string must pass or fail. */
export interface Constraint {
  readonly attribute: string;
  readonly lower: boolean;
  readonly test: TextTest;
  readonly holds: boolean;
  /** The atoms whose values ask for it. */
  readonly reasons: readonly Formula[];
  /** Whether it follows from those alone, and not from a value that was picked for another string. */
  readonly exact: boolean;
}

export interface Setting {
  readonly form: Form;
  /** The folder that `relative` is taken from. */
  readonly start: string | undefined;
  readonly deadline: number;
}

/** `conflict` is a small part of the constraints that no string meets. Undefined when time ran out. */
export type Solution = { readonly text: string } | { readonly conflict: readonly Constraint[] } | undefined;

const FIRST_ENTRIES = 4;
const MAX_LENGTH = 2 ** 23;

export function solveText(constraints: readonly Constraint[], setting: Setting): Solution {
  const [list] = constraints
    .filter(({ holds, test }) => holds && test.values)
    .sort((a, b) => (a.test.values?.length ?? 0) - (b.test.values?.length ?? 0));
  if (!list) return search(constraints, setting);

  // The entries of a list can simply be tried against the other tests of the same attribute.
  const alike = constraints.filter(({ attribute, lower }) => attribute === list.attribute && (lower || !list.lower));
  const sieves = new Set([list]);
  const survivors = (list.test.values ?? []).filter((value) => {
    const sieve = alike.find((each) => each !== list && !meets({ ...each, attribute: "text" }, value, undefined));
    if (sieve) sieves.add(sieve);
    return !sieve;
  });
  if (survivors.length === 0) return { conflict: [...sieves] };
  const among = (values: readonly string[]): Solution => {
    const narrowed = { ...list, test: oneOf(values) };
    const solution = search([narrowed, ...constraints.filter((each) => each !== list)], setting);
    if (!solution || "text" in solution) return solution;
    return { conflict: solution.conflict.flatMap((each) => (each === narrowed ? [...sieves] : each)) };
  };
  const first = among(survivors.slice(0, FIRST_ENTRIES));
  return survivors.length <= FIRST_ENTRIES || (first && "text" in first) ? first : among(survivors);
}

function meets({ attribute, lower, test, holds }: Constraint, text: string, start: string | undefined): boolean {
  return test.accepts(applyView(viewOf(attribute, lower, start), text)) === holds;
}

/** A constraint joins the product of automata only once a candidate breaks it, which keeps the product small. */
function search(constraints: readonly Constraint[], { form, start, deadline }: Setting): Solution {
  const shortest = (language: TextTest, among: readonly Constraint[]): string | null | undefined => {
    const demands = among.map(({ attribute, lower, test, holds }) => ({
      automaton: through(viewOf(attribute, lower, start), test.automaton()),
      holds,
    }));
    return shortestText([...demands, { automaton: language.automaton(), holds: true }], deadline);
  };
  const isLong = ({ test, holds }: Constraint): boolean => holds && test.least !== undefined;
  const lengthsLast = constraints.toSorted((a, b) => Number(isLong(a)) - Number(isLong(b)));
  const firstBroken = (text: string): Constraint | undefined => lengthsLast.find((each) => !meets(each, text, start));
  let active: Constraint[] = [];
  let candidate: string | null | undefined = form.example;
  for (const [index, language] of form.languages.entries()) {
    if (index > 0) candidate = shortest(language, active);
    while (typeof candidate === "string") {
      const broken = firstBroken(candidate);
      if (!broken) return { text: candidate };
      if (active.includes(broken)) return undefined;
      if (isLong(broken)) {
        const missing =
          (broken.test.least ?? 0) - codePointLength(applyView(viewOf(broken.attribute, false, start), candidate));
        if (missing > MAX_LENGTH) return undefined;
        for (const text of stretched(candidate, missing))
          if (!firstBroken(text) && language.accepts(text)) return { text };
      }
      active.push(broken);
      candidate = shortest(language, active);
    }
  }
  if (candidate === undefined) return undefined;
  const widest = form.languages.at(-1) as TextTest;
  for (const each of active.toSorted((a, b) => Number(a.exact) - Number(b.exact))) {
    const rest = active.filter((other) => other !== each);
    if (shortest(widest, rest) === null) active = rest;
  }
  return { conflict: active.map((each) => (each.test.approximate ? { ...each, exact: false } : each)) };
}

/** The text with one of its characters repeated, as a search would take a step for each. */
function* stretched(text: string, more: number): Generator<string> {
  const characters = [...text];
  for (const index of [...characters.keys()].slice(-24).reverse())
    yield characters.with(index, (characters[index] as string).repeat(more + 1)).join("");
}
