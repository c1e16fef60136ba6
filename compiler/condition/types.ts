import type { Declaration } from "../../ir/action.js";
import type { ParsedType, Type } from "../../ir/expression.js";
import { enumVocabulary, PARSED_VOCABULARIES, type Vocabulary } from "../check/vocabulary.js";

export type RecordName = ParsedType | "command" | "feeder";

/** `unknown` fits everywhere: it stands for what was already reported, and for code that this action never reaches. */
export type ValueType = { readonly declaration?: Declaration; readonly vocabulary?: Vocabulary } & (
  | { readonly kind: "bool" | "number" | "string" | "table" | "any" | "unknown" }
  | { readonly kind: "list"; readonly item: ValueType }
  | { readonly kind: "map"; readonly item: ValueType }
  | { readonly kind: "dict"; readonly fields: readonly Declaration[] }
  | { readonly kind: RecordName }
);

export const BOOL: ValueType = { kind: "bool" };
export const NUMBER: ValueType = { kind: "number" };
export const STRING: ValueType = { kind: "string" };
export const UNKNOWN: ValueType = { kind: "unknown" };

export const listOf = (item: ValueType): ValueType => ({ kind: "list", item });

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

export function scalarTypeOf(type: ValueType): Type {
  return isText(type) ? "string" : storedType(type);
}

export function storedType(type: ValueType): Type {
  if (type.kind === "list") return { list: storedType(type.item) };
  return type.kind === "bool" || type.kind === "number" || type.kind === "string" ? type.kind : "data";
}

export function areComparable(left: ValueType, right: ValueType): boolean {
  return isScalar(left) && isScalar(right) && scalarTypeOf(left) === scalarTypeOf(right);
}

/** Whether one variable can stand for items of both types, and be vouched for in the same way. */
export function isAlike(first: ValueType, second: ValueType): boolean {
  const keys = ["kind", "source", "base"] as const;
  return first.kind === second.kind && keys.every((key) => first.declaration?.[key] === second.declaration?.[key]);
}

/** The type of a list's items, or that of anything else. */
export function itemOrSelf(type: ValueType): ValueType {
  return type.kind === "list" ? type.item : type;
}

export function declaredType(declaration: Declaration): ValueType {
  const { type, items, values, fields = [] } = declaration;
  if (isParsedType(type)) return { kind: type, declaration, vocabulary: PARSED_VOCABULARIES[type] };
  switch (type) {
    case "str":
      return { kind: "string", declaration, vocabulary: enumVocabulary(declaration) };
    case "int":
    case "float":
    case "time":
      return { kind: "number", declaration };
    case "list":
      return { kind: "list", declaration, item: items ? declaredType(items) : { kind: "any" } };
    case "map":
      return { kind: "map", declaration, item: values ? declaredType(values) : { kind: "any" } };
    case "dict":
      return { kind: "dict", declaration, fields };
    default:
      return { kind: type, declaration };
  }
}

const DESCRIPTIONS: Partial<Record<ValueType["kind"], string>> = {
  bool: "a boolean",
  email: "an email",
  shell: "a shell line",
  feeder: "a command",
  any: "a value of no declared type",
};

export function describeType(type: ValueType): string {
  if (type.kind === "list" && isScalar(type.item)) return `a list of ${describeType(type.item).replace(/^an? /, "")}s`;
  return type.declaration?.type === "time" ? "a time" : (DESCRIPTIONS[type.kind] ?? `a ${type.kind}`);
}
