import { type ParsedScript, parse } from "unbash";
import { type Analysis, MAX_NESTING } from "./analysis.js";

const MAX_HERE_DOCUMENTS_IN_A_LINE = 256;

/** The parser slows down with each substitution and here-document left open, so it gets none past the limits. */
export function readSyntax(text: string, analysis: Analysis): ParsedScript {
  if (text.length <= MAX_NESTING) return parse(text);
  let [substitutions, documents] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/[$<>]\(|\)|<<|(?<!\\)\n/g)) {
    if (token === "\n") documents = 0;
    else if (token === "<<") documents++;
    else substitutions = token === ")" ? Math.max(0, substitutions - 1) : substitutions + 1;
    if (substitutions > MAX_NESTING || documents > MAX_HERE_DOCUMENTS_IN_A_LINE) {
      analysis.opaque = true;
      return parse(text.slice(0, index));
    }
  }
  return parse(text);
}
