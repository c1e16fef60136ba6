import { once } from "node:events";
import type { Diagnostic } from "../compiler/diagnostics/diagnostic.js";
import { renderDiagnostic } from "../compiler/diagnostics/render.js";
import { printable } from "../toolchain/table.js";

export function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) console.error(`${renderDiagnostic(diagnostic)}\n`);
}

export function printResult<Result>(
  result: Result,
  toLines: (result: Result) => string[],
  { json }: { readonly json?: boolean },
): void {
  console.log(json ? JSON.stringify(result) : toLines(result).map(printable).join("\n"));
}

/** For long output: it waits for a slow reader. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}
