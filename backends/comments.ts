import { isLiteral } from "../ir/construct.js";
import type { Guard } from "../ir/policy.js";
import { printExpression, spellOut } from "../ir/print.js";

const LONGEST_LINE = 1000;

/**
 * A manifest's text, fit for a line comment in any of the four languages: nothing in it can end the line, or change
 * how an editor shows the code around it.
 */
export function commentText(text: string): string {
  const line = text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)} ...` : text;
  return line
    .replace(/\s*\n\s*/g, " ")
    .replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, spellOut)
    .trimEnd();
}

/** `mark` starts a line comment. */
export function comments(mark: string, lines: readonly string[]): string {
  return lines.map((line) => `${mark} ${commentText(line)}\n`).join("");
}

/** The guard's condition as its author wrote it. The first word keeps it from passing for a tool's directive. */
export function conditionLines({ when, written }: Guard): string[] {
  if (isLiteral(when, true)) return [];
  const text = written?.text ?? printExpression(when);
  return [text.startsWith("unless ") ? text : `when ${text}`];
}
