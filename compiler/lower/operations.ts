import {
  and,
  at,
  equals,
  exists,
  field,
  has,
  is,
  isIn,
  literal,
  literalList,
  map,
  not,
  or,
  variable,
} from "../../ir/construct.js";
import type { Expression, ParseShape, Type } from "../../ir/expression.js";
import { compileGlob } from "../../parsed/glob.js";
import type { PlainOperator, TermNodeOf, TypedTerm } from "../condition/term.js";
import { itemOrSelf, storedType, type ValueType } from "../condition/types.js";
import { freshVariable, type Lowering } from "./lowering.js";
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
    case "at":
      return elementAt(first, second, storedType(type));
    case "hasKey":
      return has(elementAt(first, second, "data"));
    case "isWhole":
      return is(first, "int");
    case "list":
      return { op, operands, type: storedType(type) };
    case "strings": {
      const sent = first.op === "parse" ? first.operands[0] : first;
      return { op, operands: [asData(sent)] };
    }
    default:
      return { op: op satisfies PlainOperator, operands: operands as readonly Expression[] } as Expression;
  }
}

function asData(read: Expression): Expression {
  if (read.op === "at") return { ...read, type: "data" };
  return read.op === "field" ? { ...read, type: "data", optional: true } : read;
}

/** A fixed key is a field, which every engine can read. */
function elementAt(container: Expression, key: Expression, type: Type): Expression {
  return key.op === "literal" && typeof key.value === "string"
    ? field(container, key.value, type, true)
    : at(container, key, type);
}

/** A branch of a choice, laid out as the choice's own type has it. */
export function converted(
  expression: Expression,
  { type: from, presence }: TypedTerm,
  to: ValueType,
  lowering: Lowering,
): Expression {
  if (to.kind === "string") return scalarOf({ expression, type: from }, presence !== undefined);
  if (from.kind !== "list" || to.kind !== "list") return expression;
  if (from.item.kind === "unknown") return literalList([], storedType(to.item));
  if (to.item.kind !== "string" || from.item.kind === "string") return expression;
  const name = freshVariable(lowering, "item");
  return map(expression, name, scalarOf({ expression: variable(name, "data"), type: from.item }));
}

function membership(item: Expression, list: Expression, type: ValueType, lowering: Lowering): Expression {
  if (storedType(type) === "data" && list.op !== "literal") {
    const name = freshVariable(lowering, "item");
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
