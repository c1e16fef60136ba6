import { getOrInsert } from "../ir/maps.js";
import type { Implicant } from "./implicant.js";
import type { Meaning, RequestPlace, RequestString, Text } from "./place.js";
import type { Formula } from "./script.js";
import type { Constraint } from "./text/solve.js";
import { longerThan } from "./text/tests.js";

/** What is asked of one reading of a string. */
export interface Wants {
  readonly reading: RequestString;
  readonly constraints: Constraint[];
  readonly relations: (readonly [Formula, Extract<Meaning, { kind: "relation" }>])[];
  /** The atom that says whether it parses, if that matters. */
  parses?: Formula;
}

/** Sorts what the implicant asks of strings by their place and reading. */
export function wantsOf({ atoms, model }: Implicant): Map<RequestPlace, Map<string, Wants>> {
  const byPlace = new Map<RequestPlace, Map<string, Wants>>();
  const of = (reading: RequestString): Wants => {
    const readings = getOrInsert(byPlace, reading.place, () => new Map());
    return getOrInsert(readings, reading.key, () => ({ reading, constraints: [], relations: [] }));
  };
  const add = ({ reading, attribute, lower }: Text, rest: Omit<Constraint, "attribute" | "lower">): void => {
    of(reading).constraints.push({ ...rest, attribute, lower });
  };
  const equalities: (readonly [Formula, Text, Text])[] = [];
  for (const [atom, meaning] of atoms) {
    const [holds, reasons] = [model.holds(atom), [atom]];
    if (meaning.kind === "test") {
      add(meaning.text, { test: meaning.test, holds, reasons, exact: true });
    } else if (meaning.kind === "parses") of(meaning.reading).parses = atom;
    else if (meaning.kind === "relation") {
      const { left, right } = meaning;
      for (const { reading } of [left, right]) of(reading).relations.push([atom, meaning]);
      if (holds && meaning.relation === "equals") equalities.push([atom, left, right], [atom, right, left]);
    } else if (meaning.kind === "arithmetic") {
      for (const { text, smt } of meaning.of.lengths ?? []) {
        const length = model.double(smt);
        add(text, { test: longerThan(length), holds: false, reasons, exact: false });
        if (length > 0) add(text, { test: longerThan(length - 1), holds: true, reasons, exact: false });
      }
    }
  }

  // What holds of a string holds of one that equals it. Two passes carry that along short chains.
  for (const [atom, from, to] of [...equalities, ...equalities]) {
    const target = of(to.reading).constraints;
    for (const constraint of [...of(from.reading).constraints]) {
      const isOfSame = constraint.attribute === from.attribute;
      const areWhole = from.attribute === "text" && to.attribute === "text" && from.reading.as === to.reading.as;
      if (!(isOfSame || (areWhole && !to.lower && !from.lower)) || (from.lower && !constraint.lower)) continue;
      // A `relative` has its own start.
      if (!isOfSame && constraint.attribute === "relative") continue;
      const attribute = isOfSame ? to.attribute : constraint.attribute;
      const copy = { ...constraint, attribute, lower: constraint.lower || to.lower };
      const isCopy = (other: Constraint): boolean =>
        other.test === copy.test &&
        other.holds === copy.holds &&
        other.attribute === attribute &&
        other.lower === copy.lower;
      if (!target.some(isCopy)) target.push({ ...copy, reasons: [...constraint.reasons, atom] });
    }
  }
  return byPlace;
}
