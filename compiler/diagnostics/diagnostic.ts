import { positionAt } from "./position.js";
import { renderDiagnostic } from "./render.js";

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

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

export function errorAt(span: Span, message: string, hint?: string): Diagnostic {
  return { severity: "error", message, hint, span };
}

export function warningAt(span: Span, message: string, hint?: string): Diagnostic {
  return { severity: "warning", message, hint, span };
}

export class ManifestError extends Error {
  override readonly name = "ManifestError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    super(errors.map(renderDiagnostic).join("\n\n"));
    this.diagnostics = diagnostics;
  }
}

/** Counted from 1. */
export function lineOf(span: Span): number {
  return positionAt(span.file, span.start).line;
}

/** Counted from 1. */
export function columnOf(span: Span): number {
  return positionAt(span.file, span.start).column;
}
