export interface OperatorInfo {
  /** The type of its value: a fixed one, the one that the node states, or that of its second operand. */
  readonly result: "bool" | "number" | "string" | "data" | { readonly list: "string" | "number" } | "stated" | "second";
  /** How it is printed between its operands. A higher precedence binds tighter. */
  readonly infix?: readonly [symbol: string, precedence: number];
  /** For arithmetic: what it makes of two numbers. */
  readonly compute?: (left: number, right: number) => number;
}

/** Every operator of the IR. `expression.ts` gives their operands, and `evaluate.ts` their meaning. */
export const OPERATORS = {
  literal: { result: "stated" },
  request: { result: "data" },
  variable: { result: "stated" },
  definition: { result: "stated" },
  field: { result: "stated" },

  wellFormed: { result: "bool" },
  has: { result: "bool" },
  filled: { result: "bool" },
  is: { result: "bool" },
  closed: { result: "bool" },

  not: { result: "bool" },
  or: { result: "bool", infix: ["||", 1] },
  and: { result: "bool", infix: ["&&", 2] },
  if: { result: "second" },
  equals: { result: "bool", infix: ["==", 3] },
  sameList: { result: "bool", infix: ["==", 3] },
  less: { result: "bool", infix: ["<", 3] },
  atMost: { result: "bool", infix: ["<=", 3] },

  add: { result: "number", infix: ["+", 4], compute: (left: number, right: number): number => left + right },
  subtract: { result: "number", infix: ["-", 4], compute: (left: number, right: number): number => left - right },
  multiply: { result: "number", infix: ["*", 5], compute: (left: number, right: number): number => left * right },
  min: { result: "number", compute: Math.min },
  max: { result: "number", compute: Math.max },

  in: { result: "bool", infix: ["in", 3] },
  list: { result: "stated" },
  concat: { result: "second", infix: ["+", 4] },
  size: { result: "number" },
  all: { result: "bool" },
  exists: { result: "bool" },
  filter: { result: "stated" },
  map: { result: "stated" },
  at: { result: "stated" },
  keys: { result: { list: "string" } },
  indices: { result: { list: "number" } },
  sum: { result: "number" },

  startsWith: { result: "bool" },
  endsWith: { result: "bool" },
  contains: { result: "bool" },
  matches: { result: "bool" },
  glob: { result: "bool" },
  length: { result: "number" },
  lowerAscii: { result: "string" },
  canonical: { result: "string" },
  strings: { result: { list: "string" } },
  mayHoldLink: { result: "bool" },
  mayBeUrl: { result: "bool" },
  mayBeEmail: { result: "bool" },

  parses: { result: "bool" },
  parse: { result: "stated" },
  calendar: { result: "number" },
  reaches: { result: "bool" },
} as const satisfies Record<string, OperatorInfo>;

export type Operator = keyof typeof OPERATORS;

type OperatorWith<Info> = { [Op in Operator]: (typeof OPERATORS)[Op] extends Info ? Op : never }[Operator];

// A switch that leaves a whole class of operators to its `default` says which, as in `node.op satisfies TestOperator`.
// A new operator is then a type error wherever it would fall through unhandled.

export type ArithmeticOperator = OperatorWith<{ compute: unknown }>;
/** Those whose value is always a boolean. */
export type TestOperator = OperatorWith<{ result: "bool" }>;
export type ValueOperator = Exclude<Operator, TestOperator>;
