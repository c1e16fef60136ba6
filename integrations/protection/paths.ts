import { existsSync } from "node:fs";
import { posix } from "node:path";
import type { CommandRecord } from "../../parsed/records.js";
import { isWithin, type OwnFile, type OwnFiles } from "./own-files.js";

/** A path that leads to one of the guard's files, as manifests/packs/self-protection.yaml declares it. */
interface PathFact {
  readonly kind: OwnFile["kind"];
  readonly above: boolean;
  readonly byGlob: boolean;
  readonly notes: readonly string[];
  readonly options: readonly string[];
}

function notesOn(folder: string, below: readonly OwnFile[], cwd: string, command?: CommandRecord): string[] {
  const { paths = [], writes = [] } = command ?? {};
  const others = paths.map(({ text }) => text).filter((path) => path !== folder);
  const arrives = (path: string): boolean => posix.dirname(path) === folder && !others.includes(path);
  const notes = {
    "holds-cwd": isWithin(cwd, folder),
    "holds-secrets": below.some(({ kind }) => kind === "key"),
    "holds-settings": below.some(({ kind, path }) => kind === "settings" && posix.dirname(path) === folder),
    receives: writes.some(({ text }) => text !== folder && arrives(text)) && existsSync(folder),
    shadowed:
      writes.length > 0 &&
      below.some(({ path }) => others.some((other) => existsSync(other + path.slice(folder.length)))),
  };
  return Object.entries(notes).flatMap(([note, holds]) => (holds ? note : []));
}

function optionsGiving(path: string, args: readonly string[] = []): string[] {
  const words = args.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  return words.filter(
    (word, index) => word.startsWith("-") && posix.basename(words[index + 1] ?? "") === posix.basename(path),
  );
}

/** What the path comes near, as it stands and as each of the files that it matches: by default, those that exist. */
export function pathFacts(
  path: string,
  files: OwnFiles,
  command?: CommandRecord,
  matches: readonly string[] = files.matching(path).filter(existsSync),
): PathFact[] {
  return [path, ...matches].flatMap((each, index) => {
    const own = files.at(each);
    const below = own ? [] : files.under(each);
    const file = own ?? below[0];
    if (!file) return [];
    const notes = own ? [] : notesOn(each, below, files.cwd, command);
    return { kind: file.kind, above: !own, byGlob: index > 0, notes, options: optionsGiving(each, command?.args) };
  });
}
