import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import type { Policy } from "../ir/policy.js";
import { PROGRAM_NAME } from "../programs/registry/entry.js";
import { registryOf } from "../programs/registry/places.js";
import { Registry } from "../programs/registry/registry.js";
import { readPolicy } from "./manifest.js";

export interface RegistryOptions {
  readonly manifest?: string;
  readonly registry?: string;
  readonly json?: boolean;
}

export const USUAL_MANIFEST = "ahc.yaml";

export function withRegistryOptions(command: Command): Command {
  return command
    .option("--manifest <file>", `the manifest that names the registry and its keys (default: ${USUAL_MANIFEST})`)
    .option("--registry <folder>", "the programs' folder (default: as the manifest says, or ahc-programs beside it)")
    .option("--json", "print JSON");
}

/** Only a manifest that was named must exist. */
export function openRegistry(options: RegistryOptions): { registry: Registry; policy?: Policy } {
  const { manifest = USUAL_MANIFEST, registry } = options;
  const policy = options.manifest || existsSync(manifest) ? readPolicy(manifest) : undefined;
  return { registry: new Registry(registry ?? registryOf(manifest, policy)), policy };
}

/** Whether the word stands for a program's file, and not for its name in the registry. */
export function namesFile(word: string): boolean {
  return !PROGRAM_NAME.test(word) || statSync(word, { throwIfNoEntry: false })?.isDirectory() === false;
}
