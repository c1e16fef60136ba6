import type { Declaration } from "../../ir/action.js";
import { FALSE, field } from "../../ir/construct.js";
import type { Expression, ParsedType, ParseShape, Scalar, Type } from "../../ir/expression.js";
import type { Clause } from "../lower/clauses.js";
import { enumVocabulary, PARSED_VOCABULARIES, type Vocabulary } from "./vocabulary.js";

export type RecordName = ParsedType | "command" | "feeder";

/** `unknown` fits everywhere: it stands for what was already reported, and for code that this action never reaches. */
export type ValueType = { readonly declaration?: Declaration; readonly vocabulary?: Vocabulary } & (
  | { readonly kind: "bool" | "number" | "string" | "any" | "unknown" }
  | { readonly kind: "list"; readonly item: ValueType }
  | { readonly kind: "dict"; readonly fields: readonly Declaration[] }
  | { readonly kind: RecordName }
);

/** A checked piece of a condition. */
export interface Value {
  readonly expression: Expression;
  readonly type: ValueType;
  readonly clause?: Clause;
  /** What `has` calls it, such as `args.memo`. */
  readonly place?: string;
  /** The places that are sure to be present when it is true, and when it is false. */
  readonly presentIfTrue?: readonly string[];
  readonly presentIfFalse?: readonly string[];
  /** For a sum of lists whose items differ in form, such as addresses and fixed strings: those lists. */
  readonly parts?: readonly Value[];
  /** For a list whose items no variable can hold: numbers that may lie past ±2^53, or strings yet to be normalised. */
  readonly items?: readonly Value[];
  /** For the variable of a long fixed list: it is told of each normal form in which its items are wanted. */
  readonly wantedAs?: (form: (text: string) => unknown) => void;
  /** How many numbers were multiplied to make it. */
  readonly factors?: number;
}

export const BOOL: ValueType = { kind: "bool" };
export const NUMBER: ValueType = { kind: "number" };
export const STRING: ValueType = { kind: "string" };
export const UNKNOWN: Value = { expression: FALSE, type: { kind: "unknown" } };

export const listOf = (item: ValueType): ValueType => ({ kind: "list", item });
export const boolean = (expression: Expression): Value => ({ expression, type: BOOL });
export const number = (expression: Expression): Value => ({ expression, type: NUMBER });

export function isParsedType(name: string): name is ParsedType {
  return name === "url" || name === "email" || name === "path" || name === "shell";
}

/** Whether the value can stand for a string: its normal form, for a parsed type or a command. */
export function isText({ kind }: ValueType): boolean {
  return kind === "string" || kind === "command" || kind === "feeder" || isParsedType(kind);
}

export function isScalar(type: ValueType): boolean {
  return type.kind === "bool" || type.kind === "number" || isText(type);
}

export function scalarOf({ expression, type }: Value): Expression {
  return isText(type) && type.kind !== "string" ? field(expression, "text", "string") : expression;
}

export function scalarTypeOf(type: ValueType): Type {
  return isText(type) ? "string" : storedType(type);
}

export function storedType(type: ValueType): Type {
  if (type.kind === "list") return { list: storedType(type.item) };
  return type.kind === "bool" || type.kind === "number" || type.kind === "string" ? type.kind : "data";
}

export function literalIn({ expression }: Value): Scalar | readonly Scalar[] | undefined {
  return expression.op === "literal" ? expression.value : undefined;
}

/** Whether it is a sum of lists that has no expression of its own, only its `parts`. */
export function isMixed({ parts, expression }: Value): boolean {
  return parts !== undefined && expression.op !== "concat";
}

export function declaredType(declaration: Declaration): ValueType {
  const { type, items, fields = [] } = declaration;
  if (isParsedType(type)) return { kind: type, declaration, vocabulary: PARSED_VOCABULARIES[type] };
  switch (type) {
    case "str":
      return { kind: "string", declaration, vocabulary: enumVocabulary(declaration) };
    case "int":
    case "float":
      return { kind: "number", declaration };
    case "list":
      return { kind: "list", declaration, item: items ? declaredType(items) : { kind: "any" } };
    case "dict":
      return { kind: "dict", declaration, fields };
    default:
      return { kind: type, declaration };
  }
}

/** Where a declared value has strings to parse, if it has any. */
export function shapeOf({ type, base, items, fields = [] }: Declaration): ParseShape | undefined {
  if (isParsedType(type)) return base === undefined ? { as: type } : { as: type, base };
  const ofItems = items && shapeOf(items);
  if (ofItems) return { items: ofItems };
  const ofFields = fields.flatMap((inner) => {
    const shape = shapeOf(inner);
    return shape ? { name: inner.name, shape } : [];
  });
  return ofFields.length > 0 ? { fields: ofFields } : undefined;
}

/** The value that rules see, given how to read it as it was sent. */
export function declaredValue(declaration: Declaration, read: (type: Type) => Expression): Value {
  const type = declaredType(declaration);
  const shape = shapeOf(declaration);
  const stored = storedType(type);
  return { type, expression: shape ? { op: "parse", operands: [read("data")], shape, type: stored } : read(stored) };
}

export function describeType(type: ValueType): string {
  switch (type.kind) {
    case "list":
      return isScalar(type.item) ? `a list of ${describeType(type.item).replace(/^an? /, "")}s` : "a list";
    case "bool":
      return "a boolean";
    case "email":
      return "an email";
    case "shell":
      return "a shell line";
    case "feeder":
      return "a command";
    case "any":
      return "a value of no declared type";
    default:
      return `a ${type.kind}`;
  }
}
