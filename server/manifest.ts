import { readFileSync } from "node:fs";
import { loadEngine } from "../backends/index.js";
import type { EngineName } from "../backends/names.js";
import { compile } from "../compiler/index.js";
import { readFiles } from "../compiler/read/includes.js";
import { decodeUtf8 } from "../ir/utf8.js";
import type { LoadedPolicy } from "../runtime/index.js";
import type { SourceText } from "./archive.js";

/** A manifest and all that it includes, itself first. */
export function sourcesOf(text: string, file: string): SourceText[] {
  const { files } = readFiles({ name: file, text }, () => {});
  return files.reverse().map(({ label, file }) => ({ file: label, text: file.text }));
}

/** Throws a `ManifestError` if the manifest is invalid. */
export async function loadManifest(
  file: string,
  backend?: EngineName,
): Promise<LoadedPolicy & { readonly sources: readonly SourceText[] }> {
  const text = decodeUtf8(readFileSync(file), file);
  const policy = compile(text, { file });
  return { policy, sources: sourcesOf(text, file), engine: await loadEngine(policy, backend) };
}
