import { member } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";

/** Offsets into the condition's text. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Name extends Range {
  readonly name: string;
}

export type BinaryOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "+" | "-" | "*";

export type Syntax = Range &
  (
    | { readonly kind: "literal"; readonly value: Scalar }
    | { readonly kind: "list"; readonly items: readonly Syntax[] }
    | { readonly kind: "name"; readonly name: string }
    | { readonly kind: "member"; readonly target: Syntax; readonly member: Name }
    | { readonly kind: "index"; readonly target: Syntax; readonly index: Syntax }
    | { readonly kind: "call"; readonly target: Syntax | null; readonly callee: Name; readonly args: readonly Syntax[] }
    | { readonly kind: "unary"; readonly operator: "!" | "-"; readonly operand: Syntax }
    | { readonly kind: "binary"; readonly operator: BinaryOperator; readonly left: Syntax; readonly right: Syntax }
    | { readonly kind: "choice"; readonly condition: Syntax; readonly ifTrue: Syntax; readonly ifFalse: Syntax }
    | { readonly kind: "logic"; readonly operator: "&&" | "||"; readonly operands: readonly Syntax[] }
  );

export type SyntaxOf<Kind extends Syntax["kind"]> = Extract<Syntax, { kind: Kind }>;

/** The operands of a call, a method's receiver first. Their number is checked against its usage beforehand. */
export type Operands = readonly [Syntax, Syntax, Syntax, Syntax];

export class ConditionError extends Error {
  constructor(
    message: string,
    readonly range: Range,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** In the order written, which is that of the node's members. */
export function childrenOf(node: Syntax): readonly Syntax[] {
  return Object.values(node).flatMap((part) => (Array.isArray(part) || member(part, "kind") ? part : []));
}
