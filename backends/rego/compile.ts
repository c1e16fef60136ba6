import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { parseTar } from "nanotar";
import { findOpa } from "./opa.js";

export const PROGRAM_FILE = "policy.rego";

/** The first is what a caller of opa-wasm gets by default. */
const ENTRYPOINTS = ["ahc/decision", "ahc/outcome"];

export async function compileToWasm(program: string): Promise<Uint8Array> {
  const opa = await findOpa();
  const folder = await mkdtemp(join(tmpdir(), "ahc-rego-"));
  try {
    await writeFile(join(folder, PROGRAM_FILE), program);
    const entrypoints = ENTRYPOINTS.flatMap((entrypoint) => ["--entrypoint", entrypoint]);
    // The module keeps the name of its source, so that must not depend on the folder.
    const options = ["build", "--target", "wasm", ...entrypoints, "--output", "out.tar.gz", PROGRAM_FILE];
    await promisify(execFile)(opa, options, { cwd: folder }).catch((error) => {
      const output = `${error.stdout ?? ""}${error.stderr ?? ""}`.trim() || error.message;
      throw new Error(`${opa} could not compile ${PROGRAM_FILE} (OPA 1.0 or later is needed):\n${output}`);
    });
    // nanotar reads from the start of the underlying memory, which a Buffer may share with others.
    const files = parseTar(new Uint8Array(gunzipSync(await readFile(join(folder, "out.tar.gz")))));
    const wasm = files.find(({ name }) => name.endsWith("policy.wasm"))?.data;
    if (!wasm) throw new Error(`${opa} built no policy.wasm.`);
    return wasm;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
