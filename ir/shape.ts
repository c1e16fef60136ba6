import type { Folders } from "../parsed/records.js";
import { isDict, member } from "./data.js";
import type { ParsedType, ParseShape } from "./expression.js";

export type Parser = (text: string, folders: Folders | undefined, base?: string) => { readonly text: string } | null;

/** Handed in, so that generated code carries only those that its manifest uses. */
export type Parsers = Readonly<Partial<Record<ParsedType, Parser>>>;

export function parseShape(value: unknown, shape: ParseShape, folders: Folders | undefined, parsers: Parsers): unknown {
  if ("as" in shape) {
    return typeof value === "string" ? (parsers[shape.as] as Parser)(value.toWellFormed(), folders, shape.base) : null;
  }
  if ("items" in shape) {
    return Array.isArray(value) ? value.map((item) => parseShape(item, shape.items, folders, parsers)) : null;
  }
  if (!isDict(value)) return null;
  const parsed = shape.fields.map((field) => [
    field.name,
    parseShape(member(value, field.name), field.shape, folders, parsers),
  ]);
  return { ...value, ...Object.fromEntries(parsed) };
}

/** Whether `parsed`, which `parseShape` made of `value`, has a record for all that is present in it. */
export function isWhollyParsed(value: unknown, parsed: unknown, shape: ParseShape): boolean {
  if (value == null) return true;
  if (parsed === null) return false;
  if ("as" in shape) return true;
  if ("items" in shape) {
    return (value as unknown[]).every((item, index) => isWhollyParsed(item, (parsed as unknown[])[index], shape.items));
  }
  return shape.fields.every(({ name, shape }) => isWhollyParsed(member(value, name), member(parsed, name), shape));
}
