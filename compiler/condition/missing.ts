import type { CheckScope } from "./scope.js";
import { constantIn, operation, type TypedTerm, type UnsureRead } from "./term.js";

// A read of what is not there denies the call. The read itself stays total, and its term says when it would miss.

export type Misses = readonly UnsureRead[] | undefined;

/**
 * A value that is there only if `isPresent`. Its `reference` must be set. With `within`, it lies in that value, which
 * may be missing too.
 */
export function mayBeMissing(
  value: TypedTerm,
  isPresent: TypedTerm,
  words: Pick<UnsureRead, "what" | "advice">,
  scope: CheckScope,
  within?: TypedTerm,
): TypedTerm {
  const reference = value.reference as string;
  const outer = within?.presence;
  const presence = {
    ...(outer ? operation("and", [outer, isPresent]) : isPresent),
    presentIfTrue: [...(outer?.presentIfTrue ?? []), reference],
  };
  const isGuarded = scope.present.includes(reference) || constantIn(isPresent) === true;
  const miss = { ...words, reference, when: operation("not", [isPresent]), isAlwaysRead: true };
  return { ...value, presence, misses: isGuarded ? undefined : [miss] };
}

/** Those of parts that are evaluated one after the other, less the ones that an earlier read has settled. */
export function inOrder(parts: readonly Misses[]): Misses {
  if (!parts.some(Boolean)) return undefined;
  const settled = new Set<string>();
  return [...new Set(parts.flatMap((misses) => misses ?? []))].filter(({ reference, isAlwaysRead }) => {
    const isNew = !settled.has(reference);
    if (isAlwaysRead) settled.add(reference);
    return isNew;
  });
}

/** Those of a part that is evaluated only if the condition holds. */
export function under(condition: TypedTerm, misses: Misses): Misses {
  return misses?.map((miss) => ({ ...miss, when: operation("and", [condition, miss.when]), isAlwaysRead: false }));
}

/** Evaluation stops at the first operand that decides it. */
export function junction(op: "and" | "or", terms: readonly TypedTerm[]): TypedTerm {
  const reached = terms.map(({ misses }, index) => {
    if (!misses || index === 0) return misses;
    const earlier = operation(op, terms.slice(0, index));
    return under(op === "and" ? earlier : operation("not", [earlier]), misses);
  });
  return { ...operation(op, terms), misses: inOrder(reached) };
}

/** The references that are present once a term has been evaluated and nothing was missing. */
export function readBy({ misses = [] }: TypedTerm): string[] {
  return misses.flatMap(({ reference, isAlwaysRead }) => (isAlwaysRead ? reference : []));
}

/** A name that only equal values share, so that `has(m[k])` is known to guard `m[k]`. */
export function referenceOf(term: TypedTerm, scope: CheckScope): string {
  const { node, reference } = term;
  const { references } = scope.environment;
  // A long list or table has a new node at each use.
  const identity = node.kind === "table" ? node.rows : Array.isArray(constantIn(term)) ? constantIn(term) : node;
  const known = reference ?? references.get(identity);
  if (known !== undefined) return known;
  const details = JSON.stringify(node, function (this: unknown, key, value) {
    const isImplied =
      this === node ? key === "operands" || key === "variable" : key === "actions" && node.kind !== "table";
    return isImplied ? undefined : value;
  });
  const form = `${details}(${node.operands.map((operand) => referenceOf(operand, scope))})`;
  const name = references.get(form) ?? `#${references.size}`;
  references.set(form, name).set(identity, name);
  return name;
}

/** The fields of an item that are present once the condition has let it through. */
export function filledBy({ presentIfTrue = [] }: TypedTerm, { reference, filled = [] }: TypedTerm): string[] {
  const below = reference === undefined ? [] : withoutPrefix(presentIfTrue, reference);
  return [...filled, ...below.filter((path) => !path.includes("#"))];
}

export function withoutPrefix(paths: readonly string[], prefix: string): string[] {
  return paths.flatMap((path) =>
    path.startsWith(prefix) && /^[.[]/.test(path.slice(prefix.length)) ? path.slice(prefix.length) : [],
  );
}
