import { and, equals, field, literal, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { lowerAscii } from "../../ir/text.js";
import { compileGlob } from "../../parsed/glob.js";
import { regexProblem } from "../check/regex.js";
import { writtenPath } from "./attributes.js";
import { constant } from "./literals.js";
import { expect, expectConstantText, fail, type Scope, warn } from "./scope.js";
import type { Range, Syntax } from "./syntax.js";
import { boolean, isText, literalIn, scalarOf, UNKNOWN, type Value } from "./values.js";
import type { Vocabulary } from "./vocabulary.js";

const LOWER_CASE: Vocabulary = {
  word: (text) =>
    text === lowerAscii(text)
      ? text
      : { severity: "warning", message: `${quote(text)} has capitals, so nothing in lower case equals it` },
};

const folderOf = ({ expression }: Value): Expression => field(expression, "folder", "string");

function expectText(node: Syntax, scope: Scope): Value | undefined {
  return expect(node, scope, "a string", ({ type }) => isText(type));
}

export function checkSubstring(
  op: "startsWith" | "endsWith" | "contains",
  target: Syntax,
  argument: Syntax,
  scope: Scope,
): Value {
  const [text, part] = [expectText(target, scope), expectText(argument, scope)];
  if (!text || !part) return UNKNOWN;
  const written = literalIn(part);
  const normalise = text.type.vocabulary?.part;
  if (normalise) part.wantedAs?.(normalise);
  const isPathPrefix = op === "startsWith" && text.type.kind === "path";
  if (isPathPrefix) part.wantedAs?.((prefix) => prefix.startsWith("/") && prefix);
  if (typeof written !== "string") return boolean({ op, operands: [scalarOf(text), scalarOf(part)] });

  const test = (subject: Expression, wanted: string): Expression => ({ op, operands: [subject, literal(wanted)] });
  if (isPathPrefix && startsAtHome(written)) return boolean(belowHome(text, written, argument, scope, test));
  if (isPathPrefix && /^[^/]/.test(written))
    warn(scope, argument, "a path is absolute, so it never starts with this", "use .within(…), or test .relative");
  warnOfCapitals(text, written, argument, scope);
  return boolean(test(scalarOf(text), normalise?.(written) ?? written));
}

function warnOfCapitals({ type }: Value, written: string, range: Range, scope: Scope): void {
  if (type.vocabulary === LOWER_CASE && written !== lowerAscii(written))
    warn(scope, range, `${quote(written)} has capitals, so it is never found in lower case`);
}

const startsAtHome = (pattern: string): boolean => /^~(?:\/|$)/.test(pattern);

/** Tests a path against a pattern that starts with `~`: the rest of it, on the way from the home folder. */
function belowHome(
  path: Value,
  pattern: string,
  range: Range,
  scope: Scope,
  test: (way: Expression, rest: string) => Expression,
): Expression {
  const home = writtenPath("~", "folder", path.type, range, scope);
  const shape = { as: "path", base: "~" } as const;
  const way = field({ op: "parse", operands: [scalarOf(path)], shape, type: "data" }, "relative", "string");
  const isHome = equals(way, literal("."));
  const below = test(way, pattern.slice(2));
  const fitsHome = below.op === "glob" ? compileGlob(pattern)("~") : pattern === "~";
  return and(
    { op: "startsWith", operands: [folderOf(path), home] },
    or(and(isHome, literal(fitsHome)), and(not(isHome), below)),
  );
}

export function checkMatches(target: Syntax, argument: Syntax, scope: Scope): Value {
  const [text, pattern] = [expectText(target, scope), expectConstantText(argument, scope, "the pattern")];
  const problem = pattern === undefined ? undefined : regexProblem(pattern);
  if (problem) return fail(scope, argument, problem.message, problem.hint);
  return text && pattern !== undefined ? boolean({ op: "matches", operands: [scalarOf(text)], pattern }) : UNKNOWN;
}

export function checkGlob(target: Syntax, argument: Syntax, scope: Scope): Value {
  const [text, written] = [expectText(target, scope), expectConstantText(argument, scope, "the glob")];
  if (!text || written === undefined) return UNKNOWN;
  const isPath = text.type.kind === "path";
  const isFromHome = isPath && startsAtHome(written);
  warnOfCapitals(text, written, argument, scope);
  if (isPath && !isFromHome && !/^(?:\/|\*\*(?:\/|$)|\*\/)/.test(written)) {
    const hint = 'start the glob with "/", "~/" or "**/", or match .relative';
    warn(scope, argument, "a path is absolute, so this glob never matches", hint);
  } else if (/\{[^{}]*,[^{}]*\}|\[[^\]]+\]/.test(written) || (isPath && written.includes("?"))) {
    warn(
      scope,
      argument,
      "only * and ** are special in a glob: the rest stands for itself",
      "use .matches(…) for more",
    );
  }
  const test = (subject: Expression, pattern: string): Expression => ({ op: "glob", operands: [subject], pattern });
  if (isFromHome) return boolean(belowHome(text, written, argument, scope, test));
  return boolean(test(scalarOf(text), text.type.vocabulary?.part?.(written) ?? written));
}

export function checkLowerAscii(target: Syntax, scope: Scope): Value {
  const text = expectText(target, scope);
  if (!text) return UNKNOWN;
  const written = literalIn(text);
  if (typeof written === "string") return constant(lowerAscii(written));
  return {
    expression: { op: "lowerAscii", operands: [scalarOf(text)] },
    type: { kind: "string", vocabulary: LOWER_CASE },
  };
}

export function checkWithin(target: Syntax, argument: Syntax, scope: Scope): Value {
  const path = expect(target, scope, "a path", ({ type }) => type.kind === "path");
  const folder = expect(
    argument,
    scope,
    "a path or a fixed string",
    (value) => value.type.kind === "path" || typeof literalIn(value) === "string",
  );
  if (!path || !folder) return UNKNOWN;
  const written = literalIn(folder);
  const prefix =
    typeof written === "string" ? writtenPath(written, "folder", path.type, argument, scope) : folderOf(folder);
  return boolean({ op: "startsWith", operands: [folderOf(path), prefix] });
}
