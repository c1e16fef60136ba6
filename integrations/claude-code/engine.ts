import * as core from "../../backends/typescript/library/core.js";
import { type Decision, VERDICTS } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import { compileRegex } from "../../ir/regex.js";
import type { Request } from "../../ir/request.js";
import type { ShellRecord } from "../../parsed/records.js";
import { parseShell } from "../../parsed/shell/parse.js";
import { FoldingFolders, type LocalFolders, pathResolver } from "../local/paths.js";
import { withRealPaths } from "../local/shell-paths.js";
import { Protection } from "../protection/index.js";
import type { Setup } from "./answer.js";
import type { ToolUse } from "./event.js";

function shellReader(folders: LocalFolders): (line: string) => ShellRecord {
  const records = new Map<string, ShellRecord>();
  return (line) => {
    const record = records.get(line) ?? withRealPaths(parseShell(line, folders.context), folders);
    records.set(line, record);
    return record;
  };
}

/** The engine for one call. The hook's own protection is part of it, so that its denials are logged like any other. */
export function hookEngine(use: ToolUse, folders: LocalFolders, { policy, loadProgram, files }: Setup): Engine {
  const readShell = shellReader(folders);
  const link = loadProgram() as (library: () => object) => Engine["decide"];
  const decide = link(() => ({ ...core, compileRegex, parseShell: readShell }));
  const folding = new FoldingFolders(use.cwd);
  const protection = new Protection({
    rule: "hook-self-protection",
    policy,
    files,
    readings: [folders, folding],
    readShell,
  });

  /** `link/../file` names one file to the system and another to such a tool, so both must pass. */
  function decideBothReadings(request: Request): Decision {
    const decision = decide(request);
    const args = pathResolver(policy)(use.tool, use.args, folding);
    if (Object.keys(args).every((name) => isSame(args[name], request.args?.[name]))) return decision;
    const other = decide({ ...request, args });
    return VERDICTS.indexOf(other.verdict) < VERDICTS.indexOf(decision.verdict) ? other : decision;
  }

  return {
    decide: (request) =>
      protection.restrict(decideBothReadings(request as Request), { ...(request as Request), args: use.args }),
  };
}

function isSame(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}
