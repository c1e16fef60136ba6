import { isNumber } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Vocabulary } from "../check/vocabulary.js";
import { writtenPath } from "./attributes.js";
import { perBranch } from "./choice.js";
import { type CheckScope, fail, warn } from "./scope.js";
import type { Range, SyntaxOf } from "./syntax.js";
import { constant, constantIn, constantList, INVALID, mostFactors, operation, type TypedTerm } from "./term.js";
import { describeType, isScalar, listOf, STRING, scalarTypeOf, type ValueType } from "./types.js";

export function checkLiteral(node: SyntaxOf<"literal">, scope: CheckScope): TypedTerm {
  if (typeof node.value === "number" && !isNumber(node.value)) return fail(scope, node, "the number is beyond ±2^53");
  return constant(node.value);
}

/** A long list is checked once, however many actions its rule has. */
const constantLists = new WeakMap<SyntaxOf<"list">, TypedTerm>();

export function checkList(node: SyntaxOf<"list">, scope: CheckScope): TypedTerm {
  const known = constantLists.get(node);
  if (known) return known;
  const items = node.items.map((item) => scope.check(item, scope));
  if (items.some(({ type }) => type.kind === "unknown")) return INVALID;
  const first = items[0]?.type ?? INVALID.type;
  const odd = items.findIndex(({ type }) => !isScalar(type) || scalarTypeOf(type) !== scalarTypeOf(first));
  if (odd >= 0) {
    const wanted = isScalar(first) ? `${describeType(first)} like the first item` : "a string, number or boolean";
    return fail(
      scope,
      node.items[odd] as Range,
      `expected ${wanted}, found ${describeType((items[odd] as TypedTerm).type)}`,
    );
  }
  const list = listOfTerms(items, false);
  if (node.items.every(({ kind }) => kind === "literal")) constantLists.set(node, list);
  return list;
}

/** The items must be of one type, or all be text. With `keepsTypes`, each keeps all that is known of it. */
export function listOfTerms(items: readonly TypedTerm[], keepsTypes = true): TypedTerm {
  const isFixed = (item: TypedTerm): boolean => isScalar(item.type) && constantIn(item) !== undefined;
  if (items.every(isFixed)) return constantList(items.map(constantIn) as Scalar[]);
  const first = (items[0] as TypedTerm).type;
  const alike = items.every(({ type }) => type.kind === first.kind);
  const type = listOf(keepsTypes ? first : alike ? ({ kind: first.kind } as ValueType) : STRING);
  const factors = mostFactors(items);
  const hasFixedText = (item: TypedTerm): boolean =>
    typeof constantIn(item) === "string" || item.node.kind === "choice";
  const isOneByOne = keepsTypes || factors !== undefined || items.some(hasFixedText);
  return { ...operation("list", items, type), items: isOneByOne ? items : undefined, factors };
}

/** The value in the normal form of what it is compared with. */
export function comparedWith(other: ValueType, value: TypedTerm, range: Range, scope: CheckScope): TypedTerm {
  if (value.node.kind === "choice" && other.vocabulary)
    return perBranch(value, (branch) => comparedWith(other, branch, range, scope));
  const text = constantIn(value);
  if (other.vocabulary) value.wantedAs?.(other.vocabulary.word);
  if (other.kind === "path" && typeof text === "string") return writtenPath(text, "text", other, range, scope);
  // What has a vocabulary of its own, as `action` does, is in normal form already.
  return value.type.vocabulary ? value : normalised(value, other, range, scope);
}

const normalLists = new WeakMap<Vocabulary, WeakMap<readonly Scalar[], readonly Scalar[]>>();

/** A literal, or a list of them, in the normal form of what it is compared with. Anything else stays as it is. */
export function normalised(term: TypedTerm, { vocabulary }: ValueType, range: Range, scope: CheckScope): TypedTerm {
  const { node } = term;
  if (node.kind !== "constant" || !vocabulary) return term;
  const word = (text: Scalar): Scalar => {
    const normal = typeof text === "string" ? vocabulary.word(text) : text;
    if (typeof normal !== "object") return normal;
    (normal.severity === "error" ? fail : warn)(scope, range, normal.message, normal.hint);
    return text;
  };
  const { value } = node;
  if (typeof value !== "object") return constant(word(value));
  const lists = getOrInsert(normalLists, vocabulary, () => new WeakMap());
  const normal = getOrInsert(lists, value, () => value.map(word));
  return constantList(normal, node.name);
}
