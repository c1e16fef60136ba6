import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { type Backend, type DerivedFact, type Files, textOf } from "../backend.js";
import { cachedWasm } from "./cache.js";
import { compileToWasm, PROGRAM_FILE } from "./compile.js";
import { regoEngine } from "./engine.js";
import { deriveForRego, deriveNumbered } from "./native.js";
import { type ProgramData, writeProgram } from "./program.js";

const WASM_FILE = "policy.wasm";
const DATA_FILE = "data.json";

/** Stock OPA may be built without Wasm, and then refuses a bundle that holds any. */
function bundle(policy: Policy, sources: Readonly<Record<string, string>>): Uint8Array {
  const manifest = JSON.stringify({ revision: policy.hash, roots: ["ahc"], rego_version: 1 });
  const files = Object.entries({ ".manifest": manifest, ...sources }).map(([name, data]) => ({ name, data }));
  const archive = createTar(files, { attrs: { mtime: 0, mode: "644", uid: 0, gid: 0 } });
  // A tar file ends in two empty blocks, which `createTar` adds only by chance.
  return gzipSync(Buffer.concat([archive, Buffer.alloc(1024)]));
}

export const backend: Backend = {
  programFile: PROGRAM_FILE,

  emit(policy: Policy): string {
    return writeProgram(deriveForRego(policy)).text;
  },

  async build(policy: Policy): Promise<Files> {
    const { text, data } = writeProgram(deriveForRego(policy));
    const sources = { [PROGRAM_FILE]: text, [DATA_FILE]: `${JSON.stringify({ ahc: data }, null, 2)}\n` };
    return { ...sources, [WASM_FILE]: await compileToWasm(text), "bundle.tar.gz": bundle(policy, sources) };
  },

  async load(policy: Policy, files: Files = {}): Promise<Engine> {
    const json = textOf(files, DATA_FILE);
    const built = json === undefined ? undefined : (JSON.parse(json).ahc as ProgramData);
    const derivation = Array.isArray(built?.decisions) ? deriveNumbered(policy) : deriveForRego(policy);
    const program = writeProgram(derivation);
    const wasm = files[WASM_FILE] ?? (await cachedWasm(textOf(files, PROGRAM_FILE) ?? program.text));
    if (typeof wasm === "string") throw new Error(`${WASM_FILE} must be given as bytes, not as text.`);
    return regoEngine(derivation, wasm, built ?? program.data);
  },

  derivedFacts(policy: Policy): readonly DerivedFact[] {
    return [...deriveForRego(policy).facts.values()];
  },
};
