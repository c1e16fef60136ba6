import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Dict, isDict } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import type { LoadedPolicy, ToolCall } from "../../runtime/index.js";
import { judgedCalls } from "../agents/tools.js";
import type { LocalFolders } from "../local/paths.js";
import { defaultHookState } from "../local/places.js";
import { findProject } from "../local/project.js";
import { HookPolicy } from "./policy.js";

type StepContext = Partial<LocalFolders["context"]> & Dict;

/** What the simulator plays. A step from history has its verdict in `source.recorded`. */
type PlayedCall = Pick<ToolCall, "tool" | "args" | "context"> & { readonly source: Dict };

interface SimulatedHook extends LoadedPolicy {
  split<Step extends PlayedCall>(step: Step): Step[];
  prepare(call: ToolCall): ToolCall;
}

/** Decides as the hook does: with self-protection, and with paths as this machine's disk resolves them. */
export async function asHook(manifest: string, text?: string): Promise<SimulatedHook> {
  const hook = await HookPolicy.load(resolve(manifest), text);
  const { policy, hasShell } = hook;
  const roots = new Map<string, string>();
  return {
    policy,
    engine: hook,
    split(step) {
      const { tool, args, context, source } = step;
      // History has each of the calls that the hook made of a use.
      if (source.recorded || !hasShell || !isDict(args) || typeof tool !== "string") return [step];
      const { cwd = process.cwd() } = (context ?? {}) as StepContext;
      return judgedCalls({ tool, args }).map(({ workdir, ...call }, index) => {
        const here = workdir === undefined ? context : { ...context, cwd: resolve(cwd, workdir) };
        return { ...(index === 0 ? step : { ...step, heard: [], notifications: [] }), ...call, context: here };
      });
    },
    prepare({ id, tool, args, usage, context }) {
      if (args != null && !isDict(args)) return { id, tool, args };
      // A transcript tells where its session began, which may be below the project's root.
      const { cwd = process.cwd(), home = homedir(), project: start = cwd, ...others } = (context ?? {}) as StepContext;
      const project = getOrInsert(roots, start, () => findProject(start, home).root);
      const place = { cwd, home, project, manifests: hook.files, state: defaultHookState(), env: process.env };
      const call = hook.prepare({ tool, args: args ?? {} }, place);
      // The engine has these facts already. In the request they also reach whatever explains the decision.
      return { ...call, id, usage, context: { ...others, ...call.context, ahc: hook.protection } };
    },
  };
}
