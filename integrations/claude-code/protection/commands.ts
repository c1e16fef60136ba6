import { existsSync } from "node:fs";
import { posix } from "node:path";
import type { CommandRecord, PathRecord, ShellRecord } from "../../../ir/parsed/records.js";
import { hasControlWords, isControl, wordsForAhc } from "./control.js";
import { isWithin, type Place, type Places } from "./places.js";

const names = (text: string): ReadonlySet<string> => new Set(text.split(" "));

/** They change no file but those that the parser lists as their `writes`. */
const READERS = names(
  "cat bat head tail less more nl tac wc grep egrep fgrep rg ag ack ls tree stat file du diff cmp comm cut sort tr " +
    "column od hexdump strings base64 md5sum sha1sum sha256sum shasum cksum jq yq yamllint test [ [[ realpath " +
    "readlink dirname basename echo printf cd pushd which type find fd sed gsed awk gawk mawk cp rsync tar zip dd " +
    "sudo env time timeout nice nohup command xargs",
);
const GIT_READERS = names("add blame cat-file check-ignore commit diff grep log ls-files shortlog show status");
const REMOVERS = names("rm grm srm rmdir unlink rimraf del-cli trash trash-put shred wipe find mv ln");
const COPIERS = names("cp rsync scp install");
/** On a folder these change nothing that is in it, or only so that the hook blocks. */
const HARMLESS_ABOVE = names("mkdir touch chmod chown chgrp rmdir");
const INTERPRETER =
  /^(?:python[\d.]*|node|nodejs|bun|deno|tsx|ruby|perl|php|lua|pwsh|powershell|[gm]?awk|ed|ex|n?vim?)$/;

function gitVerb({ name, args }: CommandRecord): string | undefined {
  if (name !== "git") return undefined;
  return args.find((word, index) => !word.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
}

function isReader(command: CommandRecord): boolean {
  const { name, args } = command;
  if (name === "cp") return !args.some((word) => /^-[a-zA-Z]*[ls]|^--(?:link|symbolic)/.test(word));
  if (name.endsWith("awk")) return !args.includes("inplace");
  return READERS.has(name) || GIT_READERS.has(gitVerb(command) ?? "");
}

function first<Item, Found>(items: readonly Item[], find: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

/** The place that the command changes by writing to a folder above it. */
function changedFromAbove(command: CommandRecord, folder: string, places: Places): Place | undefined {
  const { name, args, paths, writes } = command;
  const below = places.under(folder);
  if (below.length === 0 || HARMLESS_ABOVE.has(name)) return undefined;
  if (name === "rsync" && args.some((word) => word.startsWith("--del"))) return below[0];
  const isNamed = (path: PathRecord): boolean => paths.some(({ text }) => text === path.text);
  // Something is put into the folder, and is listed by itself.
  const receives = existsSync(folder) && writes.some((path) => posix.dirname(path.text) === folder && !isNamed(path));
  if (receives) return undefined;
  if (!COPIERS.has(name)) return REMOVERS.has(name) || folder.endsWith("/.claude") ? below[0] : undefined;
  const sources = paths.filter(({ text }) => text !== folder);
  return below.find(({ path }) => sources.some(({ text }) => existsSync(text + path.slice(folder.length))));
}

function written(command: CommandRecord, places: Places): Place | undefined {
  const sweeps = HARMLESS_ABOVE.has(command.name) || command.args.includes("-empty");
  return first(command.writes, ({ text }) => {
    const matches = sweeps ? [] : places.matching(text).filter((path) => existsSync(path));
    return first([text, ...matches], (path) => places.at(path) ?? changedFromAbove(command, path, places));
  });
}

/** The state is ignored by git, so these take it away without naming it. */
function sweptByGit(command: CommandRecord, places: Places, cwd: string): Place | undefined {
  const verb = gitVerb(command);
  const has = (option: RegExp): boolean => command.args.some((word) => option.test(word));
  const operands = command.args.slice(command.args.indexOf(verb ?? "") + 1).filter((word) => !word.startsWith("-"));
  const cleans = verb === "clean" && has(/^-[a-z]*x/i) && !has(/^-[a-zX]*n|^--dry-run/);
  const isWhole = operands.length === 0 || operands.some((word) => /^[.:/*]+$/.test(word));
  const sweeps = (cleans && isWhole) || (verb === "stash" && has(/^(?:-a|--all)$/));
  return sweeps ? places.all.find(({ what, path }) => what === "state" && isWithin(path, cwd)) : undefined;
}

function touchedBy(command: CommandRecord, places: Places, cwd: string): Place | "control" | undefined {
  const reads = isReader(command);
  const forAhc = reads ? undefined : wordsForAhc(command);
  if ((forAhc && isControl(forAhc)) || (!reads && hasControlWords(command.args.join(" ")))) return "control";
  const changed = written(command, places) ?? sweptByGit(command, places, cwd);
  if (changed) return changed;
  // Any other program may write to what it is given. ahc writes only where an option says so.
  const mayWrite = forAhc ? forAhc.some((word) => /^(?:-o|--(?:out|write|force|audit|update))/.test(word)) : !reads;
  return first(command.paths, ({ text }) => {
    const key = first([text, ...places.matching(text).filter(() => !text.includes("**"))], (path) => {
      const place = places.at(path);
      return place?.what === "key" ? place : undefined;
    });
    if (key || !mayWrite) return key;
    if (gitVerb(command) && text.endsWith("/.claude")) return places.under(text)[0];
    const place = places.at(text);
    return place?.what === "program" || (forAhc && !isOutput(text, forAhc)) ? undefined : place;
  });
}

function isOutput(path: string, words: readonly string[]): boolean {
  const name = posix.basename(path);
  const names = (word: string, index: number): boolean =>
    word.endsWith(name) && (word.startsWith("-") || words[index - 1]?.startsWith("-") === true);
  return words.some(names) || words.some((word) => /^--(?:write|update)/.test(word));
}

/** Code for another language, or a command that is not known beforehand, can only be searched. */
function unparsedText({ text, opaque, commands }: ShellRecord): string {
  const isLost = (command: CommandRecord): boolean =>
    command.dynamic && !isReader(command) && (REMOVERS.has(command.name) || command.name === "tee");
  const hidesTarget = ({ dynamic, redirected, writes }: CommandRecord): boolean =>
    dynamic && redirected && writes.length === 0;
  if (opaque || commands.some((command) => isLost(command) || hidesTarget(command))) return text;
  const code = commands.flatMap((command) => {
    if (!INTERPRETER.test(command.name) || wordsForAhc(command)) return [];
    const readsCode = command.args.every((word) => word.startsWith("-")) || command.args[0] === "-";
    return readsCode ? text : command.args.filter((word) => /[\s("']/.test(word));
  });
  return [...new Set(code)].join("\n");
}

/** What of the hook's a line of shell would change or misuse. */
export function touchedByLine(shell: ShellRecord, places: Places, cwd: string): Place | "control" | undefined {
  return (
    first(shell.commands, (command) => touchedBy(command, places, cwd)) ??
    touchedByText(unparsedText(shell), places, cwd)
  );
}

export function touchedByText(text: string, places: Places, cwd: string): Place | "control" | undefined {
  return hasControlWords(text) ? "control" : places.mentionedIn(text.replaceAll("\\", "/"), cwd);
}
