import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Guard } from "../ir/policy.js";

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

/** Gives a test of whether one interned condition implies another by their form alone. False proves nothing. */
function implication(): (given: Expression, wanted: Expression) => boolean {
  const known = new Map<Expression, Map<Expression, boolean>>();
  function implies(given: Expression, wanted: Expression): boolean {
    const ofGiven = getOrInsert(known, given, () => new Map());
    return given === wanted || getOrInsert(ofGiven, wanted, () => follows(given, wanted));
  }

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
    const bindsAlike = "variable" in given && "variable" in wanted && given.variable === wanted.variable;
    switch (given.op) {
      case "not":
        return implies(x, a);
      case "if":
        return a === x && implies(b, y) && implies(c, z);
      case "in":
        return a === x && isSubset(b, y);
      case "exists":
        return bindsAlike && isSubset(a, x) && implies(b, y);
      case "all":
        return bindsAlike && isSubset(x, a) && implies(b, y);
      default:
        return false;
    }
  }
  return implies;
}

/** Whether the lists differ only in that each guard of the second holds at least where its twin in the first does. */
export function onlyHoldMore(first: readonly Guard[], second: readonly Guard[]): boolean {
  const implies = implication();
  const outcomeOf = ({ decision: { verdict, reason, rule, approvers } }: Guard): string =>
    JSON.stringify([verdict, reason, rule, approvers]);
  return (
    first.length === second.length &&
    first.every((guard, index) => {
      const twin = second[index] as Guard;
      return outcomeOf(guard) === outcomeOf(twin) && implies(guard.when, twin.when);
    })
  );
}
