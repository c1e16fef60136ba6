import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SolverOptions } from "../analysis/index.js";
import { type Diagnostic, type SourceFile, type Span, warningAt } from "../compiler/diagnostics/diagnostic.js";
import { lineText } from "../compiler/diagnostics/position.js";
import { readManifest } from "../compiler/read/index.js";
import type { Policy, Source } from "../ir/policy.js";
import { type DeadPart, findDeadParts, neverFires } from "./dead-rules.js";

/** What lies in a pack is shown at the head of the manifest that includes it. */
function spanOf(source: Source | undefined, root: SourceFile): Span {
  const name = join(dirname(root.name), source?.file ?? "");
  const isRoot = source?.file === basename(root.name);
  if (!source || !(isRoot || existsSync(name))) return { file: root, start: 0, end: 0 };
  const file = isRoot ? root : { name, text: readFileSync(name, "utf8") };
  const line = lineText(file, source.line);
  const earlier = file.text.split(/(?<=\n|\r(?!\n))/, source.line - 1).join("");
  const start = file.text.indexOf(line, earlier.length);
  return { file, start: start + line.search(/[^\s-]|$/), end: start + line.trimEnd().length };
}

/** The compiler drops a rule whose condition is false as written, so the solver never meets it. */
function foldedRules({ tools }: Policy, { name, text }: SourceFile): DeadPart[] {
  const manifest = readManifest(text, name, () => undefined);
  const decisions = tools.flatMap(({ guards }) => guards.map(({ decision }) => decision));
  const kept = new Set(decisions.flatMap(({ reason, rule }) => (reason === "RULE_MATCHED" ? rule : [])));
  return (manifest?.document.rules ?? []).flatMap(({ id }, index) =>
    kept.has(id) || manifest?.isIncluded(["rules", index]) ? [] : neverFires(id, manifest?.sourceOf(["rules", index])),
  );
}

/** The dead parts of the manifest in `root`, as the checker would report them. */
export async function deepWarnings(policy: Policy, root: SourceFile, options: SolverOptions): Promise<Diagnostic[]> {
  const parts = [...foldedRules(policy, root), ...(await findDeadParts(policy, options))];
  return parts.map(({ source, message, hint }) => warningAt(spanOf(source, root), message, hint));
}
