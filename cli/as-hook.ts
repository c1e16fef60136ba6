import { homedir } from "node:os";
import { resolve } from "node:path";
import { judgedCalls } from "../integrations/agents/tools.js";
import { HookPolicy } from "../integrations/hook/policy.js";
import { LocalFolders } from "../integrations/local/paths.js";
import { defaultHookState } from "../integrations/local/places.js";
import { findProject } from "../integrations/local/project.js";
import { isDict } from "../ir/data.js";
import { takesProject } from "../ir/policy.js";
import type { HostedPolicy } from "../toolchain/simulate.js";

type Folders = Partial<LocalFolders["context"]>;

/** Decides as the hook does: with self-protection, and with paths as this machine's disk resolves them. */
export async function asHook(manifest: string): Promise<HostedPolicy> {
  const hook = await HookPolicy.load(resolve(manifest));
  const { policy } = hook;
  const hasShell = policy.tools.some(({ name }) => name === "Bash");
  const roots = new Map<string, string>();
  return {
    policy,
    engine: hook,
    split(step) {
      const { tool, args, context } = step;
      if (!hasShell || !isDict(args) || typeof tool !== "string") return [step];
      const { cwd = process.cwd() } = (context ?? {}) as Folders;
      return judgedCalls({ tool, args }).map(({ workdir, ...call }, index) => {
        const here = workdir === undefined ? context : { ...context, cwd: resolve(cwd, workdir) };
        return { ...(index === 0 ? step : { ...step, heard: [], notifications: [] }), ...call, context: here };
      });
    },
    prepare({ tool, args, context = {} }) {
      if (!isDict(args)) return { tool, args };
      // A transcript tells where its session began, which may be below the project's root.
      const { cwd = process.cwd(), home = homedir(), project: start = cwd } = context as Folders;
      const project = roots.get(start) ?? findProject(start, home).root;
      roots.set(start, project);
      const own = { manifests: hook.files, project, state: defaultHookState(), env: process.env };
      return hook.prepare({ tool, args }, new LocalFolders(cwd, home, takesProject(policy) ? project : undefined), own);
    },
  };
}
