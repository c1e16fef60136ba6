import { dirname, resolve } from "node:path";
import { asHook } from "../../integrations/hook/simulated.js";
import type { Episode } from "../../toolchain/inputs/index.js";
import { CompiledManifest } from "../../toolchain/manifest.js";
import type { HostedPolicy } from "../../toolchain/simulate.js";

/** A manifest whose episodes are played by the hook's own code. */
class HookedManifest extends CompiledManifest {
  readonly #hook: HostedPolicy;

  constructor({ text, file }: CompiledManifest, hook: HostedPolicy) {
    super(text, file, hook.policy, true);
    this.#hook = hook;
  }

  override async load(): Promise<HostedPolicy> {
    return this.#hook;
  }
}

const made = new WeakMap<CompiledManifest, CompiledManifest>();

export async function hooked(manifest: CompiledManifest): Promise<CompiledManifest> {
  if (!made.has(manifest)) made.set(manifest, new HookedManifest(manifest, await asHook(manifest.file, manifest.text)));
  return made.get(manifest) as CompiledManifest;
}

/** The hook is told the folders with each call. By default the agent works beside the manifest. */
export function withFolders({ file }: CompiledManifest, episode: Episode): Episode {
  const { cwd = resolve(dirname(file)), home, project } = episode.context ?? {};
  const steps = episode.steps.map((step) => ({ ...step, context: { cwd, home, project, ...step.context } }));
  return { ...episode, steps };
}
