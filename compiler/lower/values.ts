import type { Declaration } from "../../ir/action.js";
import { field } from "../../ir/construct.js";
import type { Expression, ParseShape, Type } from "../../ir/expression.js";
import { declaredType, isParsedType, isText, storedType, type ValueType } from "../condition/types.js";

/** A value as the IR reads it, with its type in the language of conditions. */
export interface TypedExpression {
  readonly expression: Expression;
  readonly type: ValueType;
}

/** A parsed value stands for its normal form. */
export function scalarOf({ expression, type }: TypedExpression, mayBeAbsent = false): Expression {
  return isText(type) && type.kind !== "string" ? field(expression, "text", "string", mayBeAbsent) : expression;
}

/** Where a declared value has strings to parse, if it has any. */
export function shapeOf({ type, base, zone, items, values, fields = [] }: Declaration): ParseShape | undefined {
  if (isParsedType(type)) return base === undefined ? { as: type } : { as: type, base };
  if (type === "time") return zone === undefined ? { as: type } : { as: type, zone };
  const ofValues = values && shapeOf(values);
  if (ofValues) return { values: ofValues };
  const ofItems = items && shapeOf(items);
  if (ofItems) return { items: ofItems };
  const ofFields = fields.flatMap((inner) => {
    const shape = shapeOf(inner);
    return shape ? { name: inner.name, shape } : [];
  });
  return ofFields.length > 0 ? { fields: ofFields } : undefined;
}

/** The value that rules see, given how to read it as it was sent. */
export function declaredValue(declaration: Declaration, read: (type: Type) => Expression): TypedExpression {
  const type = declaredType(declaration);
  const shape = shapeOf(declaration);
  const stored = storedType(type);
  return { type, expression: shape ? { op: "parse", operands: [read("data")], shape, type: stored } : read(stored) };
}
