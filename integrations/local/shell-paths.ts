import { posix } from "node:path";
import { composed, parsePath } from "../../parsed/path.js";
import type { FeederRecord, PathRecord, ShellRecord } from "../../parsed/records.js";
import type { LinkedFolders } from "./linked-folders.js";
import type { LocalFolders } from "./paths.js";
import { entriesIn, spellingsOnDisk } from "./real-path.js";
import { isShellGlob, shellGlobMatcher } from "./shell-glob.js";

/** These act on a link itself, unless its name ends in a slash. */
const ACT_ON_LINKS = new Set("rm grm rmdir unlink rimraf del-cli trash trash-put find mv ln".split(" "));

/** The parser folds `..`, which the system does only after it has followed the link before it. */
function unfoldedWords(line: string, folders: LocalFolders): Map<string | undefined, string> {
  const words = line.includes("/..") ? line.replace(/["']/g, "").split(/[\s<>|&;()=]+/) : [];
  const climbing = words.filter((word) => word.includes("/.."));
  return new Map(climbing.map((word) => [parsePath(word, folders.context)?.text, word]));
}

/** The links that a glob in the last segment names. */
function linksMatching(pattern: string): string[] {
  if (!isShellGlob(posix.basename(pattern))) return [];
  const folder = posix.dirname(pattern);
  const links = entriesIn(folder).filter((entry) => entry.isSymbolicLink());
  return links.map(({ name }) => posix.join(folder, name)).filter(shellGlobMatcher(pattern));
}

function realPathsOf(
  command: FeederRecord,
  unfolded: ReadonlyMap<string | undefined, string>,
  folders: LocalFolders,
): (path: PathRecord) => PathRecord[] {
  const entered = new Set(command.args.filter((word) => word.endsWith("/")).map((word) => posix.basename(word)));
  const resolve = (path: string): (string | null)[] => {
    const name = posix.basename(path);
    if (!ACT_ON_LINKS.has(command.name) || entered.has(name)) {
      return [path, ...linksMatching(path)].map((each) => folders.resolve(each));
    }
    const folder = folders.resolve(posix.dirname(path));
    return [folder && `${folder}/${name}`];
  };
  return (path) => {
    // What lies behind /dev/stdout and its like differs from one process to the next.
    if (/^\/dev\/(?:std|fd\/)/.test(path.text)) return [path];
    const found = [...new Set([...spellingsOnDisk(path.text), unfolded.get(path.text) ?? path.text])].flatMap(resolve);
    const others = found.flatMap(
      (real) => (real && composed(real) !== path.text && parsePath(real, folders.context)) || [],
    );
    return [path, ...others];
  };
}

/** The line with what each path leads to listed beside it, so that a rule sees through links that exist already. */
export function withRealPaths(shell: ShellRecord, folders: LocalFolders, links?: LinkedFolders): ShellRecord {
  const spellings = links?.spellings(folders) ?? ((path: PathRecord): PathRecord[] => [path]);
  const unfolded = unfoldedWords(shell.text, folders);
  const done = new Map<readonly PathRecord[], Pick<FeederRecord, "paths" | "writes">>();
  function resolved<Command extends FeederRecord>(command: Command): Command {
    if (command.paths.length + command.writes.length === 0) return command;
    // A command stands in the `fedBy` of all that follow it in a pipe.
    if (!done.has(command.paths)) {
      const leadsTo = realPathsOf(command, unfolded, folders);
      const realPaths = (path: PathRecord): PathRecord[] => leadsTo(path).flatMap(spellings);
      done.set(command.paths, { paths: command.paths.flatMap(realPaths), writes: command.writes.flatMap(realPaths) });
    }
    return { ...command, ...done.get(command.paths) };
  }
  const commands = shell.commands.map((command) => ({ ...resolved(command), fedBy: command.fedBy.map(resolved) }));
  return { ...shell, commands };
}
