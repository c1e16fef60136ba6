// Where `git push` and `gh` send things, as a name that is the same from call to call. It is empty where that is in doubt.

import { parsePath } from "../path.js";
import type { ShellFrame } from "./analysis.js";
import { type Field, isKnown } from "./field.js";
import type { GitArguments } from "./git.js";
import { enter } from "./locate.js";
import { type CommandArguments, hasOption, isAmong, optionValues } from "./options.js";

/** A remote's name means something else in another repository. */
function inRepository(remote: string, changes: readonly Field[], { state, analysis }: ShellFrame): string {
  const { folders } = changes.reduce((before, folder) => enter(folder, before, analysis), state);
  if (folders.includes(null)) return "";
  // A `cd` within the project is taken to stay in its repository. `-C` is mostly given to reach another.
  const elsewhere = changes.length > 0 ? /^(?!\.$)/ : /^(?:\.\.(?:\/|$)|\/)/;
  const others = folders.filter((folder) =>
    elsewhere.test(parsePath(folder as string, analysis.context)?.relative ?? "/"),
  );
  return [remote, ...others].join(" in ");
}

function isRedirectedByVariable({ env, state }: ShellFrame): boolean {
  const names = [...env.map(({ text }) => text), ...state.variables.keys()];
  return names.some((name) => /^(?:GIT_(?:DIR|CONFIG|SSH|PROXY)|GH_(?:REPO|HOST)|GITLAB_|https?_proxy)/i.test(name));
}

export function pushRemote(git: GitArguments, frame: ShellFrame): string {
  const [subcommand, remote] = git.operands;
  if (subcommand?.text !== "push" || (remote && !isKnown(remote))) return "";
  if (hasOption(git, "-c --config-env --git-dir --repo --receive-pack --exec") || isRedirectedByVariable(frame))
    return "";
  return inRepository(remote?.text ?? "origin", git.folders, frame);
}

export function forgeRemote(given: CommandArguments, frame: ShellFrame): string {
  const [subject, ...rest] = given.operands;
  if (
    !isAmong(subject?.text ?? "", "pr issue mr api") ||
    hasOption(given, "--hostname") ||
    isRedirectedByVariable(frame)
  )
    return "";
  const addresses = rest.filter(({ text }) => subject?.text === "api" || text.includes("://"));
  const named = new Set([
    ...optionValues(given, "-R --repo").map(({ text }) => text),
    ...addresses.map(
      ({ text }) => /^(?:\/?repos|https:\/\/github\.com)\/([^/]+\/[^/]+)\/(?!.*\.\.)/.exec(text)?.[1] ?? "",
    ),
  ]);
  const [repository = "{owner}/{repo}"] = named;
  // An operand that comes from another program may be the address of any repository.
  const isFed = rest.some((field) => field.certainty === "unknown" && field.sources.some(({ name }) => name !== "gh"));
  if (named.size > 1 || isFed || /[$`]/.test(repository)) return "";
  return isAmong(repository, "{owner}/{repo} :owner/:repo") ? inRepository("origin", [], frame) : repository;
}
