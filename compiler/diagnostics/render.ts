import type { Diagnostic } from "./diagnostic.js";
import { lineText, positionAt } from "./position.js";

const LINE_WIDTH = 120;
const LEAD_WIDTH = 40;
const MESSAGE_WIDTH = 1000;

/** What could move the cursor, start a new line or reorder the text in a terminal. */
const CONTROLS = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\uFEFF]/gu;
const DOUBLE_WIDTH = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uFF01-\uFF60]/gu;

function harmless(text: string): string {
  return text
    .replaceAll("\t", "    ")
    .replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function sentence(text: string): string {
  return harmless(text.length > MESSAGE_WIDTH ? `${text.slice(0, MESSAGE_WIDTH)}...` : text);
}

function columnsOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...text.replace(/\p{M}/gu, "").replace(DOUBLE_WIDTH, "  ")].length;
}

/** The line, or the part of a long one around `start`, and the carets that go under it. */
function underline(line: string, start: number, end: number): [text: string, carets: string] {
  const from = line.length > LINE_WIDTH ? Math.max(start - LEAD_WIDTH, 0) : 0;
  const to = from + LINE_WIDTH;
  const before = (from > 0 ? "..." : "") + harmless(line.slice(from, start));
  const marked = harmless(line.slice(start, Math.min(end, to)));
  const after = harmless(line.slice(end, to)) + (to < line.length ? "..." : "");
  return [before + marked + after, " ".repeat(columnsOf(before)) + "^".repeat(Math.max(columnsOf(marked), 1))];
}

/** Several lines, with no line break at the end. Of a span over several lines, the first is shown. */
export function renderDiagnostic({ severity, message, hint, span }: Diagnostic): string {
  const { line, column } = positionAt(span.file, span.start);
  const start = column - 1;
  const [text, carets] = underline(lineText(span.file, line), start, start + Math.max(span.end - span.start, 0));
  const margin = " ".repeat(String(line).length + 1);
  return [
    `${harmless(span.file.name)}:${line}:${column}: ${severity}: ${sentence(message)}`,
    `${margin} |`,
    ` ${line} | ${text}`.trimEnd(),
    `${margin} | ${carets}`,
    ...(hint === undefined ? [] : [`${margin} = hint: ${sentence(hint)}`]),
  ].join("\n");
}
