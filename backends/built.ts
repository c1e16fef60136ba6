import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Engine } from "../ir/engine.js";
import type { Policy } from "../ir/policy.js";
import { policyToText, textToPolicy } from "../ir/serialise.js";
import { decodeUtf8 } from "../ir/utf8.js";
import type { Files } from "./backend.js";
import { loadBackend } from "./index.js";
import type { BackendName } from "./names.js";

export const IR_FILE = "policy.ir.json";
/** Names the files of the latest build, since a folder may still hold another backend's from an older manifest. */
const INDEX_FILE = "build.json";

interface BuildIndex {
  readonly backend: BackendName;
  readonly policy: string;
  readonly files: readonly string[];
}

/** All that `ahc build` writes. */
export async function buildPolicy(policy: Policy, backend: BackendName = "typescript"): Promise<Files> {
  const files = await (await loadBackend(backend)).build(policy);
  const index: BuildIndex = { backend, policy: policy.hash, files: Object.keys(files) };
  return { ...files, [IR_FILE]: policyToText(policy), [INDEX_FILE]: `${JSON.stringify(index, null, 2)}\n` };
}

/** Loads what `ahc build` wrote, with no compiler and no `opa`. */
export async function loadBuilt(folder: string): Promise<{ policy: Policy; engine: Engine }> {
  const read = (name: string): Promise<Buffer> => readFile(join(folder, basename(name)));
  try {
    const index = JSON.parse(decodeUtf8(await read(INDEX_FILE), INDEX_FILE)) as BuildIndex;
    const policy = textToPolicy(decodeUtf8(await read(IR_FILE), IR_FILE));
    if (policy.hash !== index.policy) throw new Error("Its files are from different builds.");
    const files = Object.fromEntries(await Promise.all(index.files.map(async (name) => [name, await read(name)])));
    return { policy, engine: await (await loadBackend(index.backend)).load(policy, files) };
  } catch (cause) {
    throw new Error(`Cannot load the policy built in ${folder}: ${(cause as Error).message}`, { cause });
  }
}
