import type { Scalar } from "../../ir/expression.js";
import type { ArithmeticOperator } from "../../ir/operators.js";
import type { CalendarPart } from "../../parsed/time.js";
import type { WorldAction } from "../check/actions.js";
import type { Path } from "../document/manifest.js";
import type { ConstantTable } from "../document/rules.js";
import type { Range } from "./syntax.js";
import { BOOL, listOf, NUMBER, STRING, UNKNOWN, type ValueType } from "./types.js";

/**
 * The typed tree of a condition, for one action. Names are resolved, each literal is in the normal form of what it is
 * compared with, and short fixed lists are written out. Lowering it (`lower/condition.ts`) cannot fail.
 */
export interface TypedTerm {
  /** Uses of one value, such as a parameter of a `let`, share a node. */
  readonly node: TermNode;
  readonly type: ValueType;
  /** Absent from what the checker added. */
  readonly origin?: TermOrigin;

  // What the checker knows of it besides its type.
  /** What `has` calls it, such as `args.memo`. */
  readonly reference?: string;
  /** The references that are sure to be present when it is true, and when it is false. */
  readonly presentIfTrue?: readonly string[];
  readonly presentIfFalse?: readonly string[];
  /** The fields, such as `.memo`, that a filter has found present in it, or in each of its items. */
  readonly filled?: readonly string[] | undefined;
  /** The reads in it that deny the call if they find nothing, in the order of evaluation. */
  readonly misses?: readonly UnsureRead[] | undefined;
  /** For such a read, and for what lies in it: whether it is there. */
  readonly presence?: TypedTerm | undefined;
  /** For a sum of lists that is tested one list at a time: those lists. */
  readonly parts?: readonly TypedTerm[];
  /** The items of those lists differ in form, as addresses and fixed strings do, so the sum is no one list. */
  readonly isMixed?: boolean;
  /** For a list whose items no variable can hold: numbers that may lie past ±2^53, or strings yet to be normalised. */
  readonly items?: readonly TypedTerm[];
  /** For the variable of a long fixed list: it is told of each normal form in which its items are wanted. */
  readonly wantedAs?: (form: (text: string) => unknown) => void;
  /** How many numbers were multiplied to make it, or each item of it. */
  readonly factors?: number;
}

/** A read of a record, an index or a key that may not be there. */
export interface UnsureRead {
  readonly reference: string;
  /** Evaluation comes to it and it is not there, given that nothing before it was missed. */
  readonly when: TypedTerm;
  /** Evaluation always comes to it. */
  readonly isAlwaysRead: boolean;
  /** Its name in a message, and a sentence on how to supply it. */
  readonly what: string;
  readonly advice?: string | undefined;
}

/** What the author wrote for a term: its text, the node of the manifest that holds it, and the offsets there. */
export interface TermOrigin {
  readonly form: "and" | "or" | "not" | "quantifier" | "let" | "literal" | "other";
  readonly text: string;
  readonly path: Path;
  readonly range: Range;
  /** As they were written. A `let` has its arguments and then its body, and a quantifier its list alone. */
  readonly operands: readonly TypedTerm[];
}

export type Constant = Scalar | readonly Scalar[];

export type BuiltinName =
  "args" | "context" | "tool" | "actor" | "trust" | "tainted" | "taint" | "data" | "depth" | "now" | "program";
export type SubstringTest = "startsWith" | "endsWith" | "contains";

/** Those that mean what the IR's operator of that name does. A parsed operand stands for its normal form. */
export type PlainOperator =
  | ArithmeticOperator
  | SubstringTest
  | "sameList"
  | "less"
  | "atMost"
  | "concat"
  | "size"
  | "length"
  | "lowerAscii"
  | "keys"
  | "indices"
  | "sum";
export type TermOperator =
  PlainOperator | "not" | "and" | "or" | "equals" | "in" | "list" | "strings" | "at" | "hasKey" | "isWhole";
export type LoopOperator = "all" | "exists" | "filter" | "map";

/** Actions as a condition names them: one, or an `@tag`. */
export interface ActionSelection {
  readonly name: string;
  readonly actions: readonly WorldAction[];
}

/** What `count`, `total`, `called`, `calledSince` or `seen` asks of the session's earlier calls. */
export interface HistoryQuestion {
  readonly name: string;
  readonly calls: ActionSelection;
  readonly since?: ActionSelection;
  readonly param?: string;
  readonly windowSeconds?: number;
}

type Node<Kind extends string, Operands, Details = unknown> = Readonly<{ kind: Kind; operands: Operands } & Details>;
type None = readonly [];
type One = readonly [TypedTerm];

export type TermNode =
  /** What was reported as wrong, or is never reached for this action. */
  | Node<"invalid", None>
  /** `name` is that of the `let` which holds the list. */
  | Node<"constant", None, { value: Constant; name?: string | undefined }>
  | Node<"builtin", None, { name: BuiltinName }>
  /** The one that `linking` picks. */
  | Node<"profile", None>
  /** A `let` that is a mapping, or a row of one. */
  | Node<"table", None, { rows: ConstantTable }>
  /** `list` is what it ranges over, unless the manifest's section binds it. */
  | Node<"variable", None, { name: string; list?: TypedTerm }>
  /** A condition, and the values for when it holds and when it does not. */
  | Node<"choice", readonly [TypedTerm, TypedTerm, TypedTerm]>
  | Node<"calendar", One, { zone: string; part: CalendarPart }>
  /** A `let` that is a condition and has no parameters. */
  | Node<"let", One, { name: string }>
  /** A declared member of a dict. An `optional` one is a list that may be absent. */
  | Node<"member", One, { name: string; optional: boolean }>
  /** Of a parsed value. */
  | Node<"attribute", One, { name: string }>
  /** Of a dict, or with no operand of the request. */
  | Node<"has", None | One, { name: string }>
  | Node<"operation", readonly TypedTerm[], { op: TermOperator }>
  | Node<"pattern", One, { op: "matches" | "glob"; pattern: string }>
  /** A list, and a condition on `variable` or for `map` what to make of it. */
  | Node<"quantifier", readonly [TypedTerm, TypedTerm], { op: LoopOperator; variable: TermNodeOf<"variable"> }>
  /** A written path that starts from a folder of the context. */
  | Node<"path", None, { text: string; attribute: "text" | "folder"; base: string | undefined }>
  /** A path and the home folder, for a prefix or a glob that starts with `~`. */
  | Node<"belowHome", readonly [TypedTerm, TypedTerm], { op: "startsWith" | "glob"; pattern: string }>
  /** A record, with the parts of its key. The session answers for it first, so anything may be asked about it. */
  | Node<"record", readonly TypedTerm[], { name: string }>
  | Node<"hasRecord", One>
  // What only the session can answer.
  /** A declared counter, with its key if it has one. With `isPresence`, whether it has a value. */
  | Node<"counter", None | One, { name: string; isPresence: boolean }>
  /** With the value that `seen` looks for. */
  | Node<"history", None | One, { question: HistoryQuestion }>
  | Node<"vouched", One>
  | Node<"copied", One>
  | Node<"said", One>
  /** With `ofAny`, no item of its list need be told from another, so one search serves them all. */
  | Node<"derivesFrom", One, { channel: string; ofAny: boolean }>;

export type TermNodeOf<Kind extends string> = Extract<TermNode, { kind: Kind }>;

const SESSION_READS = ["counter", "history", "vouched", "copied", "said", "derivesFrom"] as const;
export type SessionRead = TermNodeOf<(typeof SESSION_READS)[number]>;

export function isSessionRead(node: TermNode): node is SessionRead {
  return SESSION_READS.some((kind) => kind === node.kind);
}

export const INVALID: TypedTerm = { node: { kind: "invalid", operands: [] }, type: UNKNOWN };

export const boolean = (node: TermNode): TypedTerm => ({ node, type: BOOL });
export const number = (node: TermNode): TypedTerm => ({ node, type: NUMBER });

export function operation(op: TermOperator, operands: readonly TypedTerm[], type: ValueType = BOOL): TypedTerm {
  return { node: { kind: "operation", op, operands }, type };
}

export function constant(value: Scalar): TypedTerm {
  const type = typeof value === "string" ? STRING : typeof value === "number" ? NUMBER : BOOL;
  // JSON cannot hold a negative zero.
  return { node: { kind: "constant", operands: [], value: value === 0 ? 0 : value }, type };
}

/** The scalars must be of one type. */
export function constantList(value: readonly Scalar[], name?: string): TypedTerm {
  const item = value[0] === undefined ? UNKNOWN : constant(value[0]).type;
  return { node: { kind: "constant", operands: [], value, name }, type: listOf(item) };
}

export function constantIn({ node }: TypedTerm): Constant | undefined {
  return node.kind === "constant" ? node.value : undefined;
}

/** The items of a list whose length is fixed. */
export function writtenOut({ node, items }: TypedTerm): readonly TypedTerm[] | undefined {
  if (node.kind === "operation" && node.op === "list") return items ?? node.operands;
  return node.kind === "constant" && typeof node.value === "object" ? node.value.map(constant) : undefined;
}

export function mostFactors(terms: readonly TypedTerm[]): number | undefined {
  return terms.reduce((most, { factors = 0 }) => Math.max(most, factors), 0) || undefined;
}
