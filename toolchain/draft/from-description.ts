import { type Diagnostic, errorAt, ignore, isError } from "../../compiler/diagnostics/diagnostic.js";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { toDocument } from "../../compiler/dialects/index.js";
import { checkManifest } from "../../compiler/index.js";
import { includesOf, isPackName } from "../../compiler/read/includes.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import { instructions } from "./instructions.js";
import type { AskModel, ModelMessage } from "./models.js";

const MAX_ATTEMPTS = 4;
const MAX_SENT_DIAGNOSTICS = 20;
const FILE = "draft.yaml";

export interface Described {
  /** Null if no attempt was valid. */
  readonly text: string | null;
  readonly attempts: number;
  /** Of the last attempt. */
  readonly diagnostics: readonly Diagnostic[];
}

function manifestIn(answer: string): string {
  const block = /^```ya?ml\s*\n(.*?)^```/ms.exec(answer) ?? /^```\w*\s*\n(.*?)^```/ms.exec(answer);
  return `${(block?.[1] ?? answer).trimEnd()}\n`;
}

/** Includes are refused before the compiler opens them, as its diagnostics would show the model lines of the file. */
function diagnose(text: string): readonly Diagnostic[] {
  const source = { name: FILE, text };
  const written = parseYaml(source);
  const document = written && toDocument(written, ignore);
  const files = document ? includesOf(document).filter(({ value }) => !isPackName(value)) : [];
  if (files.length > 0) return files.map(({ span }) => errorAt(span, "a draft may not include a file"));
  const { policy, diagnostics } = checkManifest(text, { file: FILE });
  if (policy?.actions.length !== 0) return diagnostics;
  return [errorAt({ file: source, start: 0, end: 0 }, "the manifest declares no action")];
}

/** Asks for a manifest, and hands the compiler's errors back until there are none. */
export async function draftFromDescription(description: string, ask: AskModel): Promise<Described> {
  const system = instructions();
  const messages: ModelMessage[] = [{ role: "user", content: description }];
  for (let attempts = 1; ; attempts++) {
    const answer = await ask(system, messages);
    const text = manifestIn(answer);
    const diagnostics = diagnose(text);
    const errors = diagnostics.filter(isError);
    if (errors.length === 0) return { text, attempts, diagnostics };
    if (attempts === MAX_ATTEMPTS) return { text: null, attempts, diagnostics };
    const report = errors.slice(0, MAX_SENT_DIAGNOSTICS).map(renderDiagnostic).join("\n\n");
    messages.push(
      { role: "assistant", content: answer.trim() || "(no answer)" },
      { role: "user", content: `The compiler refused it. Answer with the whole manifest, corrected.\n\n${report}` },
    );
  }
}
