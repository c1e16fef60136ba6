import { CORE_SCHEMA, getScalarValue, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { getOrInsert } from "../../ir/maps.js";
import type { SourceFile, Span } from "../diagnostics/diagnostic.js";
import { type Quoting, Tree } from "../document/tree.js";

function quotingOf({ style }: ScalarEvent): Quoting {
  return style === SCALAR_STYLE.DOUBLE_QUOTED ? "double" : style === SCALAR_STYLE.SINGLE_QUOTED ? "single" : "none";
}

/** With its quotes, and without a block's leading indentation. */
export function scalarSpan(file: SourceFile, event: ScalarEvent): Span {
  const { valueStart: start, valueEnd: end } = event;
  if (event.style === SCALAR_STYLE.PLAIN) return { file, start, end };
  if (quotingOf(event) !== "none") return { file, start: start - 1, end: end + 1 };
  return { file, start: start + Math.max(file.text.slice(start, end).search(/[^ \r\n]/), 0), end };
}

/** `asText` keeps `1` or `true` a string, as a key or the tag `!!str` does. */
export function scalarTree(event: ScalarEvent, span: Span, keySpan: Span, asText: boolean): Tree {
  const text = getScalarValue(span.file.text, event);
  const value = asText || event.style !== SCALAR_STYLE.PLAIN ? text : CORE_SCHEMA.resolveImplicitScalarTag(text).value;
  return new Tree(value, span, keySpan, undefined, quotingOf(event));
}

const SPELLINGS: Readonly<Record<Quoting, RegExp>> = {
  none: /[^ \t\r\n]/g,
  single: /''|[^ \t\r\n]/g,
  double: /\\(?:x.{2}|u.{4}|U.{8}|.)|[^ \t\r\n]/gs,
};
const ESCAPED_BLANK = /^\\(?:[ \t\r\nnrt]|[xuU]0*(?:9|[aAdD]|20))$/;

/** Where each code unit of the string was written, blanks aside: only they are changed by folding and indentation. */
function spellings({ span, quoting }: Tree): Span[] {
  const quote = quoting === "none" ? 0 : 1;
  const written = span.file.text.slice(span.start + quote, span.end - quote);
  return [...written.matchAll(SPELLINGS[quoting ?? "none"])].flatMap(({ 0: spelling, index }) => {
    if (ESCAPED_BLANK.test(spelling)) return [];
    const start = span.start + quote + index;
    const unit = { file: span.file, start, end: start + spelling.length };
    return /^\\U(?!0000)/.test(spelling) ? [unit, unit] : [unit];
  });
}

const spellingsByString = new WeakMap<Span, Span[]>();

/** Where the range from `start` to `end` of a string's value was written. */
export function spanWithin(node: Tree, start: number, end: number): Span {
  const { value, span } = node;
  if (typeof value !== "string" || node.quoting === null) return span;
  const units = getOrInsert(spellingsByString, span, () => spellings(node));
  const unitsBefore = (offset: number): number => value.slice(0, offset).replace(/[ \t\r\n]+/g, "").length;
  const first = units[unitsBefore(start)];
  const last = units[unitsBefore(end) - 1];
  if (first === undefined) return last ? { file: span.file, start: last.end, end: last.end } : span;
  return { file: span.file, start: first.start, end: Math.max(last?.end ?? 0, first.start) };
}
