import { resolve } from "node:path";
import { HookPolicy } from "../integrations/hook/policy.js";
import { LocalFolders } from "../integrations/local/paths.js";
import { defaultHookState } from "../integrations/local/places.js";
import { isDict } from "../ir/data.js";
import type { Host } from "../toolchain/simulate.js";

/** Decides as the hook does: with self-protection, and with paths as this machine's disk resolves them. */
export async function asHook(manifest: string): Promise<Host> {
  const file = resolve(manifest);
  const hook = await HookPolicy.load(file);
  return {
    policy: hook.policy,
    engine: hook,
    prepare({ tool, args, context = {} }) {
      if (!isDict(args)) return { tool, args };
      const { cwd, home, project } = context as Partial<LocalFolders["context"]>;
      const own = { manifests: hook.files, project, state: defaultHookState(), env: process.env };
      return hook.prepare({ tool, args }, new LocalFolders(cwd, home, project), own);
    },
  };
}
