import { lineOf } from "../../compiler/diagnostics/diagnostic.js";
import { lineText } from "../../compiler/diagnostics/position.js";
import type { Guard, Source } from "../../ir/policy.js";
import type { CompiledManifest } from "../manifest.js";
import { clip } from "../wording.js";

const MAX_LINE_LENGTH = 400;
const MAX_CONDITION_LINES = 20;

export interface SourceLine extends Source {
  readonly text: string;
}

/** Where a guard was written: for a rule with its conditions, and for a fault in an argument at its param. */
export function linesOf({ files }: CompiledManifest, { source, decision, gate, written }: Guard): SourceLine[] {
  const found = files.find(({ label }) => label === source?.file);
  if (!source || !found) return [];
  const { file, label, tree } = found;
  let lines = [source.line];
  const param = written?.schema?.of === "args" && written.schema.path[0];
  if (param) {
    const declared = tree.nearest(["actions", decision.action ?? "", "params"]).children.get(param);
    if (declared) lines = [lineOf(declared.keySpan)];
  } else if (gate === "rules") {
    const rule = tree
      .get("rules")
      ?.items()
      .find(({ value }) => value.id === decision.rule);
    const parts = [rule?.get("when"), rule?.get("unless")].filter((part) => part !== undefined);
    for (const { keySpan, span } of parts) {
      const [first, count] = [lineOf(span), file.text.slice(span.start, span.end).trimEnd().split("\n").length];
      const length = Math.min(count, MAX_CONDITION_LINES);
      lines.push(lineOf(keySpan), ...Array.from({ length }, (_, index) => first + index));
    }
  }
  return [...new Set(lines)].map((line) => ({
    file: label,
    line,
    text: clip(lineText(file, line).trim(), MAX_LINE_LENGTH),
  }));
}
