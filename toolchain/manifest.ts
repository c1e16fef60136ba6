import { readFileSync } from "node:fs";
import { loadEngine } from "../backends/index.js";
import type { EngineName } from "../backends/names.js";
import { ignore } from "../compiler/diagnostics/diagnostic.js";
import type { Manifest, Path } from "../compiler/document/manifest.js";
import type { ManifestDocument } from "../compiler/document/schema.js";
import { compile } from "../compiler/index.js";
import { type ManifestFile, readFiles } from "../compiler/read/includes.js";
import { readManifest } from "../compiler/read/index.js";
import { groupBy } from "../ir/maps.js";
import type { Guard, Policy } from "../ir/policy.js";
import { decodeUtf8 } from "../ir/utf8.js";
import type { LoadedPolicy } from "../runtime/index.js";

export interface EngineOptions {
  /** `typescript` by default. */
  readonly backend?: EngineName;
}

export interface PlayOptions<Given> extends EngineOptions {
  /** Every `ask` is reported, and then runs as approved. */
  readonly approve?: boolean;
  /** Is told of an episode that cannot be played, which is then left out. Without it, that throws. */
  readonly onError?: (error: Error, episode: Given) => void;
}

/** A valid manifest: what its author wrote, beside the policy that it compiles to. */
export class CompiledManifest {
  readonly #loaded = new Map<EngineName, LoadedPolicy>();
  #merged: Manifest | undefined;
  #files: readonly ManifestFile[] | undefined;

  constructor(
    readonly text: string,
    readonly file: string,
    readonly policy: Policy,
    /** Whether it was compiled with that option. */
    readonly selfProtection = false,
  ) {}

  /** With its includes merged in, and the place of each part. */
  get merged(): Manifest {
    this.#merged ??= readManifest(this.text, this.file, ignore, this.selfProtection) as Manifest;
    return this.#merged;
  }

  /** As v2, whatever its dialect. */
  get document(): ManifestDocument {
    return this.merged.document;
  }

  /** Those that it includes, and last its own. */
  get files(): readonly ManifestFile[] {
    this.#files ??= readFiles({ name: this.file, text: this.text }, ignore, this.selfProtection).files;
    return this.#files;
  }

  /** With the guards that each fires by. An included rule that has none, as its actions are not here, is left out. */
  get rules(): { id: string; path: Path; guards: Guard[] }[] {
    const all = this.policy.tools.flatMap(({ guards }) => guards);
    const byRule = groupBy(all, ({ decision }) => decision.reason === "RULE_MATCHED" && decision.rule);
    return (this.document.rules ?? [])
      .map(({ id }, index) => ({ id, path: ["rules", index], guards: byRule.get(id) ?? [] }))
      .filter(({ path, guards }) => guards.length > 0 || !this.merged.isIncluded(path));
  }

  /** Each backend is loaded once. */
  async load(backend: EngineName = "typescript"): Promise<LoadedPolicy> {
    const loaded = this.#loaded.get(backend) ?? { policy: this.policy, engine: await loadEngine(this.policy, backend) };
    this.#loaded.set(backend, loaded);
    return loaded;
  }
}

/** Compiles the file, or `text` as if it stood in that file. Throws a `ManifestError` if it is invalid. */
export function openManifest(file: string, text: string = decodeUtf8(readFileSync(file), file)): CompiledManifest {
  return new CompiledManifest(text, file, compile(text, { file }));
}
