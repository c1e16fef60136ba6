import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { cacheFolder } from "../programs.js";
import { compileToWasm } from "./compile.js";

const KEPT_MODULES = 32;

/** The program's Wasm, which is compiled only the first time. A cache that cannot be used is done without. */
export async function cachedWasm(program: string): Promise<Uint8Array> {
  const folder = join(cacheFolder(), "wasm");
  const file = join(folder, `${createHash("sha256").update(program).digest("hex")}.wasm`);
  const kept = await readFile(file).catch(() => undefined);
  if (kept && WebAssembly.validate(kept)) return kept;
  const wasm = await compileToWasm(program);
  await keep(folder, file, wasm).catch(() => undefined);
  return wasm;
}

async function keep(folder: string, file: string, wasm: Uint8Array): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, Buffer.from(wasm), { fsync: false });
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const entries = await Promise.all(paths.map(async (path) => ({ path, written: (await stat(path)).mtimeMs })));
  entries.sort((left, right) => right.written - left.written);
  await Promise.all(entries.slice(KEPT_MODULES).map(({ path }) => rm(path, { force: true })));
}
