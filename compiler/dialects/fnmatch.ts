import { escapeRegex } from "../../parsed/glob.js";

/** A `]` right after the opening bracket is a member, and a bracket that never closes is a plain character. */
const TOKENS = /\*+|\?|\[(!?)(?!(?<=\[)!)(.[^\]]*)\]|./gsu;
const NOTHING = "[^\\x00-\\x{10FFFF}]";

function classToRegex(members: string, negated: boolean): string {
  const codeOf = (character: string): number => character.codePointAt(0) as number;
  const spell = (character: string): string => character.replace(/[\\\][^-]/, "\\$&");
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)].map(([, from = "", to]) => {
    if (to === undefined) return spell(from);
    return codeOf(from) <= codeOf(to) ? `${spell(from)}-${spell(to)}` : "";
  });
  if (ranges.join("") === "") return negated ? "." : NOTHING;
  return `[${negated ? "^" : ""}${ranges.join("")}]`;
}

/** Python's fnmatch pattern, in which `*` also crosses `/`, as an RE2 pattern with no anchors. */
export function fnmatchToRegex(pattern: string): string {
  return pattern.replace(TOKENS, (token, negation: string, members: string | undefined) => {
    if (members !== undefined) return classToRegex(members, negation === "!");
    return token.startsWith("*") ? ".*" : token === "?" ? "." : escapeRegex(token);
  });
}
