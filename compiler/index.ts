import { readFileSync } from "node:fs";
import { refuseUnknownOptions } from "../ir/options.js";
import type { Policy } from "../ir/policy.js";
import { decodeUtf8 } from "../ir/utf8.js";
import { checkInertKeys } from "./check/inert.js";
import { Reporter } from "./check/reporter.js";
import { checkWorld } from "./check/world.js";
import { type Diagnostic, inReadingOrder, isError } from "./diagnostics/diagnostic.js";
import { ManifestError } from "./diagnostics/error.js";
import { lowerWorld } from "./lower/policy.js";
import { readManifest } from "./read/index.js";

export interface CompileOptions {
  /** The manifest's path, for diagnostics and for the files that it includes. */
  readonly file?: string;
  /** Includes the pack `self-protection`, as the hook and the proxy do. */
  readonly selfProtection?: boolean;
}

export interface Checked {
  /** Null if any diagnostic is an error. */
  readonly policy: Policy | null;
  /** Errors and warnings, in the order of their places. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Compiles a manifest in any dialect, and finds all that is wrong with it. */
export function checkManifest(text: string, options: CompileOptions = {}): Checked {
  refuseUnknownOptions("compile", options, { file: true, selfProtection: true });
  const { file = "manifest.yaml", selfProtection } = options;
  const diagnostics: Diagnostic[] = [];
  const report = (diagnostic: Diagnostic): void => void diagnostics.push(diagnostic);
  const manifest = readManifest(text, file, report, selfProtection);
  const world = manifest && checkWorld({ manifest, report: new Reporter(manifest, report) });
  if (world) checkInertKeys(world);
  const policy = world && lowerWorld(world);
  return { policy: diagnostics.some(isError) ? null : policy, diagnostics: inReadingOrder(diagnostics) };
}

/** Throws a `ManifestError` if the manifest is invalid. */
export function compile(text: string, options?: CompileOptions): Policy {
  const { policy, diagnostics } = checkManifest(text, options);
  if (!policy) throw new ManifestError(diagnostics);
  return policy;
}

export function compileFile(file: string): Policy {
  return compile(decodeUtf8(readFileSync(file), file), { file });
}
