import type { Folders } from "../parsed/records.js";
import type { parseTime } from "../parsed/time.js";
import { isDict, member } from "./data.js";
import type { ParsedType, ParseShape } from "./expression.js";

export type Parser = (text: string, folders: Folders | undefined, base?: string) => { readonly text: string } | null;

/** Handed in, so that generated code carries only those that its manifest uses. */
export type Parsers = Readonly<Partial<Record<ParsedType, Parser> & { time: typeof parseTime }>>;

export function parseShape(value: unknown, shape: ParseShape, folders: Folders | undefined, parsers: Parsers): unknown {
  if ("as" in shape) {
    if (typeof value !== "string") return null;
    if (shape.as === "time") return (parsers.time as typeof parseTime)(value, shape.zone);
    return (parsers[shape.as] as Parser)(value.toWellFormed(), folders, shape.base);
  }
  if ("items" in shape) {
    return Array.isArray(value) ? value.map((item) => parseShape(item, shape.items, folders, parsers)) : null;
  }
  if (!isDict(value)) return null;
  if ("values" in shape) {
    const entries = Object.entries(value).map(([key, item]) => [key, parseShape(item, shape.values, folders, parsers)]);
    return Object.fromEntries(entries);
  }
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
  if ("values" in shape) {
    return Object.entries(value).every(([key, item]) => isWhollyParsed(item, member(parsed, key), shape.values));
  }
  return shape.fields.every(({ name, shape }) => isWhollyParsed(member(value, name), member(parsed, name), shape));
}
