import { dirname, resolve } from "node:path";
import { packageFolder } from "../../compiler/package-folder.js";
import { SELF_PROTECTION } from "../../compiler/read/includes.js";
import { LocalFolders } from "../../integrations/local/paths.js";
import { defaultHookState } from "../../integrations/local/places.js";
import { protectionFacts } from "../../integrations/protection/index.js";
import { isDict } from "../../ir/data.js";
import type { Episode, Step } from "../../toolchain/inputs/index.js";
import type { CompiledManifest } from "../../toolchain/manifest.js";

/** Tells the pack `self-protection` which of the guard's files each call comes near, as the hook would on this machine. */
export function withHookFacts({ policy, file, files }: CompiledManifest, episode: Episode): Episode {
  if (!policy.context.some(({ name }) => name === SELF_PROTECTION.context)) return episode;
  const manifests = files.map((one) => resolve(one.file.name));
  const own = { manifests, state: defaultHookState(), program: packageFolder(), env: process.env };
  const prepare = (step: Step): Step => {
    if (!isDict(step.args)) return step;
    const { cwd = resolve(dirname(file)), home } = { ...episode.context, ...step.context };
    const folders = new LocalFolders(String(cwd), typeof home === "string" ? home : undefined);
    const facts = protectionFacts({ name: "hook", policy, ...own }, step.args, folders);
    return { ...step, context: { [SELF_PROTECTION.context]: facts, ...step.context } };
  };
  return { ...episode, steps: episode.steps.map(prepare) };
}
