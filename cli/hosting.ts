import { resolve } from "node:path";
import type { Command } from "commander";
import { packageFolder } from "../compiler/package-folder.js";
import { sourcesOf } from "../integrations/protection/manifest.js";
import type { Installation } from "../integrations/protection/own-files.js";
import { option, type ValuesOf, withOptions } from "./command.js";
import { readText } from "./manifest.js";
import { BACKEND, repeated } from "./options.js";
import { type StateOptions, withStateOptions } from "./state.js";

// What the commands share that run an agent's tools themselves.

const OPTIONS = [
  option("--context <name=value>", "a fact of the manifest's context (repeatable)", repeated),
  option("--actor <name>", "who calls"),
  option("--trust <level>", "the caller's level"),
  option("--user <name>", "the person for whom the agent acts, who cannot approve as an approver"),
  BACKEND,
];
export type HostOptions = ValuesOf<typeof OPTIONS> & StateOptions;

export function withHostOptions(command: Command): Command {
  return withStateOptions(withOptions(command, OPTIONS));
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
