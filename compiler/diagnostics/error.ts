import { type Diagnostic, inReadingOrder, isError, type Report } from "./diagnostic.js";
import { renderDiagnostic } from "./render.js";

export class ManifestError extends Error {
  override readonly name = "ManifestError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.filter(isError).map(renderDiagnostic).join("\n\n"));
  }
}

/** What `read` gives. Throws a `ManifestError` if it reports an error. */
export function orThrow<Value>(read: (report: Report) => Value | null): Value {
  const diagnostics: Diagnostic[] = [];
  const value = read((diagnostic) => diagnostics.push(diagnostic));
  if (value === null || diagnostics.some(isError)) throw new ManifestError(inReadingOrder(diagnostics));
  return value;
}
