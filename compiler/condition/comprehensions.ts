import { isNumber } from "../../ir/data.js";
import { decimalSum } from "../../ir/decimal.js";
import { choice, perBranch } from "./choice.js";
import { sizeOf } from "./elements.js";
import { checkEvenIfEmpty, checkIteration, type ItemBody, overVariable } from "./lists.js";
import { listOfTerms } from "./literals.js";
import { filledBy, inOrder } from "./missing.js";
import { concatenation } from "./operators.js";
import { type CheckScope, expect, expectBoolean, fail } from "./scope.js";
import type { Operands, SyntaxOf } from "./syntax.js";
import { constant, constantIn, constantList, INVALID, operation, type TypedTerm, writtenOut } from "./term.js";
import { describeType, itemOrSelf, NUMBER } from "./types.js";

// Lists made of lists. A fixed one is written out at any length, so that its strings can still be put in normal form.

const EMPTY = constantList([]);

/** By halves, so that many do not nest deep. */
function joined(lists: readonly TypedTerm[]): TypedTerm | undefined {
  if (lists.length <= 1) return lists[0] ?? EMPTY;
  const [left, right] = [joined(lists.slice(0, lists.length / 2)), joined(lists.slice(lists.length / 2))];
  return left && right && concatenation(left, right);
}

/** Undefined if what is made of the items is not of one type. */
function transform(
  op: "filter" | "map",
  whole: TypedTerm,
  name: string,
  scope: CheckScope,
  body: ItemBody,
): TypedTerm | undefined {
  let isOfOneType = true;
  const together = (pieces: readonly TypedTerm[]): TypedTerm => {
    const list = joined(pieces);
    isOfOneType &&= list !== undefined;
    return { ...(list ?? INVALID), misses: inOrder(pieces.map(({ misses }) => misses)) };
  };
  const ofItem = (item: TypedTerm): TypedTerm => {
    const { misses, ...made } = body(item, scope);
    if (op === "filter")
      return { ...choice(made, listOfTerms([{ ...item, filled: filledBy(made, item) }]), EMPTY), misses };
    return { ...(made.type.kind === "unknown" ? EMPTY : listOfTerms([made])), misses };
  };
  const ofList = (list: TypedTerm): TypedTerm => {
    if (list.node.kind === "choice") return perBranch(list, ofList);
    const pieces = list.parts?.map(ofList) ?? writtenOut(list)?.map(ofItem);
    if (pieces) return together(pieces);
    const made = overVariable(op, list, name, scope, body);
    // A body of no type is never reached, or misses at the first item.
    return itemOrSelf(made.type).kind === "unknown" ? { ...EMPTY, misses: made.misses } : made;
  };
  checkEvenIfEmpty(whole, body, scope);
  const result = ofList(whole);
  return isOfOneType && result.type.kind !== "any" ? result : undefined;
}

export function checkFilter(
  [target, variable, condition]: Operands,
  scope: CheckScope,
  call: SyntaxOf<"call">,
): TypedTerm {
  const iteration = checkIteration(target, [variable], call.callee.name, scope);
  if (!iteration) return INVALID;
  const { list, name, scopeFor } = iteration;
  const kept = transform("filter", list, name, scope, (item, outer) => expectBoolean(condition, scopeFor(item, outer)));
  return kept ?? fail(scope, target, "the items are not of one type");
}

/** `list.map(x, value)`, or `list.map(x, condition, value)` for the items that meet the condition. */
export function checkMap([target, variable, condition, value = condition]: Operands, scope: CheckScope): TypedTerm {
  const iteration = checkIteration(target, [variable], "map", scope);
  if (!iteration) return INVALID;
  const { list, name, scopeFor } = iteration;
  const test: ItemBody = (item, outer) => expectBoolean(condition, scopeFor(item, outer));
  const kept = condition === value ? list : transform("filter", list, name, scope, test);
  const make: ItemBody = (item, outer) => {
    const made = scope.check(value, scopeFor(item, outer));
    const isNested = made.type.kind === "table" || (made.type.kind === "list" && (made.isMixed || made.factors));
    if (!isNested) return made;
    return fail(
      scope,
      value,
      `.map cannot make ${describeType(made.type)} of this kind for each item`,
      "make one value of it, as .sum() does",
    );
  };
  const mapped = kept && transform("map", kept, name, scope, make);
  if (!mapped) return fail(scope, value, "what is made of the items is not of one type");
  return { ...mapped, misses: inOrder([kept?.misses, mapped.misses]) };
}

export function checkExistsOne(operands: Operands, scope: CheckScope, call: SyntaxOf<"call">): TypedTerm {
  const kept = checkFilter(operands, scope, call);
  if (kept.type.kind === "unknown") return kept;
  return { ...operation("equals", [sizeOf(kept), constant(1)]), misses: kept.misses };
}

export function checkSum([target]: Operands, scope: CheckScope): TypedTerm {
  const holdsNumbers = ({ type }: TypedTerm): boolean =>
    type.kind === "list" && ["number", "unknown"].includes(type.item.kind);
  const list = expect(target, scope, "a list of numbers", holdsNumbers);
  if (!list) return INVALID;
  const fixed = constantIn(list);
  const folded = itemOrSelf(list.type).kind === "unknown" ? 0 : fixed && decimalSum(fixed as number[]);
  return isNumber(folded)
    ? constant(folded)
    : { ...operation("sum", [list], NUMBER), factors: (list.factors ?? 1) + 1 };
}
