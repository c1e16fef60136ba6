import { resolve } from "node:path";
import type { Command } from "commander";
import type { EngineName } from "../backends/names.js";
import { packageFolder } from "../compiler/package-folder.js";
import { sourcesOf } from "../integrations/protection/manifest.js";
import type { Installation } from "../integrations/protection/own-files.js";
import { readText } from "./manifest.js";
import { backendOption, repeated } from "./options.js";
import { type StateOptions, withStateOptions } from "./state.js";

// What the commands share that run an agent's tools themselves.

export interface HostOptions extends StateOptions {
  readonly backend: EngineName;
  readonly context?: string[];
  readonly actor?: string;
  readonly trust?: string;
  readonly user?: string;
  readonly session?: string;
}

export function withHostOptions(command: Command): Command {
  command
    .option("--context <name=value>", "a fact of the manifest's context (repeatable)", repeated)
    .option("--actor <name>", "who calls")
    .option("--trust <level>", "the caller's level")
    .option("--user <name>", "the person for whom the agent acts, who cannot approve as an approver")
    .addOption(backendOption());
  return withStateOptions(command);
}

/** The files that self-protection keeps from the tools. */
export function installationOf(
  manifest: string,
  { state, audit, config }: StateOptions & { readonly config?: string },
): Installation {
  const sources = sourcesOf(manifest, readText(manifest)).map(({ name }) => name);
  const manifests = config ? [resolve(config), ...sources] : sources;
  return {
    manifests,
    state: state && resolve(state),
    audit: audit && resolve(audit),
    program: packageFolder(),
    env: process.env,
  };
}
