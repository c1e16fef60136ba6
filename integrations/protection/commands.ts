import { existsSync } from "node:fs";
import { posix } from "node:path";
import type { CommandRecord, PathRecord, ShellRecord } from "../../parsed/records.js";
import { hasControlWords, isControl, wordsForAhc } from "./control.js";
import { isWithin, type Place, type Places } from "./places.js";
import { COPIERS, gitVerb, HARMLESS_ABOVE, INTERPRETER, isReader, isWriter, REMOVERS } from "./programs.js";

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
function sweepsIgnored(command: CommandRecord): boolean {
  const verb = gitVerb(command);
  const has = (option: RegExp): boolean => command.args.some((word) => option.test(word));
  const operands = command.args.slice(command.args.indexOf(verb ?? "") + 1).filter((word) => !word.startsWith("-"));
  const cleans = verb === "clean" && has(/^-[a-z]*x/i) && !has(/^-[a-zX]*n|^--dry-run/);
  const isWhole = operands.length === 0 || operands.some((word) => /^[.:/*]+$/.test(word));
  return (cleans && isWhole) || (verb === "stash" && has(/^(?:-a|--all)$/));
}

/** Whether ordinary housekeeping would take the state with it, which is for a person to allow. */
export function sweepsState({ commands }: ShellRecord, places: Places, cwd: string): boolean {
  return commands.some(sweepsIgnored) && places.all.some(({ what, path }) => what === "state" && isWithin(path, cwd));
}

/** The values of the options with which ahc is told where to write. */
function outputsOfAhc(words: readonly string[]): string[] {
  const flat = words.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const writesTo = /^(?:-o|--out.*|--audit|--state|--svg|--html|--junit)$/;
  return words.includes("list") ? [] : flat.filter((_, index) => writesTo.test(flat[index - 1] ?? ""));
}

/** The place that the command names, if it is the key or the program may write to what it is given. */
function named(
  command: CommandRecord,
  forAhc: readonly string[] | undefined,
  places: Places,
  cwd: string,
): Place | undefined {
  const outputs = forAhc && outputsOfAhc(forAhc).map((word) => posix.basename(word));
  const reads = isReader(command);
  const verb = gitVerb(command);
  const takesFolders = verb !== undefined && (["rm", "mv", "restore"].includes(verb) || command.args.includes("--"));
  return first(command.paths, ({ text }) => {
    const matches = text.includes("**") ? [] : places.matching(text);
    const key = [text, ...matches].map((path) => places.at(path)).find((place) => place?.what === "key");
    if (key || reads || (outputs && !outputs.includes(posix.basename(text)))) return key;
    const place = places.at(text) ?? (takesFolders && !isWithin(cwd, text) ? places.under(text)[0] : undefined);
    // To run the program, one must name it.
    return place?.what === "program" ? undefined : place;
  });
}

function touchedBy(command: CommandRecord, places: Places, cwd: string): Place | "control" | undefined {
  const onlyQuotes = isReader(command) || ["gh", "glab"].includes(command.name);
  const forAhc = onlyQuotes ? undefined : wordsForAhc(command);
  if ((forAhc && isControl(forAhc)) || (!onlyQuotes && hasControlWords(command.args.join(" ")))) return "control";
  return written(command, places) ?? named(command, forAhc, places, cwd);
}

/** Whether the command may write where the parser cannot tell. A link that is yet to be made leads anywhere. */
function hidesTarget(command: CommandRecord): boolean {
  const { name, dynamic, redirected, writes } = command;
  return name === "ln" || (dynamic && (isWriter(command) || (redirected && writes.length === 0)));
}

/** Code for another language, or a command that is not known beforehand, can only be searched. */
function unparsedText({ text, opaque, commands }: ShellRecord): string {
  if (opaque || commands.some(hidesTarget)) return text;
  const code = commands.flatMap((command) => {
    if (!INTERPRETER.test(command.name) || wordsForAhc(command)) return [];
    const hasNoScript = command.args.every((word) => word.startsWith("-")) || command.args[0] === "-";
    const isFed = command.fedBy.length > 0 || text.includes("<<");
    return hasNoScript && isFed ? text : command.args.filter((word) => /[\s("']/.test(word));
  });
  return [...new Set(code)].join("\n");
}

/** What of the guard's a line of shell would change or misuse. */
export function touchedByLine(shell: ShellRecord, places: Places, cwd: string): Place | "control" | undefined {
  return (
    first(shell.commands, (command) => touchedBy(command, places, cwd)) ??
    touchedByText(unparsedText(shell), places, cwd)
  );
}

export function touchedByText(text: string, places: Places, cwd: string): Place | "control" | undefined {
  return hasControlWords(text) ? "control" : places.mentionedIn(text.replaceAll("\\", "/"), cwd);
}
