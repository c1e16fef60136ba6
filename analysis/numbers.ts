import type { Kind } from "../ir/expression.js";
import { OPERATORS } from "../ir/operators.js";
import { doubleToSmt, gapAround } from "./doubles.js";
import { type Ingredients, LIMIT, type RequestScript } from "./place.js";
import type { Formula, Model } from "./script.js";
import {
  always,
  constant,
  expectTerm,
  inSomeCase,
  mapCases,
  type SmtTerm,
  type SmtValue,
  type TermOf,
  truth,
} from "./terms.js";
import { longerThan } from "./text/tests.js";
import { testText } from "./texts.js";

// A double is a real, and an operation gives any real within its rounding error. So `unsat` holds of doubles too.

const SYMBOLS = { add: "+", subtract: "-", multiply: "*" } as const;
type Arithmetic = keyof typeof SYMBOLS;
const RELATIVE_ERROR = doubleToSmt(2 ** -53);
/** More than a product can lose by underflow. */
const ABSOLUTE_ERROR = doubleToSmt(2 ** -200);

export function numberTerm(smt: string, of: Ingredients): TermOf<"number"> {
  return { kind: "number", key: smt, smt, of };
}

export function asNumber(term: SmtTerm): TermOf<"number"> {
  return term.kind === "constant" ? numberTerm(doubleToSmt(term.value as number), {}) : expectTerm(term, "number");
}

export function mix(...parts: readonly Ingredients[]): Required<Ingredients> {
  const names = ["values", "sizes", "lengths", "operations", "totals", "reals", "dials"] as const;
  const joined = names.map((name) => [name, [...new Set(parts.flatMap<unknown>((part) => part[name] ?? []))]]);
  return Object.fromEntries(joined);
}

/** A whole number so small that no sum of such rounds. */
function isCount(term: SmtTerm): boolean {
  if (term.kind !== "constant") return term.kind === "number" && term.isCount === true;
  return Number.isInteger(term.value) && Math.abs(term.value as number) < 2 ** 32;
}

export function countTerm(whole: string, of: Ingredients): TermOf<"number"> {
  return { ...numberTerm(`(to_real ${whole})`, of), isCount: true };
}

export function calculateCases(script: RequestScript, op: Arithmetic, left: SmtValue, right: SmtValue): SmtValue {
  return mapCases(script, left, (a) => mapCases(script, right, (b) => always(calculate(script, op, a, b))));
}

export function compareCases(script: RequestScript, symbol: "<" | "=", left: SmtValue, right: SmtValue): Formula {
  return inSomeCase(script, left, (a) => inSomeCase(script, right, (b) => compare(script, symbol, a, b)));
}

function calculate(script: RequestScript, op: Arithmetic, first: SmtTerm, second: SmtTerm): SmtTerm {
  const apply = OPERATORS[op].compute;
  if (first.kind === "constant" && second.kind === "constant")
    return constant(apply(first.value as number, second.value as number));
  const [left, right] = [asNumber(first), asNumber(second)];
  const operands = [left.smt, right.smt] as const;
  const exact = `(${SYMBOLS[op]} ${(op === "subtract" ? operands : operands.toSorted()).join(" ")})`;
  if (op !== "multiply" && isCount(first) && isCount(second)) {
    const whole = script.numberOnce(exact, "Int", (name) => script.assert(`(= (to_real ${name}) ${exact})`));
    return countTerm(whole, mix(left.of, right.of));
  }
  const result = script.numberOnce(exact, "Real", (name) => {
    const error = `(+ (* ${RELATIVE_ERROR} (abs ${exact})) ${op === "multiply" ? ABSOLUTE_ERROR : 0})`;
    script.assert(`(<= (- ${exact} ${error}) ${name} (+ ${exact} ${error}))`);
    script.assert(`(=> ${script.unrounded.smt} (= ${name} ${exact}))`);
  });
  return numberTerm(result, mix(left.of, right.of, { operations: [{ result, operands, exact, apply }] }));
}

export function compare(script: RequestScript, symbol: "<" | "=", first: SmtTerm, second: SmtTerm): Formula {
  if (first.kind === "constant" && second.kind === "constant")
    return truth(symbol === "=" ? first.value === second.value : (first.value as number) < (second.value as number));
  const [left, right] = [asNumber(first), asNumber(second)];
  const ofLength = compareLength(script, symbol, first, second);
  if (ofLength) return ofLength;
  // Rounding never carries a result past a double.
  for (const term of [left, right]) {
    const other = term === left ? right.smt : left.smt;
    const last = term.of.operations?.at(-1);
    if (last?.result !== term.smt) continue;
    for (const order of ["<=", ">="])
      script.assert(`(=> (${order} ${last.exact} ${other}) (${order} ${term.smt} ${other}))`);
  }
  if (first.kind === "constant") keepWhole(script, right, first.value as number);
  if (second.kind === "constant") keepWhole(script, left, second.value as number);
  const sides = symbol === "=" ? [left.smt, right.smt].sort() : [left.smt, right.smt];
  return script.arithmetic(`(${symbol} ${sides.join(" ")})`, { kind: "arithmetic", of: mix(left.of, right.of) });
}

/** A computed number may lie past ±2^53, and is then of no kind. */
export function isNumberOfKind(script: RequestScript, term: SmtTerm, kind: Kind): Formula {
  if (kind !== "number" && kind !== "int") return truth(false);
  const { smt, of } = asNumber(term);
  const isWhole = kind === "int" && !isCount(term) ? `(is_int ${smt})` : "true";
  return script.arithmetic(`(and ${isWhole} (<= (- ${LIMIT}) ${smt} ${LIMIT}))`, { kind: "arithmetic", of });
}

/** Whole numbers give a whole result, rounded or not, so it never lies just beside the bound. */
function keepWhole(
  script: RequestScript,
  { smt, of: { values = [], operations = [], reals = [] } }: TermOf<"number">,
  bound: number,
): void {
  const areWhole = values.map(({ isWhole }) => isWhole);
  const hasFraction =
    reals.length > 0 || operations.some(({ operands }) => operands.some((each) => each.includes("/")));
  if (operations.length === 0 || hasFraction || areWhole.includes(undefined) || !(Math.abs(bound) < 2 ** 52)) return;
  for (const below of new Set([Math.floor(bound), Math.ceil(bound) - 1])) {
    const isApart = `(or (<= ${smt} ${doubleToSmt(below)}) (>= ${smt} ${doubleToSmt(below + 1)}))`;
    script.assert(`(=> ${script.all(areWhole as Formula[]).smt} ${isApart})`);
  }
}

/** A string's length against a constant is a test of the string, which can then be weighed with its other tests. */
function compareLength(script: RequestScript, symbol: "<" | "=", first: SmtTerm, second: SmtTerm): Formula | undefined {
  const [bound, term] = first.kind === "constant" ? [first, second] : [second, first];
  const length = term.kind === "number" && term.of.lengths?.find(({ smt }) => `(to_real ${smt})` === term.smt);
  if (bound.kind !== "constant" || !length) return undefined;
  const exceeds = (most: number): Formula => {
    if (most < 0) return truth(true);
    const formula = testText(script, length.text, longerThan(most));
    script.assert(`(= ${formula.smt} (< ${doubleToSmt(most)} ${term.key}))`);
    return formula;
  };
  const value = bound.value as number;
  const [above, atLeast] = [(): Formula => exceeds(Math.floor(value)), (): Formula => exceeds(Math.ceil(value) - 1)];
  if (symbol === "=") return script.all([atLeast(), script.not(above())]);
  return bound === first ? above() : script.not(atLeast());
}

/** Rules out, for good, what the model does that doubles cannot. False if it does nothing of the kind. */
export function refineDoubles(script: RequestScript, model: Model, used: readonly Ingredients[]): boolean {
  const { values, operations } = mix(...used);
  const lines = script.lines.length;
  for (const name of [...values.map((place) => place.number("value")), ...operations.map(({ result }) => result)]) {
    const value = model.exact(name);
    const gap = value && gapAround(value);
    if (gap) script.assert(`(or (<= ${name} ${doubleToSmt(gap[0])}) (>= ${name} ${doubleToSmt(gap[1])}))`);
  }
  for (const { result, operands, apply } of operations) {
    const [left, right] = operands.map((smt) => model.double(smt)) as [number, number];
    if (apply(left, right) === model.double(result)) continue;
    const given = `(and (= ${operands[0]} ${doubleToSmt(left)}) (= ${operands[1]} ${doubleToSmt(right)}))`;
    script.assert(`(=> ${given} (= ${result} ${doubleToSmt(apply(left, right))}))`);
  }
  return script.lines.length > lines;
}
