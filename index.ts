import { loadEngine } from "./backends/index.js";
import type { EngineName } from "./backends/names.js";
import { compileFile } from "./compiler/index.js";
import type { LoadedPolicy } from "./runtime/index.js";

export { buildPolicy } from "./backends/built.js";
export type { Diagnostic } from "./compiler/diagnostics/diagnostic.js";
export { ManifestError } from "./compiler/diagnostics/error.js";
export { renderDiagnostic } from "./compiler/diagnostics/render.js";
export { type Checked, type CompileOptions, checkManifest, compile, compileFile } from "./compiler/index.js";
export * from "./runtime.js";

/** Compiles a manifest file and loads it on a backend: what `createRuntime` takes. */
export async function loadManifest(file: string, backend?: EngineName): Promise<LoadedPolicy> {
  const policy = compileFile(file);
  return { policy, engine: await loadEngine(policy, backend) };
}
