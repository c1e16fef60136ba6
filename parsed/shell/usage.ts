import type { FeederRecord } from "../records.js";
import type { ShellFrame } from "./analysis.js";
import { type Field, flatMap } from "./field.js";
import { readGit } from "./git.js";
import { type CommandArguments, readArguments } from "./options.js";
import { valuedOptionsOf } from "./programs.js";
import { forgeRemote, pushRemote } from "./remote.js";

/** How a command is called: its arguments, sorted into what rules ask about. */
type CommandUsage = Pick<FeederRecord, "subcommand" | "options" | "operands" | "words" | "remote">;

/** A name such as `db:drop` or `ecto.reset`, unlike a path, a setting or a sentence. */
const NAME = /^[\w:.-]{1,64}$/;
const FILE_NAME = /\.(?:\w{1,3}|json|yaml|toml|html|java)$/;

function wordsIn(name: string): string[] {
  if (/^[a-z]+$/.test(name)) return [name];
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

function wordsOf(name: string, operands: readonly string[]): string[] {
  return flatMap([name, ...operands.filter((operand) => NAME.test(operand) && !FILE_NAME.test(operand))], wordsIn);
}

export function usageOf(name: string, args: readonly Field[], frame: ShellFrame): CommandUsage {
  const git = name === "git" ? readGit(args) : undefined;
  const given: CommandArguments = git ?? readArguments(args, valuedOptionsOf(name));
  const operands = given.operands.map(({ text }) => text);
  const options = given.options.map((option) => option.name);
  if (args.some(({ text }) => text === "--")) options.push("--");
  const isForge = name === "gh" || name === "glab";
  const remote = git ? pushRemote(git, frame) : isForge ? forgeRemote(given, frame) : "";
  return { subcommand: operands[0] ?? "", options, operands, words: wordsOf(name, operands), remote };
}
