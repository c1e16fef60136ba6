import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { parseShell } from "../../parsed/shell/parse.js";
import type { Folders } from "../local/local-call.js";
import { FoldingFolders, LocalFolders, pathResolver } from "../local/paths.js";
import { withRealPaths } from "../local/shell-paths.js";
import { Protection } from "../protection/index.js";
import type { OwnFiles } from "../protection/places.js";

/** Spells out where a path with a `base` of its own starts. */
class BasedFolders extends LocalFolders {
  override argument(path: string, base?: string): string {
    return base === undefined ? path : (this.resolve(path, base) ?? path);
  }
}

/** For a server on this machine, whose tools could otherwise edit the manifest or read the audit key. */
export function protectedEngine(engine: Engine, policy: Policy, files: OwnFiles, { cwd, home }: Folders): Engine {
  const folders = new BasedFolders(cwd, home);
  const protection = new Protection({
    rule: "proxy-self-protection",
    policy,
    files,
    readings: [folders, new FoldingFolders(cwd, home)],
    readShell: (line) => withRealPaths(parseShell(line, folders.context), folders),
  });
  const resolvePaths = pathResolver(policy);
  return {
    decide(given) {
      const decision = engine.decide(given);
      if (decision.verdict === "deny") return decision;
      const request = given as Request;
      return protection.restrict(decision, {
        ...request,
        args: resolvePaths(request.tool, request.args ?? {}, folders),
      });
    },
  };
}
