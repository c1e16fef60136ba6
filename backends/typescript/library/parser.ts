import type { ParseShape } from "../../../ir/expression.js";
import type { Folders } from "../../../ir/parsed/records.js";
import { isWhollyParsed, type Parsers, parseShape } from "../../../ir/parsed/shape.js";

/** What one decision has parsed so far, by shape and value. */
type Parsed = Map<ParseShape, Map<unknown, unknown>>;
type Reader<Result> = (value: unknown, context: Folders | null | undefined, parsed: Parsed) => Result;

export function parserOf(shape: ParseShape, parsers: Parsers): { parse: Reader<unknown>; parses: Reader<boolean> } {
  const parse: Reader<unknown> = (value, context, parsed) => {
    let results = parsed.get(shape);
    if (!results) {
      results = new Map();
      parsed.set(shape, results);
    }
    let result = results.get(value);
    if (result === undefined) {
      result = parseShape(value, shape, context ?? undefined, parsers);
      results.set(value, result);
    }
    return result;
  };
  return { parse, parses: (value, context, parsed) => isWhollyParsed(value, parse(value, context, parsed), shape) };
}
