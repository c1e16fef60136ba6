import fc from "fast-check";
import { getOrInsert } from "../ir/maps.js";

// Strings that a pattern matches, or nearly does.

const EXAMPLES = 5;
const KEPT_PATTERNS = 1000;
const known = new Map<string, readonly string[]>();

/** RE2's own syntax, and the nearest that JavaScript has. */
const RESPELLINGS: readonly [RegExp, (found: string, inner: string) => string][] = [
  [/\(\?[imsU]+\)|\\[bB]/g, () => ""],
  [/\(\?[imsU]+:/g, () => "(?:"],
  [/\\Q(.*?)\\E/g, (_, text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")],
  [/\\x\{(\w+)\}/g, (_, digits) => `\\u{${digits}}`],
  [/\\A/g, () => "^"],
  [/\\z/g, () => "$"],
  [/\[:upper:\]/g, () => "A-Z"],
  [/\[:\w+:\]/g, () => "a-z"],
  [/\\p\{Greek\}/g, () => "[α-ω]"],
];

export function regexExamples(pattern: string): readonly string[] {
  if (known.size > KEPT_PATTERNS) known.clear();
  return getOrInsert(known, pattern, () => sampleRegex(pattern));
}

function sampleRegex(pattern: string): string[] {
  const source = RESPELLINGS.reduce((text, [from, to]) => text.replace(from, to), pattern);
  try {
    const matching = fc.stringMatching(new RegExp(`^(?:${source})$`, "u"), { size: "xsmall" });
    return fc.sample(matching, { seed: 1, numRuns: EXAMPLES });
  } catch {
    // Its words are the best guess at a pattern that fast-check cannot read.
    return [source.replace(/[$()*+?[\\\]^{|}]/g, ""), ...(source.match(/\w+/g) ?? [])];
  }
}

export function globExamples(pattern: string): string[] {
  return [
    pattern.replace(/\/\*\*|\*\*\/|\*/g, ""),
    pattern.replace(/\*+/g, "x"),
    pattern.replace(/\*\*/g, "x/.y").replaceAll("*", ".z"),
    pattern.replace(/\*+/g, "x/y"),
    pattern,
  ];
}
