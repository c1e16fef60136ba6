import { type Dialect, dialectOf } from "../../compiler/dialects/index.js";
import type { ManifestDocument } from "../../compiler/document/schema.js";
import type { Tree } from "../../compiler/document/tree.js";
import { checkManifest } from "../../compiler/index.js";
import { readManifest } from "../../compiler/read/index.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { referenceEngine } from "../../ir/reference.js";
import { Source } from "./source.js";

const ignore = (): void => {};

/** One valid text of the manifest. Most are tried once and dropped, so what only an edit needs is made on demand. */
export class Version {
  readonly engine: Engine;
  #source: Source | undefined;
  #document: ManifestDocument | undefined;

  constructor(
    readonly text: string,
    readonly file: string,
    readonly policy: Policy,
  ) {
    this.engine = referenceEngine(policy);
  }

  /** Null if the text is not a valid manifest. */
  static of(text: string, file: string): Version | null {
    const { policy } = checkManifest(text, { file });
    return policy && new Version(text, file, policy);
  }

  get source(): Source {
    this.#source ??= new Source(this.text);
    return this.#source;
  }

  /** As v2, with its includes merged in. */
  get document(): ManifestDocument {
    this.#document ??= readManifest(this.text, this.file, ignore)?.document as ManifestDocument;
    return this.#document;
  }

  get dialect(): Dialect {
    return dialectOf(parseYaml({ name: this.file, text: this.text }, ignore) as Tree);
  }
}
