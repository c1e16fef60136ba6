import type { Expression, Operator } from "./expression.js";
import { OPERATORS, type OperatorInfo } from "./operators.js";

const MIRRORED: Partial<Record<Operator, string>> = { less: ">", atMost: ">=" };
const TIGHTEST = 6;

/** The expression on one line, much as a condition would say it. For people: it does not always parse. */
export function printExpression(node: Expression, outer = 0): string {
  const { infix }: OperatorInfo = OPERATORS[node.op];
  const parenthesised = (text: string, precedence: number): string => (precedence <= outer ? `(${text})` : text);
  if (infix) {
    const parts = node.operands.map((operand) => printExpression(operand, infix[1]));
    const mirrored = node.operands[0]?.op === "literal" && MIRRORED[node.op];
    return parenthesised(mirrored ? parts.reverse().join(` ${mirrored} `) : parts.join(` ${infix[0]} `), infix[1]);
  }
  const plain = (): string[] => node.operands.map((operand) => printExpression(operand));
  const tight = (operand: Expression): string => printExpression(operand, TIGHTEST);
  const call = (...extra: string[]): string => `${node.op}(${[...plain(), ...extra].join(", ")})`;
  switch (node.op) {
    case "literal":
      return Array.isArray(node.value) ? quoteList(node.value) : quote(node.value);
    case "request":
      return "request";
    case "variable":
    case "definition":
      return node.name;
    case "field":
      if (node.operands[0].op === "request") return node.name;
      return tight(node.operands[0]) + (/^[A-Za-z_]\w*$/.test(node.name) ? `.${node.name}` : `[${quote(node.name)}]`);
    case "not": {
      const [operand] = node.operands;
      return operand.op === "equals"
        ? parenthesised(operand.operands.map(tight).join(" != "), 3)
        : `!${tight(operand)}`;
    }
    case "if": {
      const [condition, ifTrue, ifFalse] = plain();
      return `(${condition} ? ${ifTrue} : ${ifFalse})`;
    }
    case "list":
      return `[${plain().join(", ")}]`;
    case "all":
    case "exists":
    case "filter":
    case "map":
      return `${tight(node.operands[0])}.${node.op}(${node.variable}, ${printExpression(node.operands[1])})`;
    case "at":
      return `${tight(node.operands[0])}[${printExpression(node.operands[1])}]`;
    case "calendar":
      return call(quote(node.zone), node.part);
    case "startsWith":
    case "endsWith":
    case "contains":
      return `${tight(node.operands[0])}.${node.op}(${printExpression(node.operands[1])})`;
    case "matches":
    case "glob":
      return `${tight(node.operands[0])}.${node.op}(${quote(node.pattern)})`;
    case "is":
      return call(node.kind);
    case "closed":
      return call(...node.keys.map(quote));
    case "reaches":
      return call(quote(node.to));
    default:
      return call();
  }
}

/** JSON, with the controls and line separators that JSON leaves bare escaped too, so that it is safe in a comment. */
export function quote(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function quoteList(values: readonly unknown[]): string {
  return `[${values.map(quote).join(", ")}]`;
}

/** How a condition reads a member: `parent.name`, or `parent["name"]` where the name needs it. */
export function memberText(parent: string, name: string): string {
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && !["in", "true", "false", "null"].includes(name);
  return isPlain ? `${parent}.${name}` : `${parent}[${quote(name)}]`;
}

/** A character as an escape such as `\u{200b}`, for one that a reader could not see. */
export function spellOut(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
