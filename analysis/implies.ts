import { and, exists, not } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Guard } from "../ir/policy.js";

/** More would take longer to ask about than the whole. */
const MAX_LAPSES = 32;

/** The items of a list that is written out. */
function itemsOf(list: Expression): readonly unknown[] | undefined {
  if (list.op === "literal") return Array.isArray(list.value) ? list.value : undefined;
  if (list.op === "list") return list.operands;
  const parts = list.op === "concat" ? list.operands.map(itemsOf) : [undefined];
  return parts.includes(undefined) ? undefined : parts.flat();
}

function isSubset(part: Expression, whole: Expression): boolean {
  const all = new Set(itemsOf(whole));
  return part === whole || itemsOf(part)?.every((item) => all.has(item)) === true;
}

function bindAlike(first: Expression, second: Expression): boolean {
  return "variable" in first && "variable" in second && first.variable === second.variable;
}

type OfPair<Result> = (given: Expression, wanted: Expression) => Result;

/** Conditions share their parts, so without this a walk over two could take exponential time. */
function remembering<Result>(work: OfPair<Result>): OfPair<Result> {
  const known = new Map<Expression, Map<Expression, Result>>();
  return (given, wanted) => {
    const ofGiven = getOrInsert(known, given, () => new Map());
    return getOrInsert(ofGiven, wanted, () => work(given, wanted));
  };
}

/** Gives a test of whether one interned condition implies another by their form alone. False proves nothing. */
function implication(): OfPair<boolean> {
  const implies: OfPair<boolean> = remembering((given, wanted) => given === wanted || follows(given, wanted));

  function follows(given: Expression, wanted: Expression): boolean {
    if (given.op === "or") return given.operands.every((each) => implies(each, wanted));
    if (wanted.op === "and") return wanted.operands.every((each) => implies(given, each));
    if (wanted.op === "or" && wanted.operands.some((each) => implies(given, each))) return true;
    if (given.op === "and") return given.operands.some((each) => implies(each, wanted));
    // A list of one item is lowered to `equals`.
    if (given.op === "equals" && wanted.op === "in") {
      const [subject, item] = given.operands;
      const [other, list] = wanted.operands;
      return subject === other && item.op === "literal" && itemsOf(list)?.includes(item.value) === true;
    }
    if (given.op !== wanted.op) return false;
    const [a, b, c] = given.operands as readonly [Expression, Expression, Expression];
    const [x, y, z] = wanted.operands as readonly [Expression, Expression, Expression];
    switch (given.op) {
      case "not":
        return implies(x, a);
      case "if":
        return a === x && implies(b, y) && implies(c, z);
      case "in":
        return a === x && isSubset(b, y);
      case "exists":
        return bindAlike(given, wanted) && isSubset(a, x) && implies(b, y);
      case "all":
        return bindAlike(given, wanted) && isSubset(x, a) && implies(b, y);
      default:
        return false;
    }
  }
  return implies;
}

/**
 * Where a guard of the first list holds and its twin in the second does not, one of these conditions holds. Each leaves
 * out much that the two have in common. Undefined unless the lists differ only in a few conditions.
 */
export function lapsesBetween(first: readonly Guard[], second: readonly Guard[]): Expression[] | undefined {
  const implies = implication();
  const lapses: OfPair<Expression[]> = remembering((given, wanted) => {
    const parts = implies(given, wanted) ? [] : takeApart(given, wanted);
    return parts && parts.length <= MAX_LAPSES ? parts : [and(given, not(wanted))];
  });

  function takeApart(given: Expression, wanted: Expression): Expression[] | undefined {
    if (given.op !== wanted.op || given.operands.length !== wanted.operands.length) return undefined;
    const ofOperand = (index: number): Expression[] =>
      lapses(given.operands[index] as Expression, wanted.operands[index] as Expression);
    switch (given.op) {
      case "not":
        return lapses(wanted.operands[0] as Expression, given.operands[0]);
      case "or":
        return given.operands.flatMap((_, index) => ofOperand(index));
      case "and":
        return given.operands.flatMap((_, index) =>
          ofOperand(index).map((lapse) => and(...given.operands.with(index, lapse))),
        );
      case "exists":
      case "all": {
        const [list] = given.operands;
        if (list !== wanted.operands[0] || !bindAlike(given, wanted)) return undefined;
        return ofOperand(1).map((lapse) => exists(list, given.variable, lapse));
      }
      default:
        return undefined;
    }
  }

  const outcomesOf = (guards: readonly Guard[]): string =>
    JSON.stringify(
      guards.map(({ decision: { verdict, reason, rule, approvers } }) => [verdict, reason, rule, approvers]),
    );
  if (outcomesOf(first) !== outcomesOf(second)) return undefined;
  const found = first.flatMap(({ when }, index) => lapses(when, (second[index] as Guard).when));
  return found.length <= MAX_LAPSES ? found : undefined;
}
