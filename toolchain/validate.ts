import { readFileSync } from "node:fs";
import type { SolverOptions } from "../analysis/index.js";
import { type Checked, checkManifest } from "../compiler/index.js";
import { decodeUtf8 } from "../ir/utf8.js";
import { containmentNotes } from "./containment-notes.js";
import { type Drift, findDrift } from "./drift.js";
import type { ListedTool } from "./init/tool-list.js";
import { CompiledManifest } from "./manifest.js";

export interface ValidateOptions extends SolverOptions {
  /** In place of what the file holds. */
  readonly text?: string;
  /** Also ask the solver for rules that never decide, and actions that are never allowed. */
  readonly deep?: boolean;
  /** The real tools, to compare the manifest with. */
  readonly tools?: readonly ListedTool[];
}

export interface Validation extends Checked {
  /** Which calls taint will stop. */
  readonly notes: readonly string[];
  readonly drift?: readonly Drift[];
}

export async function validate(file: string, options: ValidateOptions = {}): Promise<Validation> {
  const { text = decodeUtf8(readFileSync(file), file), deep, tools } = options;
  const { policy, diagnostics } = checkManifest(text, { file });
  if (!policy) return { policy, diagnostics, notes: [] };
  const manifest = new CompiledManifest(text, file, policy);
  // Editors wait for a plain check, which has no use for the solver's code.
  const dead = deep ? await (await import("./dead-rules.js")).deepWarnings(manifest, options) : [];
  return {
    policy,
    diagnostics: [...diagnostics, ...dead],
    notes: containmentNotes(policy),
    drift: tools && findDrift(policy, tools, manifest.document),
  };
}
