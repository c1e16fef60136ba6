import { type Field, isKnown, known } from "./field.js";
import { byName, type CommandArguments, optionValues, readArguments } from "./options.js";

export const GIT_SETTINGS = "-C -c --git-dir --work-tree --namespace --config-env";

/** Git takes any clear start of a long option. These are the ones that destroy something. */
const SPELLED_OUT = "--force --hard --merge --delete --discard-changes --worktree --mirror --prune --force-with-lease";

const valuedIn = byName<string>({
  "commit tag stash merge notes": "-m --message -F --file --author",
  "checkout worktree": "-b -B --orphan",
  switch: "-c -C --create --force-create --orphan",
  restore: "-s --source",
  clean: "-e --exclude",
  push: "-o --push-option --repo --receive-pack --exec",
});

export interface GitArguments extends CommandArguments {
  /** What `-C` gives, in order. */
  readonly folders: readonly Field[];
}

function spelledOut(option: string): string {
  return (option.length > 3 && SPELLED_OUT.split(" ").find((whole) => whole.startsWith(option))) || option;
}

/** Git's own options come before the subcommand. Its `-C` is left out, as `switch -C` means something else. */
export function readGit(args: readonly Field[]): GitArguments {
  const settings = readArguments(args, GIT_SETTINGS, true);
  const [subcommand, ...rest] = settings.operands;
  const given = readArguments(rest, valuedIn(subcommand?.text ?? ""));
  return {
    options: [
      ...settings.options.filter(({ name }) => name !== "-C"),
      ...given.options.map(({ name, value }) => ({ name: spelledOut(name), value })),
    ],
    // Some file systems find it in any letter case.
    operands: subcommand
      ? [isKnown(subcommand) ? known(subcommand.text.toLowerCase()) : subcommand, ...given.operands]
      : [],
    folders: optionValues(settings, "-C"),
  };
}
