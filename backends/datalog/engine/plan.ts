import type { DatalogTerm, Literal } from "./syntax.js";

/** The binding modes of a relation, if it has any. */
export type ModesOf = (relation: string) => string | undefined;

export function termsOf(literal: Literal): readonly DatalogTerm[] {
  if (literal.kind === "comparison") return [literal.left, literal.right];
  return literal.kind === "min" ? [literal.result, ...literal.atom.terms] : literal.atom.terms;
}

export function isBound(term: DatalogTerm, bound: ReadonlySet<string>): boolean {
  return term.kind === "variable" ? bound.has(term.name) : term.kind === "constant";
}

/** A term that must be bound before the literal can run, and is not. */
export function blockingTerm(literal: Literal, bound: ReadonlySet<string>, modesOf: ModesOf): DatalogTerm | undefined {
  if (literal.kind === "comparison") {
    const open = termsOf(literal).filter((term) => !isBound(term, bound));
    const assigns = literal.comparator === "=" && !literal.negated && open.length === 1;
    return assigns ? undefined : open[0];
  }
  const modes = modesOf(literal.atom.relation);
  const binds = literal.kind === "atom" && !literal.negated;
  return literal.atom.terms.find(
    (term, column) => !isBound(term, bound) && (modes?.[column] === "+" || (!binds && term.kind === "variable")),
  );
}

/**
 * Orders a body: as it was written, except that a literal waits until what it needs is bound. Those that wait for
 * ever are `blocked`. Adds to `bound` the variables that the rest bind.
 */
export function planBody(
  body: readonly Literal[],
  bound: Set<string>,
  modesOf: ModesOf,
): { ordered: Literal[]; blocked: readonly Literal[] } {
  const ordered: Literal[] = [];
  for (let waiting = body; ; ) {
    const blocked: Literal[] = [];
    for (const literal of waiting) {
      if (blockingTerm(literal, bound, modesOf)) blocked.push(literal);
      else {
        ordered.push(literal);
        for (const term of termsOf(literal)) if (term.kind === "variable") bound.add(term.name);
      }
    }
    if (blocked.length === 0 || blocked.length === waiting.length) return { ordered, blocked };
    waiting = blocked;
  }
}

/** The variables of a head that its callers bind. */
export function demandedVariables(terms: readonly DatalogTerm[], modes: string | undefined): Set<string> {
  const demanded = terms.filter((_, column) => modes?.[column] === "+");
  return new Set(demanded.flatMap((term) => (term.kind === "variable" ? term.name : [])));
}
