import { dirname, join, resolve } from "node:path";
import { HookPolicy } from "../integrations/hook/policy.js";
import { LocalFolders } from "../integrations/local/paths.js";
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
      const where = { state: join(dirname(file), ".ahc"), env: { ...process.env, CLAUDE_PROJECT_DIR: project } };
      return hook.prepare({ session: "", tool, args, cwd }, new LocalFolders(cwd, home, project), where);
    },
  };
}
