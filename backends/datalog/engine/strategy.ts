import type { Relation } from "./relations.js";
import type { DatalogRule } from "./syntax.js";
import type { Value } from "./view.js";

/** A longer run of views is computed once a query instead of being copied to each use. */
const MAX_ALIAS_STEPS = 8;

/** So few rules are quickest as one piece of code. */
export function isFew(rules: readonly DatalogRule[]): boolean {
  return rules.length <= 4;
}

export function isAlias(relation: Relation): boolean {
  return relation.steps <= MAX_ALIAS_STEPS;
}

/** Whether a use of the relation runs its rules for the arguments at hand. If not, it reads a table of all its rows. */
export function isOnDemand(relation: Relation, repeated: boolean): boolean {
  if (relation.modes !== undefined) return true;
  if (relation.cycle || !relation.dynamic) return false;
  return isAlias(relation) || (relation.uses <= 1 && !repeated);
}

export function constantAt({ head }: DatalogRule, column: number): Value | undefined {
  const term = head.terms[column];
  return term?.kind === "constant" ? term.value : undefined;
}

/** The first bound column in which every rule has a constant, so that the rules can be looked up by it. */
export function keyColumn({ rules }: Relation, bound: readonly boolean[]): number | undefined {
  if (isFew(rules)) return undefined;
  const column = bound.findIndex(
    (isBound, column) => isBound && rules.every((rule) => constantAt(rule, column) !== undefined),
  );
  return column < 0 ? undefined : column;
}

/** Whether every rule has a number in the column. Then the least is that of the first rule to hold, in their order. */
export function isRanked({ rules }: Relation, column: number): boolean {
  return rules.every((rule) => typeof constantAt(rule, column) === "number");
}

export function rankedBy(rules: readonly DatalogRule[], column: number): DatalogRule[] {
  return rules.toSorted((left, right) => (constantAt(left, column) as number) - (constantAt(right, column) as number));
}
