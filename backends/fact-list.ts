import type { Expression, ParseShape } from "../ir/expression.js";
import { printExpression, quote } from "../ir/print.js";
import type { DerivedFact } from "./backend.js";

function shapeText(shape: ParseShape): string {
  if ("values" in shape) return `map of ${shapeText(shape.values)}`;
  if ("as" in shape && shape.as === "time") return shape.zone === undefined ? "time" : `time in ${quote(shape.zone)}`;
  if ("as" in shape) return shape.base === undefined ? shape.as : `${shape.as} from ${quote(shape.base)}`;
  if ("items" in shape) return `list of ${shapeText(shape.items)}`;
  return `{${shape.fields.map(({ name, shape }) => `${quote(name)}: ${shapeText(shape)}`).join(", ")}}`;
}

/** The line for a parsed value or any part of it. */
function parsing(node: Expression): string | undefined {
  if (node.op === "field") return parsing(node.operands[0]);
  if (node.op !== "parse" && node.op !== "parses") return undefined;
  const [value] = node.operands;
  return `${value.op === "literal" ? "the manifest's own text" : printExpression(value)}, parsed as ${shapeText(node.shape)}`;
}

/** What is derived, for people: a line for each value that is parsed, however it is read, and for each other fact. */
export function factList(facts: readonly DerivedFact[]): string[] {
  return [...new Set(facts.map(({ expression }) => parsing(expression) ?? printExpression(expression)))];
}
