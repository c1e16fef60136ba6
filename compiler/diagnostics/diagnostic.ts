import { groupBy } from "../../ir/maps.js";
import { positionAt, type SourceFile } from "./position.js";

export type { SourceFile };

/** `start` and `end` are offsets into `file.text`. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly hint?: string | undefined;
  readonly span: Span;
}

export type Report = (diagnostic: Diagnostic) => void;

export const ignore: Report = () => {};

export function isError({ severity }: Diagnostic): boolean {
  return severity === "error";
}

export function errorAt(span: Span, message: string, hint?: string): Diagnostic {
  return { severity: "error", message, hint, span };
}

export function warningAt(span: Span, message: string, hint?: string): Diagnostic {
  return { severity: "warning", message, hint, span };
}

/** Counted from 1. */
export function lineOf(span: Span): number {
  return positionAt(span.file, span.start).line;
}

/** In the order of their places, and each once: a slip in an anchor is met again for each alias. */
export function inReadingOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = groupBy(diagnostics, ({ span, message }) => `${span.file.name}:${span.start}:${message}`);
  const firsts = [...distinct.values()].map(([first]) => first);
  const byFile = groupBy(firsts, ({ span }) => span.file.name);
  return [...byFile.values()].flatMap((ofFile) => ofFile.sort((a, b) => a.span.start - b.span.start));
}
