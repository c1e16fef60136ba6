import type { Operator } from "../../ir/operators.js";

/** Operators that are a view of their operands. */
export const VIEW_NAMES = {
  wellFormed: "well_formed",
  filled: "filled",
  sameList: "same_list",
  startsWith: "starts_with",
  endsWith: "ends_with",
  contains: "contains",
  mayHoldLink: "may_hold_link",
  mayBeUrl: "may_be_url",
  mayBeEmail: "may_be_email",
  add: "add",
  subtract: "subtract",
  multiply: "multiply",
  min: "minimum",
  max: "maximum",
  concat: "concat",
  size: "size",
  length: "length",
  lowerAscii: "lower_ascii",
  strings: "strings",
  keys: "keys",
  indices: "indices",
  sum: "sum",
} as const satisfies Record<Exclude<Operator, TranslatedOperator>, string>;

/** The others, each of which has a case of its own in `translate.ts`. */
type TranslatedOperator =
  | "literal"
  | "request"
  | "variable"
  | "definition"
  | "field"
  | "has"
  | "is"
  | "closed"
  | "not"
  | "and"
  | "or"
  | "if"
  | "equals"
  | "less"
  | "atMost"
  | "in"
  | "list"
  | "all"
  | "exists"
  | "filter"
  | "map"
  | "at"
  | "calendar"
  | "matches"
  | "glob"
  | "canonical"
  | "parses"
  | "parse"
  | "reaches";
