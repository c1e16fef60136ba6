import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { type Backend, type DerivedFact, type Files, textOf } from "../backend.js";
import { builtDerivation, derivedFile } from "../derived.js";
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
    const derivation = deriveForRego(policy);
    const { text, data } = writeProgram(derivation);
    const sources = { [PROGRAM_FILE]: text, [DATA_FILE]: `${JSON.stringify({ ahc: data }, null, 2)}\n` };
    const compiled = { [WASM_FILE]: await compileToWasm(text), "bundle.tar.gz": bundle(policy, sources) };
    return { ...sources, ...compiled, ...derivedFile(derivation) };
  },

  async load(policy: Policy, files: Files = {}): Promise<Engine> {
    const json = textOf(files, DATA_FILE);
    const built = json === undefined ? undefined : (JSON.parse(json).ahc as ProgramData);
    const derivation =
      builtDerivation(policy, files) ?? (Array.isArray(built?.decisions) ? deriveNumbered : deriveForRego)(policy);
    const wasm = files[WASM_FILE];
    if (typeof wasm === "string") throw new Error(`${WASM_FILE} must be given as bytes, not as text.`);
    if (wasm && built) return regoEngine(derivation, wasm, built);
    const { text, data } = writeProgram(derivation);
    return regoEngine(derivation, wasm ?? (await cachedWasm(textOf(files, PROGRAM_FILE) ?? text)), built ?? data);
  },

  derivedFacts(policy: Policy): readonly DerivedFact[] {
    return [...deriveForRego(policy).facts.values()];
  },
};
