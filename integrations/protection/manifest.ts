import { resolve } from "node:path";
import type { SourceFile } from "../../compiler/diagnostics/diagnostic.js";
import { readFiles } from "../../compiler/read/includes.js";

/** The self-protection pack, the manifest's packs and includes, and last the manifest, each under its absolute path. */
export function sourcesOf(path: string, text: string): SourceFile[] {
  return readFiles({ name: resolve(path), text }, () => {}, true).files.map(({ file }) => file);
}
