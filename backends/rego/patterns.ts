import { RE2JS } from "re2js";
import { attempt } from "../../ir/attempt.js";
import { and, equals, literal, or, TRUE } from "../../ir/construct.js";
import type { Expression, ExpressionOf } from "../../ir/expression.js";
import { escapeRegex, globToRegex } from "../../parsed/glob.js";

// Under opa-wasm's `evaluate`, a regex is compiled anew in every decision, so the plainest patterns do without one.

/** In RE2's instructions. Wasm takes some microseconds to compile each, and refuses a very large regex. */
const LARGEST_REGEX = 256;

/** Whether OPA matches the pattern quickly, and as JavaScript does whatever version of Unicode it knows. */
export function suitsWasm({ op, pattern }: ExpressionOf<"matches" | "glob">): boolean {
  if (op === "glob") return !pattern.includes("*") || pattern.length <= LARGEST_REGEX;
  const tokens = pattern.match(/\\.|./gsu) ?? [];
  if (tokens.some((token) => token === "\\p" || token === "\\P")) return false;
  const beyondAscii = tokens.filter((token) => /^\\[x1-7]|\P{ASCII}/u.test(token)).length;
  if (beyondAscii > 0 && /\(\?[msU]*i/.test(pattern)) return false;
  const regex = attempt(() => RE2JS.compile(pattern));
  // A class is one instruction here, but in Wasm it has some for each range of bytes.
  return regex !== undefined && regex.programSize() * (pattern.includes("[") ? 1 + beyondAscii : 1) <= LARGEST_REGEX;
}

function textTest(op: "startsWith" | "endsWith" | "contains", text: Expression, part: string): Expression {
  return { op, operands: [text, literal(part)] };
}

/** OPA's `glob.match` is not ours, and differs between Wasm and `opa eval`. */
export function globAsCondition({ operands: [text], pattern }: ExpressionOf<"glob">): Expression {
  if (!pattern.includes("*")) return equals(text, literal(pattern));
  const folder = /^([^*]*)\/\*\*$/.exec(pattern)?.[1];
  if (folder !== undefined) return or(equals(text, literal(folder)), textTest("startsWith", text, `${folder}/`));
  const file = /^\*\*\/([^*]*)$/.exec(pattern)?.[1];
  if (file !== undefined) return or(equals(text, literal(file)), textTest("endsWith", text, `/${file}`));
  // Most texts lack some literal run of the glob, and are spared the regex. A slash beside `**` is optional.
  const runs = pattern.split(/\/?\*+\/?/).filter((run) => run !== "" && run.isWellFormed());
  const necessary = [...new Set(runs)].map((run) => textTest("contains", text, run));
  return and(...necessary, { op: "matches", operands: [text], pattern: globToRegex(pattern) });
}

/** Whether `name` fits a tool's glob, whose stars stand for any run of characters. */
export function toolGlobAsCondition(name: Expression, glob: string): Expression {
  const parts = glob.split(/\*+/);
  const [prefix = "", suffix = ""] = parts;
  if (parts.length === 2 && suffix === "") return prefix === "" ? TRUE : textTest("startsWith", name, prefix);
  if (parts.length === 2 && prefix === "") return textTest("endsWith", name, suffix);
  return { op: "matches", operands: [name], pattern: `(?s)^${parts.map(escapeRegex).join(".*")}$` };
}

/**
 * The pattern as both Go's engine and the older RE2 in Wasm read it. That one ends a pattern at a NUL, knows only
 * `(?P<name>`, and looks for `\B` between the bytes of a character unless whole characters lead up to it.
 */
export function portablePattern(pattern: string): string {
  let inside = false;
  const tokens = /\\Q(.*?)(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>/gs;
  const portable = pattern
    .replace(tokens, (token, quoted?: string) => {
      inside ||= token === "\\B";
      if (quoted !== undefined) return escapeRegex(quoted);
      return token.startsWith("(") ? "(?:" : token;
    })
    .replace(/\\[^\0]|\\?\0/g, (token) => (token.endsWith("\0") ? "\\x00" : token));
  return inside ? `^(?s:.*)(?:${portable})` : portable;
}
