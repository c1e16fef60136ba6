// A draft is text that stands in for the manifest's file. These run in a worker.

import { dirname, resolve } from "node:path";
import { type Diagnostic, errorAt, ignore, lineOf } from "../../compiler/diagnostics/diagnostic.js";
import { ManifestError } from "../../compiler/diagnostics/error.js";
import { toDocument } from "../../compiler/dialects/index.js";
import { checkManifest } from "../../compiler/index.js";
import { includesOf, isPackName, readFiles } from "../../compiler/read/includes.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import { CompiledManifest } from "../../toolchain/manifest.js";

export interface Draft {
  readonly file: string;
  readonly text: string;
  /** The text of the file, and that of the policy in force. A draft may include what they do. */
  readonly trusted: readonly string[];
  /** Its author may change the file, and so may include any other manifest. */
  readonly mayInclude: boolean;
  /** A hook on this machine is what enforces the manifest. */
  readonly isHooked: boolean;
}

/** A diagnostic at its place in the draft. One of an included file stands at the start. */
export interface PlacedDiagnostic {
  readonly severity: Diagnostic["severity"];
  readonly message: string;
  readonly hint?: string;
  readonly line: number;
  readonly from: number;
  readonly to: number;
}

interface Opened {
  /** Absent if a diagnostic is an error. */
  readonly manifest?: CompiledManifest;
  readonly diagnostics: readonly Diagnostic[];
}

function filesIncludedBy(file: string, text: string): { path: string; span: Diagnostic["span"] }[] {
  const written = parseYaml({ name: file, text }, ignore);
  const tree = written && toDocument(written, ignore);
  return (tree ? includesOf(tree) : [])
    .filter(({ value }) => !isPackName(value))
    .map(({ value, span }) => ({ path: resolve(dirname(file), value), span }));
}

/** Diagnostics quote what they find, so the compiler would show any file that a draft names. */
export function refusedIncludes({ file, text, trusted, mayInclude }: Draft): Diagnostic[] {
  if (trusted.includes(text)) return [];
  const known = new Set(trusted.flatMap((one) => filesIncludedBy(file, one)).map(({ path }) => path));
  const allowed = mayInclude ? "packs and .yaml files" : "packs, and the files that the saved manifest does";
  return filesIncludedBy(file, text)
    .filter(({ path }) => !known.has(path) && !(mayInclude && /\.ya?ml$/i.test(path)))
    .map(({ span }) => errorAt(span, `edited text can include only ${allowed}`));
}

/** A view asks many things of one text, and of the policy in force. A large pack takes long to compile and to load. */
const compiled = new Map<string, Opened>();
const MOST_COMPILED = 4;

/** Compiles the text, unless it and all that it includes are as they were a moment ago. */
export function checkText(file: string, text: string): Opened {
  const key = JSON.stringify([file, text, readFiles({ name: file, text }, ignore).files.map((one) => one.file)]);
  const known = compiled.get(key);
  if (known) return known;
  const { policy, diagnostics } = checkManifest(text, { file });
  if (!policy) return { diagnostics };
  const opened = { manifest: new CompiledManifest(text, file, policy), diagnostics };
  if (compiled.size >= MOST_COMPILED) compiled.delete(compiled.keys().next().value as string);
  compiled.set(key, opened);
  return opened;
}

export function checkDraft(draft: Draft): Opened {
  const diagnostics = refusedIncludes(draft);
  return diagnostics.length > 0 ? { diagnostics } : checkText(draft.file, draft.text);
}

/** Throws a `ManifestError` if it is invalid. */
export function openDraft(draft: Draft): CompiledManifest {
  const { manifest, diagnostics } = checkDraft(draft);
  if (!manifest) throw new ManifestError(diagnostics);
  return manifest;
}

export function placeDiagnostic({ severity, message, hint, span }: Diagnostic, file: string): PlacedDiagnostic {
  const line = lineOf(span);
  if (span.file.name === file) return { severity, message, hint, line, from: span.start, to: span.end };
  return { severity, message: `${span.file.name}:${line}: ${message}`, hint, line: 1, from: 0, to: 0 };
}
