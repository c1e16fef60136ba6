import { fnmatchToRegex } from "../../compiler/dialects/fnmatch.js";
import { compileRegex } from "../../ir/regex.js";
import { compileGlob } from "../../parsed/glob.js";
import { composed } from "../../parsed/path.js";

export function isShellGlob(path: string): boolean {
  return /[*?[]/.test(path);
}

function fitsExactly(name: string, segment: string): boolean {
  if (name.startsWith(".") && !segment.startsWith(".")) return false;
  return !/[?[]/.test(segment) || compileRegex(`(?s)^${fnmatchToRegex(segment.replaceAll("[^", "[!"))}$`)(name);
}

/** Matches as bash does. A pattern with `**` comes from `find`, which also sees names that start with a dot. */
export function shellGlobMatcher(pattern: string): (path: string) => boolean {
  const segments = composed(pattern).split("/");
  // Most paths fail on stars alone, which need no regex engine.
  const starred = segments.map((segment) =>
    segment === "**" ? segment : segment.replace(/(?:[*?]|\[[^[\]]+\])+/g, "*"),
  );
  const roughly = compileGlob(starred.join("/"));
  return (path) =>
    roughly(composed(path)) &&
    (segments.includes("**") ||
      composed(path)
        .split("/")
        .every((name, index) => fitsExactly(name, segments[index] as string)));
}
