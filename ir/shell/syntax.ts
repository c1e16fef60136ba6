import { type ParsedScript, parse } from "unbash";
import { type Analysis, MAX_NESTING } from "./analysis.js";

/** The parser reads the rest of the text again for each substitution left open, so it gets none past the limit. */
export function readSyntax(text: string, analysis: Analysis): ParsedScript {
  let open = 0;
  for (const { 0: token, index } of text.matchAll(/[$<>]\(|\)/g)) {
    open = token === ")" ? Math.max(0, open - 1) : open + 1;
    if (open > MAX_NESTING) {
      analysis.opaque = true;
      return parse(text.slice(0, index));
    }
  }
  return parse(text);
}
