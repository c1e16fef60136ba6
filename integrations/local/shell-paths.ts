import { posix } from "node:path";
import { parsePath } from "../../ir/parsed/path.js";
import type { FeederRecord, PathRecord, ShellRecord } from "../../ir/parsed/records.js";
import type { LocalFolders } from "./paths.js";

/** These act on a link itself, unless its name ends in a slash. */
const ACT_ON_LINKS = new Set("rm grm rmdir unlink rimraf del-cli trash trash-put mv ln".split(" "));

function realPathsOf(command: FeederRecord, folders: LocalFolders): (path: PathRecord) => PathRecord[] {
  const named = command.args.map((word) => [word, parsePath(word, folders.context)?.text] as const);
  // The parser has folded `..`, which the system does only after it has followed the link before it.
  const unfolded = new Map(named.flatMap(([word, text]) => (word.includes("/..") ? [[text, word]] : [])));
  const entered = new Set(command.args.filter((word) => word.endsWith("/")).map((word) => posix.basename(word)));
  return (path) => {
    // What lies behind /dev/stdout and its like differs from one process to the next.
    if (/^\/dev\/(?:std|fd\/)/.test(path.text)) return [path];
    const written = unfolded.get(path.text) ?? path.text;
    const name = posix.basename(written);
    const keepsLink = ACT_ON_LINKS.has(command.name) && !entered.has(name);
    const found = folders.resolve(keepsLink ? posix.dirname(written) : written);
    const real = found && parsePath(keepsLink ? `${found}/${name}` : found, folders.context);
    return real && real.text !== path.text ? [path, real] : [path];
  };
}

/** The line with what each path leads to listed beside it, so that a rule sees through links that exist already. */
export function withRealPaths(shell: ShellRecord, folders: LocalFolders): ShellRecord {
  const done = new Map<readonly PathRecord[], Pick<FeederRecord, "paths" | "writes">>();
  function resolved<Command extends FeederRecord>(command: Command): Command {
    if (command.paths.length + command.writes.length === 0) return command;
    // A command stands in the `fedBy` of all that follow it in a pipe.
    if (!done.has(command.paths)) {
      const realPaths = realPathsOf(command, folders);
      done.set(command.paths, { paths: command.paths.flatMap(realPaths), writes: command.writes.flatMap(realPaths) });
    }
    return { ...command, ...done.get(command.paths) };
  }
  const commands = shell.commands.map((command) => ({ ...resolved(command), fedBy: command.fedBy.map(resolved) }));
  return { ...shell, commands };
}
