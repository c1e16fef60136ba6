export type DatalogScalar = string | number | boolean | null;

/** A list is opaque to the engine: only views look inside it. */
export type DatalogConstant = DatalogScalar | readonly DatalogScalar[];

export type DatalogTerm =
  | { readonly kind: "constant"; readonly value: DatalogConstant }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "wildcard" };

export interface Atom {
  readonly relation: string;
  readonly terms: readonly DatalogTerm[];
  /** Where it starts in the program's text. */
  readonly offset: number;
}

export const COMPARATORS = ["=", "!=", "<", "<=", ">", ">="] as const;
export type Comparator = (typeof COMPARATORS)[number];

export type Literal =
  | { readonly kind: "atom"; readonly negated: boolean; readonly atom: Atom }
  | {
      readonly kind: "comparison";
      readonly negated: boolean;
      readonly comparator: Comparator;
      readonly left: DatalogTerm;
      readonly right: DatalogTerm;
    }
  /** `result = min variable : atom`, where the variable stands in `column` of the atom. */
  | { readonly kind: "min"; readonly result: DatalogTerm; readonly column: number; readonly atom: Atom };

export type LiteralOf<Kind extends Literal["kind"]> = Extract<Literal, { kind: Kind }>;

export interface DatalogRule {
  readonly head: Atom;
  readonly body: readonly Literal[];
}

/** `.input` names a relation that the host supplies, `.demand` one that is derived only for the arguments asked for. */
export interface Directive {
  readonly kind: "input" | "demand";
  readonly relation: string;
  /** A character a column: `+` must be bound where the relation is used, `-` need not be. */
  readonly modes: string;
  readonly offset: number;
}

export interface DatalogProgram {
  readonly text: string;
  readonly declarations: readonly Directive[];
  readonly rules: readonly DatalogRule[];
}

export class DatalogError extends Error {
  override readonly name = "DatalogError";
  readonly line: number;
  readonly column: number;

  constructor(problem: string, text: string, offset: number) {
    const lines = text.slice(0, offset).split("\n");
    const column = (lines.at(-1) as string).length + 1;
    super(`${lines.length}:${column}: ${problem}`);
    this.line = lines.length;
    this.column = column;
  }
}

export function isFact({ head, body }: DatalogRule): boolean {
  return body.length === 0 && head.terms.every((term) => term.kind === "constant");
}
