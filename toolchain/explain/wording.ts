import { type Action, channelNode } from "../../ir/action.js";
import { and, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { printExpression, quote } from "../../ir/print.js";
import { mapOperands, requestPath, visit } from "../../ir/traverse.js";

// Guards in the words of the manifest, without what lowering added to them.

export type Definitions = ReadonlyMap<string, Expression>;

export interface Vocabulary {
  readonly definitions: Definitions;
  readonly action: Action | undefined;
}

const MAX_SHOWN = 160;

export function clip(text: string): string {
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN).toWellFormed()}...` : text;
}

export function showValue(value: unknown): string {
  return value == null ? "absent" : clip(quote(value));
}

function isAt(node: Expression | undefined, path: string): boolean {
  return node !== undefined && requestPath(node)?.join(".") === path;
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

/** The question that the runtime answers under this node, if it is one. */
export function queryAt(node: Expression | undefined, action: Action | undefined): Action["facts"][number] | undefined {
  if (node?.op !== "field" || !isAt(node.operands[0], "sessionFacts.answers")) return undefined;
  return action?.facts.find(({ id }) => id === node.name);
}

const word = (text: string): Expression => variable(text, "data");

function factWords(node: Expression, vocabulary: Vocabulary): string | undefined {
  const { action } = vocabulary;
  const say = (part: Expression): string => wordsFor(part, vocabulary);
  if (node.op === "in") {
    const kind = queryAt(node.operands[1], action)?.kind;
    return kind === "vouched" || kind === "copied" ? `${kind}(${say(node.operands[0])})` : undefined;
  }
  if (node.op === "reaches") {
    const query = queryAt(node.operands[0].operands[0], action);
    if (query?.kind !== "derivation") return undefined;
    const subject = query.candidates.bindings.at(-1)?.list ?? query.candidates.value;
    return `derivesFrom(${say(subject)}, ${quote(node.to.slice(channelNode("").length))})`;
  }
  const query = queryAt(node, action);
  if (!query) return undefined;
  if (!("counter" in query)) return query.kind === "arguments" ? "vouched(args)" : query.kind;
  // A declared counter's id ends in what it measures.
  const name = query.counter.replace(/^(counters\..*)\([^(]*\)$/s, "$1");
  return query.kind === "counter" && query.key ? `${name}[${say(query.key.value)}]` : name;
}

function plain(node: Expression, vocabulary: Vocabulary): Expression {
  const [first, second] = node.operands;
  const fact = factWords(node, vocabulary);
  if (fact !== undefined) return word(fact);
  if (isSessionSwitch(node)) return plain(second as Expression, vocabulary);
  switch (node.op) {
    case "parse":
    case "canonical":
      return plain(node.operands[0], vocabulary);
    case "definition": {
      if (node.name === "trust_level") return word("trust");
      const value = vocabulary.definitions.get(node.name) as Expression;
      return node.type === "bool" || value.op === "literal" ? node : plain(value, vocabulary);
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
  return mapOperands(node, (operand) => plain(operand, vocabulary));
}

export function wordsFor(node: Expression, vocabulary: Vocabulary): string {
  return printExpression(plain(node, vocabulary));
}
