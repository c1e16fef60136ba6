import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { loadEngine } from "../backends/index.js";
import { compile } from "../compiler/index.js";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime/index.js";

/** The command, as `run.mjs` has just built it. */
export const AHC = resolve("dist/ahc.cjs");

/** A new folder, which is removed when the process ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ahc-bench-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The path of a new file that holds the text, in a folder of its own. */
export function scratchManifest(text: string): string {
  const file = join(scratchFolder(), "ahc.yaml");
  writeFileSync(file, text);
  return file;
}

export async function runtimeFor(manifest: string, options: Partial<RuntimeOptions> = {}): Promise<Runtime> {
  const policy = compile(manifest);
  return createRuntime({ policy, engine: await loadEngine(policy), ...options });
}
