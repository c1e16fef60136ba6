import { withoutConstraints } from "../check/declarations.js";
import type { Vocabulary } from "../check/vocabulary.js";
import { inOrder, under } from "./missing.js";
import { assuming, type CheckScope, expectBoolean, fail } from "./scope.js";
import type { SyntaxOf } from "./syntax.js";
import { constant, constantIn, mostFactors, operation, type TypedTerm } from "./term.js";
import { describeType, isAlike, isText, listOf, STRING, type ValueType } from "./types.js";

const ANY: ValueType = { kind: "any" };

export function checkChoice(node: SyntaxOf<"choice">, scope: CheckScope): TypedTerm {
  const condition = expectBoolean(node.condition, scope);
  const ifTrue = scope.check(node.ifTrue, assuming(scope, condition.presentIfTrue));
  const ifFalse = scope.check(node.ifFalse, assuming(scope, condition.presentIfFalse));
  const chosen = choice(condition, ifTrue, ifFalse);
  if (chosen.type.kind !== "any") return { ...chosen, misses: inOrder([condition.misses, chosen.misses]) };
  const [first, second] = [describeType(ifTrue.type), describeType(ifFalse.type)];
  const found = first === second ? `each is ${first} of its own form` : `they are ${first} and ${second}`;
  return fail(scope, node, `both sides of ":" must be of one declared type, but ${found}`);
}

/** Its type is `any` if the branches have none in common. Its misses are those of the branches. */
export function choice(condition: TypedTerm, ifTrue: TypedTerm, ifFalse: TypedTerm): TypedTerm {
  const misses = inOrder([under(condition, ifTrue.misses), under(operation("not", [condition]), ifFalse.misses)]);
  // Such a branch is never reached, or misses where it is.
  if (ifTrue.type.kind === "unknown" || ifFalse.type.kind === "unknown") {
    const { origin, reference, presentIfTrue, presentIfFalse, ...value } =
      ifTrue.type.kind === "unknown" ? ifFalse : ifTrue;
    return { ...value, misses, presence: presenceOfChoice(condition, ifTrue, ifFalse) };
  }
  const vocabulary = sharedVocabulary(ifTrue, ifFalse);
  const type = commonType(ifTrue.type, ifFalse.type);
  return {
    node: { kind: "choice", operands: [condition, ifTrue, ifFalse] },
    type: vocabulary ? { ...type, vocabulary } : type,
    misses,
    presence: presenceOfChoice(condition, ifTrue, ifFalse),
    factors: mostFactors([ifTrue, ifFalse]),
    isMixed: ifTrue.isMixed || ifFalse.isMixed,
  };
}

function presenceOfChoice(
  condition: TypedTerm,
  { presence: a }: TypedTerm,
  { presence: b }: TypedTerm,
): TypedTerm | undefined {
  return (a ?? b) && choice(condition, a ?? constant(true), b ?? constant(true));
}

/** What `make` gives for the value, or for each value that a choice may take. */
export function perBranch(term: TypedTerm, make: (branch: TypedTerm) => TypedTerm): TypedTerm {
  if (term.node.kind !== "choice") return make(term);
  const [condition, ifTrue, ifFalse] = term.node.operands;
  return choice(condition, perBranch(ifTrue, make), perBranch(ifFalse, make));
}

/** With a fixed string on one side, the choice has the normal form of the other side, and may also be that string. */
function sharedVocabulary(first: TypedTerm, second: TypedTerm): Vocabulary | undefined {
  const [fixed, other] = constantIn(first) === undefined ? [second, first] : [first, second];
  const [text, vocabulary] = [constantIn(fixed), other.type.vocabulary];
  if (typeof text !== "string" || !vocabulary) return undefined;
  return {
    ...vocabulary,
    word: (word) => (word === text && typeof vocabulary.word(word) !== "string" ? word : vocabulary.word(word)),
  };
}

/** The type that can stand for both, or `any`. */
function commonType(first: ValueType, second: ValueType): ValueType {
  if (first === second || second.kind === "unknown") return first;
  if (first.kind === "unknown") return second;
  if (first.kind === "list" && second.kind === "list") {
    const item = commonType(first.item, second.item);
    const isEmpty = first.item.kind === "unknown" || second.item.kind === "unknown";
    return isEmpty || isText(item) || layoutOf(first) === layoutOf(second) ? listOf(item) : ANY;
  }
  if (first.kind !== second.kind) return isText(first) && isText(second) ? STRING : ANY;
  if (first.kind === "dict" || first.kind === "map") return layoutOf(first) === layoutOf(second) ? first : ANY;
  const vocabulary = first.vocabulary === second.vocabulary ? first.vocabulary : undefined;
  const isPlain = first.kind === "string" || first.kind === "number";
  return {
    kind: first.kind,
    vocabulary,
    declaration: !isPlain && isAlike(first, second) ? first.declaration : undefined,
  } as ValueType;
}

/** How a value is laid out and read. A dict with no declaration is parsed field by field. */
function layoutOf(type: ValueType): string {
  if (type.kind === "list" || type.kind === "map") return `${type.kind} of ${layoutOf(type.item)}`;
  if (type.kind !== "dict") return type.kind;
  return JSON.stringify([!type.declaration, type.fields.map((field) => [field.required, withoutConstraints(field)])]);
}
