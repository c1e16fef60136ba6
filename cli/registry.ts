import { existsSync, statSync } from "node:fs";
import { MANIFEST_NAME } from "../integrations/local/places.js";
import type { Policy } from "../ir/policy.js";
import { PROGRAM_NAME } from "../programs/registry/entry.js";
import { registryOf } from "../programs/registry/places.js";
import { Registry } from "../programs/registry/registry.js";
import { option, type ValuesOf } from "./command.js";
import { readPolicy } from "./manifest.js";
import { AS_JSON } from "./options.js";

export const REGISTRY_OPTIONS = [
  option("--manifest <file>", `the manifest that names the registry and its keys (default: ${MANIFEST_NAME})`),
  option("--registry <folder>", "the programs' folder (default: as the manifest says, or ahc-programs beside it)"),
  AS_JSON,
];
export type RegistryOptions = ValuesOf<typeof REGISTRY_OPTIONS>;

/** Only a manifest that was named must exist. */
export function openRegistry(options: RegistryOptions): { registry: Registry; policy?: Policy } {
  const { manifest = MANIFEST_NAME, registry } = options;
  const policy = options.manifest || existsSync(manifest) ? readPolicy(manifest) : undefined;
  return { registry: new Registry(registry ?? registryOf(manifest, policy)), policy };
}

/** Whether the word stands for a program's file, and not for its name in the registry. */
export function namesFile(word: string): boolean {
  return !PROGRAM_NAME.test(word) || statSync(word, { throwIfNoEntry: false })?.isDirectory() === false;
}
