import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Dict } from "../../ir/data.js";
import { type Policy, takesProject } from "../../ir/policy.js";
import type { ToolCall } from "../../runtime/call.js";
import { LinkedFolders } from "./linked-folders.js";
import { LocalFolders, resolvePaths, type Speller } from "./paths.js";

export interface CallFolders {
  readonly cwd?: string;
  readonly home?: string;
  /** By default `cwd`. */
  readonly project?: string;
}

export interface HandedCall {
  /** To check. */
  readonly call: ToolCall & { readonly args: Dict };
  /** To hand to the tool once the call is allowed. */
  readonly handed: Dict;
}

/** `context` is the session's, whose folders may be links. */
export type Prepare = (tool: string, args: Dict, context?: Dict) => HandedCall;

/**
 * Writes a path so that no tool can take it for another file than was judged: tools differ on where a relative path
 * starts, on `~`, and on whether `..` is folded before links are followed. Otherwise links stay, so that removing one
 * does not remove its target.
 */
function plainSpeller({ cwd, home }: LocalFolders["context"], folders: LocalFolders): Speller {
  return (path, base) => {
    if (process.platform !== "win32" && path.split("/").includes("..")) return folders.resolve(path, base) ?? path;
    if (/^~(?:[\\/]|$)/.test(path)) return join(home, path.slice(1));
    return base === undefined && !isAbsolute(path) ? join(cwd, path) : path;
  };
}

/** Prepares the calls of a host that hands arguments to tools itself. Without `folders` the tools run elsewhere. */
export function callPreparer(policy: Policy, folders: CallFolders | undefined): Prepare {
  if (!folders) return (tool, args) => ({ call: { tool, args }, handed: args });
  const { cwd = process.cwd(), home = homedir(), project = cwd } = folders;
  const bare = new LocalFolders(cwd, home);
  const rooted = takesProject(policy) ? new LocalFolders(cwd, home, project) : bare;
  const written = { cwd: resolve(cwd), home: resolve(home) };
  const links = new LinkedFolders(policy);
  return (tool, args, context) => {
    // The host may have named the project itself.
    const judged = context?.project === undefined ? rooted : bare;
    judged.refresh();
    const call = { tool, args: resolvePaths(policy, tool, args, judged.argument), context: judged.context };
    if (call.args === args) return { call, handed: args };
    const handed = resolvePaths(policy, tool, args, plainSpeller(written, judged));
    return { call: links.withContext(context).respell(call, judged), handed };
  };
}
