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

/** Counted from 1. */
export function columnOf(span: Span): number {
  return positionAt(span.file, span.start).column;
}
