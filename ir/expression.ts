/**
 * The typed expressions that guards are made of. `evaluate.ts` gives their meaning.
 *
 * Every expression is total: a read of what is absent or mistyped gives the empty value of its type. A backend need
 * only agree where it matters: a read that is not `optional` is reached with a value of its type, because an earlier
 * guard, an earlier operand of `and` or `or`, or the condition of an `if` has seen to that.
 */

import type { CalendarPart } from "../parsed/time.js";
import { type ArithmeticOperator, OPERATORS, type Operator } from "./operators.js";

export type Scalar = string | number | boolean;

/** `data` is JSON whose kind is not known yet, or a record. */
export type Type = "bool" | "number" | "string" | "data" | { readonly list: Type };

/** What `is` can ask of data. `number` and `int` lie within ±2^53. */
export type Kind = "string" | "number" | "int" | "bool" | "list" | "dict";

export type ParsedType = "url" | "email" | "path" | "shell";

/** Where the strings to parse lie inside a value. Fields that a shape does not name are kept as they are. */
export type ParseShape =
  | { readonly as: ParsedType; readonly base?: string }
  | { readonly as: "time"; readonly zone?: string }
  | { readonly items: ParseShape }
  | { readonly values: ParseShape }
  | { readonly fields: readonly { readonly name: string; readonly shape: ParseShape }[] };

interface Node<Op extends Operator, Operands> {
  readonly op: Op;
  readonly operands: Operands;
}
type None = readonly [];
type One = readonly [Expression];
type Two = readonly [Expression, Expression];
type Three = readonly [Expression, Expression, Expression];

export type Expression =
  | (Node<"literal", None> & Readonly<{ value: Scalar | readonly Scalar[]; type: Type }>)
  /** The whole request, as data. */
  | Node<"request", None>
  | (Node<"variable", None> & Readonly<{ name: string; type: Type }>)
  /** One of the policy's `definitions`, evaluated where it is used. */
  | (Node<"definition", None> & Readonly<{ name: string; type: Type }>)
  /** An own, non-null member of a dict. `optional`: it, or a dict above it, may be absent here. */
  | (Node<"field", One> & Readonly<{ name: string; type: Type; optional: boolean }>)
  /** The request gate: only known fields, each of its type. */
  | Node<"wellFormed", One>
  /** `has`: neither absent nor null. `filled`: nor `""`, `[]` or `{}`. */
  | Node<"has", One>
  | Node<"filled", One>
  | (Node<"is", One> & Readonly<{ kind: Kind }>)
  /** No member but `keys` is present. True of what is not a dict. */
  | (Node<"closed", One> & Readonly<{ keys: readonly string[] }>)
  | Node<"not", One>
  | Node<"and", readonly Expression[]>
  | Node<"or", readonly Expression[]>
  | Node<"if", Three>
  /** Two scalars of one type. */
  | Node<"equals", Two>
  /** Two lists of scalars, in order. */
  | Node<"sameList", Two>
  | Node<"less", Two>
  | Node<"atMost", Two>
  | Node<"add", Two>
  | Node<"subtract", Two>
  | Node<"multiply", Two>
  | Node<"min", Two>
  | Node<"max", Two>
  /** A scalar, then a list of its type. */
  | Node<"in", Two>
  | (Node<"list", readonly Expression[]> & Readonly<{ type: Type }>)
  | Node<"concat", Two>
  | Node<"size", One>
  /** A list, then a condition on `variable`. No variable shadows another. */
  | (Node<"all", Two> & Readonly<{ variable: string }>)
  | (Node<"exists", Two> & Readonly<{ variable: string }>)
  | (Node<"filter", Two> & Readonly<{ variable: string; type: Type }>)
  /** A list, then what to make of `variable`. */
  | (Node<"map", Two> & Readonly<{ variable: string; type: Type }>)
  /** A list's item for a number, or a dict's member for a string. What is not there is the empty value of `type`. */
  | (Node<"at", Two> & Readonly<{ type: Type }>)
  /** Of a dict's members, null or not, in the order of their code points. */
  | Node<"keys", One>
  | Node<"indices", One>
  /** Of a list of numbers: exact in decimal, and rounded once. */
  | Node<"sum", One>
  /** The text, then the part to look for. */
  | Node<"startsWith", Two>
  | Node<"endsWith", Two>
  | Node<"contains", Two>
  | (Node<"matches", One> & Readonly<{ pattern: string }>)
  | (Node<"glob", One> & Readonly<{ pattern: string }>)
  /** In code points. */
  | Node<"length", One>
  | Node<"lowerAscii", One>
  /** The one of `names` that equals the string apart from ASCII letter case, else the string itself. */
  | (Node<"canonical", One> & Readonly<{ names: readonly string[] }>)
  /** Every string in some data, with the keys of its inner dicts. */
  | Node<"strings", One>
  /** Whether some string in the data looks as if it could hold a link. */
  | Node<"mayHoldLink", One>
  /** Whether some string in it looks as if it could be, as a whole, a web address or a list of e-mail addresses. */
  | Node<"mayBeUrl", One>
  | Node<"mayBeEmail", One>
  /** Whether every string of the shape parses. Like `parse`, it reads `context.cwd`, `.home` and `.project`. */
  | (Node<"parses", One> & Readonly<{ shape: ParseShape }>)
  /** The data with each string of the shape replaced by its record (`parsed/records.ts`) or its time, or null. */
  | (Node<"parse", One> & Readonly<{ shape: ParseShape; type: Type }>)
  /** What the zone's calendars or clocks show at a time. */
  | (Node<"calendar", One> & Readonly<{ zone: string; part: CalendarPart }>)
  /** A list of `{from, to}` edges, then a node other than `to`: whether the edges lead from it to `to`. */
  | (Node<"reaches", Two> & Readonly<{ to: string }>);

export type { Operator };
export type ExpressionOf<Op extends Operator> = Extract<Expression, { op: Op }>;

export function isArithmetic(node: Expression): node is ExpressionOf<ArithmeticOperator> {
  return "compute" in OPERATORS[node.op];
}

export function typeOf(expression: Expression): Type {
  const { result } = OPERATORS[expression.op];
  if (result === "stated") return (expression as { readonly type: Type }).type;
  return result === "second" ? typeOf(expression.operands[1] as Expression) : result;
}

export function itemType(type: Type): Type {
  return typeof type === "object" ? type.list : "data";
}
