import { isDict } from "../../ir/data.js";
import { evaluate } from "../../ir/evaluate.js";
import { freeVariables } from "../../ir/traverse.js";
import type { Test } from "./evidence.js";
import { visitDeep } from "./wording.js";

/** What the tests that stopped a call compare its values with. */
export interface Clues {
  readonly texts: readonly string[];
  readonly numbers: readonly number[];
  /** The lengths of text and of lists to try, where a test measures one. */
  readonly sizes: readonly number[];
  /** The two sides of each comparison of numbers. */
  readonly sides: readonly (readonly [number, number])[];
  readonly globs: readonly string[];
  readonly patterns: readonly string[];
}

const MAX_TEXT_LENGTH = 1000;

export function cluesIn(tests: readonly Test[]): Clues {
  const [texts, globs, patterns] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const numbers = new Set<number>();
  const sizes = new Set<number>();
  const sides: [number, number][] = [];
  const take = (value: unknown): void => {
    if (typeof value === "string" && value !== "" && value.length <= MAX_TEXT_LENGTH) texts.add(value);
    else if (typeof value === "number") numbers.add(value);
    else if (Array.isArray(value)) value.forEach(take);
    else if (isDict(value)) take(value.text);
  };
  for (const { node, scope } of tests) {
    // Its literals name nodes of the provenance graph.
    if (node.op === "reaches") continue;
    const values = node.operands.map((part) =>
      freeVariables(part).every((name) => name in (scope.variables ?? {})) ? evaluate(part, scope) : undefined,
    );
    values.forEach(take);
    const [left, right] = values;
    if (typeof left === "number" && typeof right === "number") sides.push([left, right], [right, left]);
    const measured = node.operands.findIndex((part) => part.op === "length" || part.op === "size");
    const bound = measured < 0 ? undefined : values[1 - measured];
    if (typeof bound === "number")
      for (const size of [bound, bound - 1, bound + 1]) if (size >= 1) sizes.add(Math.floor(size));
    visitDeep(node, scope.definitions, (part) => {
      if (part.op === "literal") take(part.value);
      if (part.op === "glob") globs.add(part.pattern);
      if (part.op === "matches") patterns.add(part.pattern);
    });
  }
  return {
    texts: [...texts],
    numbers: [...numbers],
    sizes: [...sizes],
    sides,
    globs: [...globs],
    patterns: [...patterns],
  };
}
