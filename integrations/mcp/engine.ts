import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { CallFolders } from "../local/local-call.js";
import { LocalFolders, pathResolver } from "../local/paths.js";
import { protectionFacts } from "../protection/index.js";
import type { Installation } from "../protection/own-files.js";

/** Spells out where a path with a `base` of its own starts. */
class BasedFolders extends LocalFolders {
  override argument(path: string, base?: string): string {
    return base === undefined ? path : (this.resolve(path, base) ?? path);
  }
}

/** Gives the self-protection pack its facts, for a server on this machine. */
export function protectedEngine(engine: Engine, policy: Policy, own: Installation, { cwd, home }: CallFolders): Engine {
  const folders = new BasedFolders(cwd, home);
  const host = { name: "proxy", policy, ...own } as const;
  const resolvePaths = pathResolver(policy);
  return {
    decide(given) {
      const request = given as Request;
      folders.refresh();
      const ahc = protectionFacts(host, resolvePaths(request.tool, request.args ?? {}, folders), folders);
      return engine.decide({ ...request, context: { ...request.context, ahc } });
    },
  };
}
