import { lineOf, type SourceFile } from "../../compiler/diagnostics/diagnostic.js";
import { lineText } from "../../compiler/diagnostics/position.js";
import type { RuleDocument } from "../../compiler/document/rules.js";
import type { Tree } from "../../compiler/document/tree.js";
import { type ManifestFile, readFiles } from "../../compiler/read/includes.js";
import type { Guard, Source } from "../../ir/policy.js";
import { clip } from "./wording.js";

export interface SourceLine extends Source {
  readonly text: string;
}

/** The files of a valid manifest, for quoting. */
export class Sources {
  /** The root is the last. */
  readonly files: readonly ManifestFile[];

  constructor(root: SourceFile) {
    this.files = readFiles(root, () => {}).files;
  }

  /** Where a guard was written: for a rule with its conditions, and for a fault in `param` at that param. */
  linesOf({ source, decision, gate }: Guard, param?: string): SourceLine[] {
    const found = this.files.find(({ label }) => label === source?.file);
    if (!source || !found) return [];
    const { file, label, tree } = found;
    let lines = [source.line];
    if (gate === "schema" && param !== undefined) {
      const declared = tree.nearest(["actions", decision.action ?? "", "params"]).children.get(param);
      if (declared) lines = [lineOf(declared.keySpan)];
    } else if (gate === "rules") {
      const rules: Tree<RuleDocument>[] = tree.get("rules")?.items() ?? [];
      const rule = rules.find(({ value }) => value.id === decision.rule);
      const parts = [rule?.get("when"), rule?.get("unless")].filter((part) => part !== undefined);
      lines.push(...parts.flatMap(({ keySpan, span }) => [lineOf(keySpan), lineOf(span)]));
    }
    return [...new Set(lines)].map((line) => ({ file: label, line, text: clip(lineText(file, line).trim()) }));
  }
}
