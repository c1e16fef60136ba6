import { field, literal } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { lowerAscii } from "../../ir/text.js";
import { regexProblem } from "../check/regex.js";
import { writtenPath } from "./attributes.js";
import { constant } from "./literals.js";
import { expect, expectConstantText, fail, type Scope, warn } from "./scope.js";
import type { Syntax } from "./syntax.js";
import { boolean, isText, literalIn, scalarOf, UNKNOWN, type Value } from "./values.js";
import type { Vocabulary } from "./vocabulary.js";

const LOWER_CASE: Vocabulary = {
  word: (text) =>
    text === lowerAscii(text)
      ? text
      : { severity: "warning", message: `${quote(text)} has capitals, so nothing in lower case equals it` },
};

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
  const wanted = normalise && typeof written === "string" ? literal(normalise(written)) : scalarOf(part);
  return boolean({ op, operands: [scalarOf(text), wanted] });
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
  if (isPath && !/^(?:\/|\*\*(?:\/|$)|\*\/)/.test(written)) {
    const hint = written.startsWith("~")
      ? 'use .within("~/…")'
      : 'start the glob with "/" or "**/", or match .relative';
    warn(scope, argument, "a path is absolute, so this glob never matches", hint);
  } else if (/\{[^{}]*,[^{}]*\}|\[[^\]]+\]/.test(written) || (isPath && written.includes("?"))) {
    warn(
      scope,
      argument,
      "only * and ** are special in a glob: the rest stands for itself",
      "use .matches(…) for more",
    );
  }
  const pattern = text.type.vocabulary?.part?.(written) ?? written;
  return boolean({ op: "glob", operands: [scalarOf(text)], pattern });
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
  const folderOf = ({ expression }: Value): Expression => field(expression, "folder", "string");
  const prefix =
    typeof written === "string" ? writtenPath(written, "folder", path.type, argument, scope) : folderOf(folder);
  return boolean({ op: "startsWith", operands: [folderOf(path), prefix] });
}
