import type { Diagnostic } from "./diagnostic.js";
import { renderDiagnostic } from "./render.js";

export class ManifestError extends Error {
  override readonly name = "ManifestError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    super(errors.map(renderDiagnostic).join("\n\n"));
    this.diagnostics = diagnostics;
  }
}
