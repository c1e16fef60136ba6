import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { CallFolders } from "../local/local-call.js";
import { LocalFolders, resolvePaths, type Speller } from "../local/paths.js";
import { protectionFacts } from "../protection/index.js";
import type { Installation } from "../protection/own-files.js";

/** Gives the self-protection pack its facts, for a server on this machine. */
export function protectedEngine(engine: Engine, policy: Policy, own: Installation, { cwd, home }: CallFolders): Engine {
  const folders = new LocalFolders(cwd, home);
  const host = { name: "proxy", policy, ...own } as const;
  /** Spells out where a path with a `base` of its own starts. */
  const spell: Speller = (path, base) => (base === undefined ? path : (folders.resolve(path, base) ?? path));
  return {
    decide(given) {
      const request = given as Request;
      folders.refresh();
      const args = resolvePaths(policy, request.tool, request.args ?? {}, spell);
      const ahc = protectionFacts(host, { tool: request.tool, args }, folders);
      return engine.decide({ ...request, context: { ...request.context, ahc } });
    },
  };
}
