import { type Report, type Span, warningAt } from "../diagnostics/diagnostic.js";
import type { Tree } from "../document/tree.js";

/** These are part of the spelling of emoji and of scripts such as Persian and Hindi, so count only after Latin text. */
const JOINER = /\p{Join_Control}|\p{Variation_Selector}/u.source;
const BLANK = /[\p{Default_Ignorable_Code_Point}\p{Z}\u0080-\u009f\u2800]/u.source;
const INVISIBLE = new RegExp(
  `(?<![^\\p{ASCII}\\p{Script=Latin}])(?:${JOINER})(?!\\u20e3)|(?! |${JOINER})${BLANK}`,
  "u",
);
/** A character with what may combine with it: accents, or the vowel and final of a Korean syllable. */
const CLUSTER = /[^\p{M}]?[\p{M}\u1160-\u11ff]{1,30}|\P{ASCII}/gu;

function codePoints(text: string): string {
  return [...text].map((each) => `U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`).join(" ");
}

/** It reads the file's own text, so that a character written as an escape, which is meant, draws nothing. */
function checkText({ file, start, end }: Span, report: Report): void {
  const text = file.text.slice(start, end);
  const warn = ({ index, 0: found }: RegExpExecArray, message: string, hint: string): void =>
    report(warningAt({ file, start: start + index, end: start + index + found.length }, message, hint));
  const invisible = INVISIBLE.exec(text);
  if (invisible) {
    const message = `this text holds the invisible character ${codePoints(invisible[0])}, so it differs from what it looks like`;
    warn(invisible, message, "delete it, or write it as a \\u escape if it is meant");
  }
  const decomposed = [...text.matchAll(CLUSTER)].find(([cluster]) => cluster !== cluster.normalize());
  if (decomposed) {
    const [found, usual] = [decomposed[0], decomposed[0].normalize()];
    const message = `"${usual}" is decomposed here, as ${codePoints(found)}, so only in a path does it equal the usual spelling`;
    warn(decomposed, message, `type it again as ${codePoints(usual)}`);
  }
}

/** Warns of keys and values that do not equal the text which they look like, so that a rule on them never fires. */
export function checkCharacters(tree: Tree, report: Report): void {
  if (typeof tree.value === "string" && tree.quoting !== null) checkText(tree.span, report);
  for (const [key, child] of tree.children) {
    if (typeof key === "string" && child.keySpan !== child.span) checkText(child.keySpan, report);
    const isProse = (key === "description" || key === "message") && typeof child.value === "string";
    if (!isProse) checkCharacters(child, report);
  }
}
