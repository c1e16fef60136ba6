import { readFileSync } from "node:fs";
import type { Diagnostic } from "../compiler/diagnostics/diagnostic.js";
import { checkManifest } from "../compiler/index.js";
import { isSelfProtection } from "../compiler/read/includes.js";
import { explaining } from "../ir/attempt.js";
import type { Policy } from "../ir/policy.js";
import { decodeUtf8 } from "../ir/utf8.js";
import { CompiledManifest } from "../toolchain/manifest.js";
import { counted } from "../toolchain/wording.js";
import { FindingError } from "./failure.js";
import { printDiagnostics } from "./print.js";

export function readText(file: string): string {
  const bytes = explaining(`cannot read ${file}`, () => readFileSync(file));
  return decodeUtf8(bytes, file);
}

/** Prints the errors of an invalid manifest and fails. */
export function checkText(
  text: string,
  file: string,
  selfProtection = false,
): { policy: Policy; warnings: readonly Diagnostic[] } {
  const { policy, diagnostics } = checkManifest(text, { file, selfProtection });
  if (policy !== null) return { policy, warnings: diagnostics };
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  printDiagnostics(errors);
  throw new FindingError(`${file} has ${counted(errors.length, "error")}`);
}

export function readManifest(file: string): CompiledManifest {
  const text = readText(file);
  return new CompiledManifest(text, file, checkText(text, file).policy);
}

/** History keeps none of the facts that self-protection reads, so the hook's own code must work them out again. */
export async function readForReplay(
  file: string,
  { history, backend = "typescript" }: { readonly history?: boolean; readonly backend?: string },
): Promise<CompiledManifest> {
  const manifest = readManifest(file);
  if (!history || backend !== "typescript" || !manifest.files.some(isSelfProtection)) return manifest;
  return (await import("../server/authoring/hooked.js")).hooked(manifest);
}

/** Warnings are left for `ahc validate` to show. */
export function readPolicy(file: string, selfProtection = false): Policy {
  return checkText(readText(file), file, selfProtection).policy;
}
