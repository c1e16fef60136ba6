import { type Action, channelNode } from "../../ir/action.js";
import { and, literal } from "../../ir/construct.js";
import type { Expression, ExpressionOf } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { requestPath } from "../../ir/traverse.js";

// The shapes that lowering gives to one test of a condition, read back as that test.

export interface Idiom {
  /** Its operands as they were written. */
  readonly parts: readonly Expression[];
  readonly say: (...parts: string[]) => string;
}

const KINDS = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  bool: "a boolean",
  list: "a list",
  dict: "a dict",
};

export function isAt(node: Expression | undefined, path: string): boolean {
  return node !== undefined && requestPath(node)?.join(".") === path;
}

/** The question that the runtime answers under this node, if it is one. */
export function queryAt(node: Expression | undefined, action: Action | undefined): Action["facts"][number] | undefined {
  if (node?.op !== "field" || !isAt(node.operands[0], "sessionFacts.answers")) return undefined;
  return action?.facts.find(({ id }) => id === node.name);
}

/** A counter as a condition names it. */
export function counterWords(id: string): string {
  // A declared counter's id ends in what it measures, and any other leaves its plain words unquoted.
  if (id.startsWith("counters.")) return id.replace(/\([^(]*\)$/s, "");
  return id.replace(/"(?:[^"\\]|\\.)*"|(?<=\(|, )@?[\w.-]+/g, (word) => (word.startsWith('"') ? word : quote(word)));
}

function ownerOf(node: Expression | undefined, attribute: string): Expression | undefined {
  return node?.op === "field" && node.name === attribute && !requestPath(node) ? node.operands[0] : undefined;
}

/** The path, if the node asks whether that is the home folder. */
function comparedWithHome(node: Expression | undefined): Expression | undefined {
  const parsed = node?.op === "equals" ? ownerOf(node.operands[0], "relative") : undefined;
  return parsed?.op === "parse" ? ownerOf(parsed.operands[0], "text") : undefined;
}

/** A test against `~/…` is two or three operands of an `and`, from `start` on. */
function homeTestAt(operands: readonly Expression[], start: number): (Idiom & { length: number }) | undefined {
  const [first, second, third] = [operands[start], operands[start + 1], operands[start + 2]];
  const path = first?.op === "startsWith" ? comparedWithHome(second?.operands[0]) : undefined;
  const test = second?.op === "or" ? second.operands[1]?.operands[1] : third;
  if (!path || !test) return undefined;
  const rest = test.op === "glob" ? test.pattern : (test.operands[1] as ExpressionOf<"literal">).value;
  return { parts: [path], say: (text) => `${text}.${test.op}(${quote(`~/${rest}`)})`, length: test === third ? 3 : 2 };
}

/** The operands of an `and` or `or`, with those that were one test joined again. */
export function writtenOperands({ op, operands }: Expression): Expression[] {
  const parts: Expression[] = [];
  for (let start = 0; start < operands.length; ) {
    const length = (op === "and" && homeTestAt(operands, start)?.length) || 1;
    parts.push(length > 1 ? and(...operands.slice(start, start + length)) : (operands[start] as Expression));
    start += length;
  }
  return parts;
}

function derivation(node: Expression, subject: Expression | undefined): Idiom | undefined {
  if (node.op !== "reaches" || !subject) return undefined;
  const channel = quote(node.to.slice(channelNode("").length));
  return { parts: [subject], say: (value) => `derivesFrom(${value}, ${channel})` };
}

export function idiomOf(node: Expression, action: Action | undefined): Idiom | undefined {
  switch (node.op) {
    case "and": {
      const test = homeTestAt(node.operands, 0);
      return test?.length === node.operands.length ? test : undefined;
    }
    case "startsWith": {
      const [text, prefix] = node.operands;
      const path = ownerOf(text, "folder");
      const fixed = prefix.op === "literal" ? literal(String(prefix.value).replace(/(?<=.)\/$/s, "")) : undefined;
      const folder = fixed ?? ownerOf(prefix, "folder");
      return path && folder && { parts: [path, folder], say: (inner, outer) => `${inner}.within(${outer})` };
    }
    case "in": {
      const kind = queryAt(node.operands[1], action)?.kind;
      if (kind !== "vouched" && kind !== "copied") return undefined;
      return { parts: [node.operands[0]], say: (value) => `${kind}(${value})` };
    }
    case "less": {
      const query = queryAt(node.operands[1], action);
      const isCalled = query?.kind === "counter" && query.counter.startsWith("called");
      return isCalled ? { parts: [], say: () => counterWords(query.counter) } : undefined;
    }
    case "reaches": {
      const query = queryAt(node.operands[0].operands[0], action);
      const candidates = query?.kind === "derivation" ? query.candidates : undefined;
      return derivation(node, candidates?.bindings.at(-1)?.list ?? candidates?.value);
    }
    case "exists": {
      const [list, body] = node.operands;
      const query = queryAt(list.operands[0], action);
      return query?.kind === "derivation" ? derivation(body.operands[1] ?? body, query.candidates.value) : undefined;
    }
    case "is":
      return { parts: node.operands, say: (value) => `${value} is ${KINDS[node.kind]}` };
    case "closed": {
      const keys = node.keys.length > 0 ? `only ${node.keys.map(quote).join(", ")}` : "no member";
      return { parts: node.operands, say: (value) => `${value} has ${keys}` };
    }
    default:
      return undefined;
  }
}
