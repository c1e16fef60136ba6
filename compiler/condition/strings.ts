import { quote } from "../../ir/print.js";
import { lowerAscii } from "../../ir/text.js";
import { composed } from "../../parsed/path.js";
import { regexProblem } from "../check/regex.js";
import type { Vocabulary } from "../check/vocabulary.js";
import { attributeOf, writtenPath } from "./attributes.js";
import { type CheckScope, expect, expectConstantText, fail, warn } from "./scope.js";
import type { Operands, Range, Syntax } from "./syntax.js";
import { boolean, constant, constantIn, INVALID, operation, type SubstringTest, type TypedTerm } from "./term.js";
import { isText, STRING } from "./types.js";

const LOWER_CASE: Vocabulary = {
  word: (text) =>
    text === lowerAscii(text)
      ? text
      : { severity: "warning", message: `${quote(text)} has capitals, so nothing in lower case equals it` },
};
const LOWER_CASE_PATHS: Vocabulary = { word: (text) => LOWER_CASE.word(composed(text)), part: composed };

const isOfPath = ({ type }: TypedTerm): boolean => type.vocabulary?.part === composed;

const folderOf = (path: TypedTerm): TypedTerm => attributeOf(path, "folder", STRING);

function expectText(node: Syntax, scope: CheckScope): TypedTerm | undefined {
  return expect(node, scope, "a string", ({ type }) => isText(type));
}

export function checkSubstring(op: SubstringTest, [target, argument]: Operands, scope: CheckScope): TypedTerm {
  const [text, part] = [expectText(target, scope), expectText(argument, scope)];
  if (!text || !part) return INVALID;
  const written = constantIn(part);
  const normalise = text.type.vocabulary?.part;
  if (normalise) part.wantedAs?.(normalise);
  const isPathPrefix = op === "startsWith" && text.type.kind === "path";
  if (isPathPrefix) part.wantedAs?.((prefix) => prefix.startsWith("/") && prefix);
  if (typeof written !== "string") return operation(op, [text, part]);

  if (isPathPrefix && startsAtHome(written)) return belowHome(op, text, written, argument, scope);
  if (isPathPrefix && /^[^/]/.test(written))
    warn(scope, argument, "a path is absolute, so it never starts with this", "use .within(…), or test .relative");
  warnOfCapitals(text, written, argument, scope);
  return operation(op, [text, constant(normalise?.(written) ?? written)]);
}

function warnOfCapitals({ type }: TypedTerm, written: string, range: Range, scope: CheckScope): void {
  if ([LOWER_CASE, LOWER_CASE_PATHS].includes(type.vocabulary as Vocabulary) && written !== lowerAscii(written))
    warn(scope, range, `${quote(written)} has capitals, so it is never found in lower case`);
}

const startsAtHome = (pattern: string): boolean => /^~(?:\/|$)/.test(pattern);

function belowHome(
  op: "startsWith" | "glob",
  path: TypedTerm,
  pattern: string,
  range: Range,
  scope: CheckScope,
): TypedTerm {
  const home = writtenPath("~", "folder", path.type, range, scope);
  return boolean({ kind: "belowHome", op, operands: [path, home], pattern: composed(pattern) });
}

export function checkMatches([target, argument]: Operands, scope: CheckScope): TypedTerm {
  const [text, pattern] = [expectText(target, scope), expectConstantText(argument, scope, "the pattern")];
  const problem = pattern === undefined ? undefined : regexProblem(pattern);
  if (problem) return fail(scope, argument, problem.message, problem.hint);
  return text && pattern !== undefined
    ? boolean({
        kind: "pattern",
        op: "matches",
        operands: [text],
        pattern: isOfPath(text) ? composed(pattern) : pattern,
      })
    : INVALID;
}

export function checkGlob([target, argument]: Operands, scope: CheckScope): TypedTerm {
  const [text, written] = [expectText(target, scope), expectConstantText(argument, scope, "the glob")];
  if (!text || written === undefined) return INVALID;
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
  if (isFromHome) return belowHome("glob", text, written, argument, scope);
  const pattern = text.type.vocabulary?.part?.(written) ?? written;
  return boolean({ kind: "pattern", op: "glob", operands: [text], pattern });
}

export function checkLowerAscii([target]: Operands, scope: CheckScope): TypedTerm {
  const text = expectText(target, scope);
  if (!text) return INVALID;
  const written = constantIn(text);
  if (typeof written === "string") return constant(lowerAscii(written));
  return operation("lowerAscii", [text], {
    kind: "string",
    vocabulary: isOfPath(text) ? LOWER_CASE_PATHS : LOWER_CASE,
  });
}

export function checkWithin([target, argument]: Operands, scope: CheckScope): TypedTerm {
  const path = expect(target, scope, "a path", ({ type }) => type.kind === "path");
  const folder = expect(
    argument,
    scope,
    "a path or a fixed string",
    (value) => value.type.kind === "path" || typeof constantIn(value) === "string",
  );
  if (!path || !folder) return INVALID;
  const written = constantIn(folder);
  const prefix =
    typeof written === "string" ? writtenPath(written, "folder", path.type, argument, scope) : folderOf(folder);
  return operation("startsWith", [folderOf(path), prefix]);
}
