import { isDict } from "../../../ir/data.js";
import type { ParseShape } from "../../../ir/expression.js";
import { isWhollyParsed, type Parsers, parseShape } from "../../../ir/shape.js";
import type { Call } from "./call.js";

interface ShapeParser {
  parse(value: unknown, call: Call): unknown;
  parses(value: unknown, call: Call): boolean;
  /** For a path that a rule names. It is parsed again only when the host's folders change. */
  fixed(text: unknown): (call: Call) => unknown;
}

/** Each value is parsed once in a decision, however many guards read it. */
export function parserOf(shape: ParseShape, parsers: Parsers): ShapeParser {
  const parse = (value: unknown, call: Call): unknown => {
    call.parsed ??= new Map();
    const results = call.parsed.get(shape) ?? new Map<unknown, unknown>();
    let result = results.get(value);
    if (result === undefined) {
      result = parseShape(value, shape, isDict(call.context) ? call.context : undefined, parsers);
      call.parsed.set(shape, results.set(value, result));
    }
    return result;
  };
  const fixed: ShapeParser["fixed"] = (text) => {
    let last: { cwd: unknown; home: unknown; project: unknown; result: unknown } | undefined;
    return (call) => {
      const { cwd, home, project } = isDict(call.context) ? call.context : {};
      if (!last || last.cwd !== cwd || last.home !== home || last.project !== project)
        last = { cwd, home, project, result: parse(text, call) };
      return last.result;
    };
  };
  return { parse, fixed, parses: (value, call) => isWhollyParsed(value, parse(value, call), shape) };
}
