import type { EngineName } from "../backends/names.js";
import { type CompiledManifest, openManifest } from "../toolchain/manifest.js";
import type { ServedPolicies } from "./service.js";

/** Its sources are the manifest, and then all that it includes. */
export async function toServed(manifest: CompiledManifest, backend?: EngineName): Promise<ServedPolicies> {
  const sources = manifest.files.toReversed().map(({ label, file }) => ({ file: label, text: file.text }));
  return { ...(await manifest.load(backend)), sources };
}

/** Throws a `ManifestError` if the manifest is invalid. */
export async function loadManifest(file: string, backend?: EngineName): Promise<ServedPolicies> {
  return toServed(openManifest(file), backend);
}
