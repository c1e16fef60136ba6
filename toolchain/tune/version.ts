import { type Dialect, dialectOf } from "../../compiler/dialects/index.js";
import type { Tree } from "../../compiler/document/tree.js";
import { checkManifest } from "../../compiler/index.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { referenceEngine } from "../../ir/reference.js";
import { CompiledManifest } from "../manifest.js";
import { YamlText } from "./yaml-text.js";

/** One valid text of the manifest. Most are tried once and dropped, so what only an edit needs is made on demand. */
export class Version extends CompiledManifest {
  readonly engine: Engine;
  #source: YamlText | undefined;

  constructor(text: string, file: string, policy: Policy) {
    super(text, file, policy);
    this.engine = referenceEngine(policy);
  }

  /** Null if the text is not a valid manifest. */
  static of(text: string, file: string): Version | null {
    const { policy } = checkManifest(text, { file });
    return policy && new Version(text, file, policy);
  }

  get source(): YamlText {
    this.#source ??= new YamlText(this.text);
    return this.#source;
  }

  get dialect(): Dialect {
    return dialectOf(parseYaml({ name: this.file, text: this.text }, () => {}) as Tree);
  }
}
