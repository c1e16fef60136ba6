import { and, equals, exists, field, isIn, literal, not, or, variable } from "../../ir/construct.js";
import type { Expression, ParseShape } from "../../ir/expression.js";
import { compileGlob } from "../../parsed/glob.js";
import { freshVariable } from "../condition/scope.js";
import type { PlainOperator, TermNodeOf, TypedTerm } from "../condition/term.js";
import { itemOrSelf, storedType, type ValueType } from "../condition/types.js";
import type { Lowering } from "./lowering.js";
import { scalarOf } from "./values.js";

export function lowerOperation(
  { op, operands: terms }: TermNodeOf<"operation">,
  operands: Expression[],
  type: ValueType,
  lowering: Lowering,
): Expression {
  const [first, second] = operands as [Expression, Expression];
  switch (op) {
    case "not":
      return not(first);
    case "and":
      return and(...operands);
    case "or":
      return or(...operands);
    case "equals":
      return equals(first, second);
    case "in":
      return membership(first, second, itemOrSelf((terms[1] as TypedTerm).type), lowering);
    case "list":
      return { op, operands, type: storedType(type) };
    case "strings": {
      const sent = first.op === "parse" ? first.operands[0] : first;
      return { op, operands: [sent.op === "field" ? { ...sent, type: "data", optional: true } : sent] };
    }
    default:
      return { op: op satisfies PlainOperator, operands: operands as readonly Expression[] } as Expression;
  }
}

function membership(item: Expression, list: Expression, type: ValueType, lowering: Lowering): Expression {
  if (storedType(type) === "data" && list.op !== "literal") {
    const name = freshVariable(lowering.variables, "item");
    return exists(list, name, equals(scalarOf({ expression: variable(name, "data"), type }), item));
  }
  const found = isIn(item, list);
  return found.op === "in" ? isIn(item, lowering.compilation.definitions.shareList(list)) : found;
}

export function parsedPath(text: Expression, base: string | undefined): Expression {
  const shape: ParseShape = base === undefined ? { as: "path" } : { as: "path", base };
  return { op: "parse", operands: [text], shape, type: "data" };
}

/** Tests a path against a pattern that starts with `~`: the rest of it, on the way from the home folder. */
export function belowHome({ op, pattern }: TermNodeOf<"belowHome">, path: Expression, home: Expression): Expression {
  const way = field(parsedPath(field(path, "text", "string"), "~"), "relative", "string");
  const rest = pattern.slice(2);
  const below: Expression =
    op === "glob" ? { op, operands: [way], pattern: rest } : { op, operands: [way, literal(rest)] };
  const isHome = equals(way, literal("."));
  const fitsHome = op === "glob" ? compileGlob(pattern)("~") : pattern === "~";
  return and(
    { op: "startsWith", operands: [field(path, "folder", "string"), home] },
    or(and(isHome, literal(fitsHome)), and(not(isHome), below)),
  );
}
