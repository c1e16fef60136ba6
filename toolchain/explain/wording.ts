import type { Action } from "../../ir/action.js";
import { and, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { printExpression } from "../../ir/print.js";
import { mapOperands, requestPath, substitute, visit } from "../../ir/traverse.js";
import { counterWords, idiomOf, isAt, queryAt, writtenOperands } from "./idioms.js";

// Guards in the words of the manifest, without what lowering added to them.

export type Definitions = ReadonlyMap<string, Expression>;

export interface Vocabulary {
  readonly definitions: Definitions;
  readonly action: Action | undefined;
}

/** Whether it is the test of a guard's grant, or of the route to its action. */
function isAdded(part: Expression, { gate }: Guard): boolean {
  const test = part.op === "not" ? part.operands[0] : part;
  if (test.op === "filled") return gate !== "resolution" && gate !== "containment";
  return test.op === "in" && isAt(test.operands[1], "sessionFacts.granted");
}

export function conditionOf(guard: Guard): Expression {
  const parts = guard.when.op === "and" ? guard.when.operands : [guard.when];
  return and(...parts.filter((part) => !isAdded(part, guard)));
}

/** Whether it chooses between a session's answer and what holds without a session. */
export function isSessionSwitch(node: Expression): boolean {
  const [test] = node.operands;
  return node.op === "if" && test?.op === "has" && isAt(test.operands[0], "sessionFacts.answers");
}

/** A long list that was written in place, and that the compiler named. */
export function isUnnamedList(node: Expression): boolean {
  return node.op === "definition" && /^list(?:_\d+)?$/.test(node.name);
}

/** Calls `visitor` on every part, those of definitions too, each definition once. */
export function visitDeep(root: Expression, definitions: Definitions, visitor: (node: Expression) => unknown): void {
  const entered = new Set<string>();
  const enter = (node: Expression): unknown => {
    if (node.op === "definition" && !entered.has(node.name)) {
      entered.add(node.name);
      visit(definitions.get(node.name) as Expression, enter);
    }
    return visitor(node);
  };
  visit(root, enter);
}

/** The places in a request that it reads, such as `["args", "to"]`. */
export function readsOf(root: Expression, definitions: Definitions): string[][] {
  const paths = new Map<string, string[]>();
  visitDeep(root, definitions, (node) => {
    const path = requestPath(node);
    if (path) paths.set(JSON.stringify(path), path);
    return path === undefined;
  });
  return [...paths.values()];
}

const word = (text: string): Expression => variable(text, "data");

/** The compiler numbers a name that a condition binds twice, from 3 on. */
const writtenName = (name: string): string => name.replace(/^(\w+)_(?:[3-9]|[1-9]\d+)$/, "$1");

/** A condition that reads a keyed counter under a quantifier, which lowering makes a search for the key's entry. */
export interface Lookup {
  readonly entries: Expression;
  readonly key: Expression;
  /** Such as `counters.sent[address]`. In `body` it is a variable. */
  readonly name: string;
  readonly body: Expression;
}

export function lookupOf(node: Expression, vocabulary: Vocabulary): Lookup | undefined {
  const query = node.op === "exists" ? queryAt(node.operands[0], vocabulary.action) : undefined;
  if (node.op !== "exists" || query?.kind !== "counterEach") return undefined;
  const [entries, search] = node.operands;
  const key = query.keys.value;
  const name = `${counterWords(query.counter)}[${wordsFor(key, vocabulary)}]`;
  const body = substitute(and(...(search.op === "and" ? search.operands.slice(1) : [])), (part) => {
    const owner = part.operands[0];
    const isFigure = part.op === "field" && owner?.op === "variable" && owner.name === node.variable;
    return isFigure ? variable(name, part.type) : undefined;
  });
  return { entries, key, name, body };
}

function factWords(node: Expression, vocabulary: Vocabulary): string | undefined {
  const query = queryAt(node, vocabulary.action);
  if (!query) return undefined;
  if (!("counter" in query)) return query.kind === "arguments" ? "vouched(args)" : query.kind;
  const name = counterWords(query.counter);
  return query.kind === "counter" && query.key ? `${name}[${wordsFor(query.key.value, vocabulary)}]` : name;
}

function plain(node: Expression, vocabulary: Vocabulary): Expression {
  const [first, second] = node.operands;
  const inner = (part: Expression): Expression => plain(part, vocabulary);
  const idiom = idiomOf(node, vocabulary.action);
  if (idiom) return word(idiom.say(...idiom.parts.map((part) => wordsFor(part, vocabulary))));
  const fact = factWords(node, vocabulary);
  if (fact !== undefined) return word(fact);
  const lookup = lookupOf(node, vocabulary);
  if (lookup) return inner(lookup.body);
  if (isSessionSwitch(node)) return plain(second as Expression, vocabulary);
  switch (node.op) {
    case "variable":
      return word(writtenName(node.name));
    case "all":
    case "exists":
      return { ...(mapOperands(node, inner) as typeof node), variable: writtenName(node.variable) };
    case "and":
      return and(...writtenOperands(node).map(inner));
    case "parse":
    case "canonical":
      return plain(node.operands[0], vocabulary);
    case "definition": {
      if (node.name === "trust_level") return word("trust");
      const value = vocabulary.definitions.get(node.name) as Expression;
      return !isUnnamedList(node) && (node.type === "bool" || value.op === "literal") ? node : plain(value, vocabulary);
    }
    case "field":
      if (isAt(first, "sessionFacts")) return word(node.name);
      // The normal form of a parsed value.
      if (node.name === "text" && !requestPath(node)) return plain(node.operands[0], vocabulary);
      break;
    case "less":
      if (first?.op === "literal" && first.value === 0 && second?.op === "size" && isAt(second.operands[0], "taint"))
        return word("tainted");
  }
  return mapOperands(node, inner);
}

export function wordsFor(node: Expression, vocabulary: Vocabulary): string {
  return printExpression(plain(node, vocabulary));
}
